# How the tree's libraries and programs are linked.
#
# libstdc++: GCC 14's shared one is too new for manylinux_2_28, and a hidden static one would give
# each library its own exception state. So link/libstdc++.so is a linker script: whatever GCC 7's
# shared library has comes from the system at run time, and only the rest from GCC 14's archive.

set(tvmwheel_link_options "-L${TVMWHEEL_ROOT}/link" LINKER:--gc-sections,--build-id=sha1)
if(NOT TVMWHEEL_DEBUG_SYMBOLS)
  list(APPEND tvmwheel_link_options LINKER:--strip-all)
endif()
set(tvmwheel_folding --icf=safe,-O2)
if(TVMWHEEL_EDITABLE)
  # Folding slows each link, and gdb would show a folded function under another's name.
  set(tvmwheel_folding -O1)
endif()

function(tvmwheel_link_portably target)
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:tvmwheel_compat>)
  target_sources(${target} PRIVATE
    $<$<TARGET_EXISTS:tvmwheel_sdks>:$<TARGET_OBJECTS:tvmwheel_sdks>>)
  list(JOIN TVMWHEEL_HIDDEN_ARCHIVES ":" hidden)
  list(TRANSFORM TVMWHEEL_WRAP PREPEND LINKER:--wrap= OUTPUT_VARIABLE wrapping)
  set(options ${tvmwheel_link_options} ${wrapping}
    LINKER:--exclude-libs=${hidden},--as-needed,${tvmwheel_folding}
    LINKER:--version-script=../native/hide_llvm.map
    LINKER:--why-extract=${target}.extracted)
  if(target MATCHES "^tvm(_compiler|_runtime.*)?$")
    list(APPEND options LINKER:--no-undefined)
  endif()
  # --as-needed is for the toolchain's libraries. The tree's may be linked only to register things.
  get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
  foreach(library IN LISTS libraries)
    if(TARGET "${library}")
      get_target_property(type ${library} TYPE)
      get_target_property(imported ${library} IMPORTED)
      if(type STREQUAL "SHARED_LIBRARY" AND NOT imported)
        list(APPEND options
          "LINKER:--push-state,--no-as-needed,$<TARGET_FILE:${library}>,--pop-state")
      endif()
    endif()
  endforeach()
  string(REPLACE "," "$<COMMA>" options "${options}")
  target_link_options(${target} PRIVATE "$<HOST_LINK:${options}>")

  # The tree adds this because tvmwheel sets HIDE_PRIVATE_SYMBOLS, and it would hide the archive.
  if(HIDE_SYMBOLS_LINKER_FLAGS AND libraries MATCHES "WHOLE_ARCHIVE|whole-archive")
    list(REMOVE_ITEM libraries ${HIDE_SYMBOLS_LINKER_FLAGS})
  endif()
  if(TARGET tvmwheel_lazy)
    list(APPEND libraries tvmwheel_lazy tvmwheel_sites)
  endif()
  list(APPEND libraries ${TVMWHEEL_LINK})
  if(TVMWHEEL_RUNTIME_SOURCES AND target MATCHES "^tvm(_runtime)?$")
    list(APPEND libraries tvmwheel_additions)
  endif()
  set_target_properties(${target} PROPERTIES
    LINK_LIBRARIES "${libraries}"
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "$ORIGIN$<${TVMWHEEL_FFI}:;$ORIGIN/../../tvm_ffi/lib>"
    INSTALL_RPATH_USE_LINK_PATH OFF)
  # A wheel cannot hold the links between a versioned library's names.
  set_property(TARGET ${target} PROPERTY VERSION)
  set_property(TARGET ${target} PROPERTY SOVERSION)
endfunction()

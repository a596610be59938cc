"""Lays out our CMake code in the workspace: cmake/, its settings, and links to the inputs."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tvmwheel.build.configure import cmake_code, old_libstdcxx, sdks, stubs
from tvmwheel.build.inputs.tree import STABLE_ABI, Tree
from tvmwheel.build.job import Job
from tvmwheel.build.workspace import Tools
from tvmwheel.config.profile import Cuda, Profile
from tvmwheel.system import files, resources

_EMPTY_ARCHIVE = "!<arch>\n"
_WITHOUT_ARCHIVES = ("include", "share", "python3")
_LLVM_LISTS = ("Targets", "AsmPrinters", "AsmParsers", "Disassemblers", "TargetMCAs")


def write(job: Job) -> None:
    root, profile, tree, tools = job.workspace.root, job.profile, job.tree, job.tools
    files.copy_folder(resources.CMAKE, root)
    files.link(root / "toolchain", tools.prefix)
    files.link(root / "llvm", tools.llvm)
    files.link(root / "gcc", tools.gcc)
    for name, sdk in tools.sdks.items():
        files.link(root / "sdks" / name, sdk.top)
    if tools.ffi:
        files.link(root / "ffi", tools.ffi)
    # ccache's key says whether each include folder exists, and profiles are to share objects.
    for folder in (root / "llvm-targets", root / "supplied", tools.cuda / "include"):
        folder.mkdir(parents=True, exist_ok=True)
    _write_link_folder(root / "link", tools)
    _choose_llvm_targets(root / "llvm-targets", profile, tools)
    _supply(root / "supplied", profile, tools)
    _shadow_headers(root / "shadowing", tree)
    files.write(root / "settings.cmake", _settings(job))


def _settings(job: Job) -> str:
    root, profile, tree, tools = job.workspace.root, job.profile, job.tree, job.tools
    paths = {"toolchain": tools.prefix, "cuda": tools.cuda, "supplied": root / "supplied"}
    paths |= {"native": root / "native", **sdks.headers(root, profile, tools)}
    architectures = profile.cuda.architectures if profile.cuda else ()
    options = tree.packing.cmake | profile.cmake_options(
        sdks.folders(root, tools), nothing=root / "link/libnothing.a", **paths
    )
    stub_sources = []
    for name, library in profile.libraries().items():
        stub_sources += stubs.write(root / "native/stubs", name, library, profile, **paths)
    variables: dict[str, Iterable[object]] = {
        "TOOLCHAIN": [tools.prefix],
        "GCC": [tools.gcc],
        "CUDA_ROOT": [tools.cuda],
        "CUDA_CODES": cuda_codes(profile.cuda, _each_from_its_own(profile.cuda))
        if profile.cuda
        else [],
        "CUDA_FLAGS": _cuda_flags(tree),
        "USERS_CXX_FLAGS": [cmake_code.arguments(profile.cxx_flags or ())],
        "USERS_CUDA_FLAGS": [cmake_code.arguments(profile.cuda_flags or ())],
        "NVCC_HOST": [_nvcc_host(profile, tools)],
        "SUFFIXED": [each for each in architectures if not each.isdigit()],
        "HIDDEN_ARCHIVES": _archives(root, tools),
        "MACHINE": [tools.platform.machine],
        "TRIPLE": [tools.platform.triple],
        "LLVM_TARGET": [tools.platform.llvm_target],
        "OWN_LLVM": [int(tools.llvm != tools.prefix)],
        "FFI": [int(bool(tools.ffi))],
        "LIBRARY_FOLDER": [tree.packing.library_folder],
        "EXTENSIONS": [word for each in tree.extensions for word in (each.source, each.module)],
        "STABLE_ABI": ["0x{:02x}{:02x}0000".format(*STABLE_ABI)],
        "LINK": [profile.fill(each, **paths) for f in profile.enabled for each in f.link],
        "WRAP": [name for feature in profile.enabled for name in feature.wrap],
        "WRAPPERS": [name for feature in profile.enabled for name in feature.wrappers],
        "RUNTIME_SOURCES": _runtime_sources(profile, tree),
        "DEBUG_SYMBOLS": [int(profile.debug_symbols)],
        "EDITABLE": [int(job.is_editable)],
        **sdks.write(root, profile, tools),
        "LLVM_SDK": [int(bool(profile.llvm_sdk))],
        "MARK": [job.mark],
        "STUBS": stub_sources,
        "OPTIONS": options,
        "USERS_OPTIONS": profile.cmake,
        **{f"OPTION_{name}": [value] for name, value in options.items()},
    }
    return cmake_code.settings(variables)


def _archives(root: Path, tools: Tools) -> list[str]:
    """The names of all static libraries that are not the tree's."""
    found = {"libtvmwheel_lazy.a"}
    found.update(Path(name).name for sdk in tools.sdks.values() for name in sdk.matching(["*.a"]))
    for top in {tools.prefix, tools.gcc, tools.llvm, root / "link", root / "supplied"}:
        for _, folders, names in os.walk(top):
            folders[:] = [name for name in folders if not name.startswith(_WITHOUT_ARCHIVES)]
            found.update(name for name in names if name.endswith(".a"))
    return sorted(found)


def _runtime_sources(profile: Profile, tree: Tree) -> Iterator[str]:
    for feature in profile.enabled:
        yield from feature.runtime_sources
        for name, pattern in feature.runtime_sources_if.items():
            if re.search(pattern, tree.code):
                yield name


def _nvcc_host(profile: Profile, tools: Tools) -> Path:
    """An nvcc too old for the cross compiler gets no device code, but trees still try it out."""
    platform = tools.platform
    if platform.cross and profile.gcc < platform.cross.gcc:
        return tools.prefix / f"bin/{platform.builder.triple}-g++"
    return tools.gcc / f"bin/{platform.triple}-g++"


def _each_from_its_own(cuda: Cuda) -> list[tuple[str, str]]:
    """What CMAKE_CUDA_ARCHITECTURES would ask for."""
    return [(each, f"{kind}_{each}") for each in cuda.architectures for kind in ("compute", "sm")]


def cuda_codes(cuda: Cuda, pairs: Iterable[tuple[str, str]]) -> list[str]:
    """nvcc's flags. Each pair is a PTX architecture, and the code to make from it."""
    flags = [f"--generate-code=arch=compute_{source},code={code}" for source, code in pairs]
    flags.append("-Xfatbin=-compress-all")
    if cuda.major != "12":
        flags.append("--compress-mode=size")  # zstd, which the first drivers of CUDA 12 cannot read
    return flags


def _cuda_flags(tree: Tree) -> list[str]:
    flags = ["-Xcompiler=-fvisibility=hidden"]
    # Some trees' .cu files log without including this.
    if "include/tvm/runtime/logging.h" in tree.hashes:
        flags.append("--pre-include=tvm/runtime/logging.h")
    return flags


def _write_link_folder(folder: Path, tools: Tools) -> None:
    files.write(folder / "libnothing.a", _EMPTY_ARCHIVE)
    files.write(folder / "libxml2.a", _EMPTY_ARCHIVE)  # llvm-config lists it; TVM uses none of it
    if tools.platform.cross:
        old_libstdcxx.write(folder, tools)
    else:
        for name in sdks.COMPRESSORS.values():  # older trees link these by name
            files.link(folder / name, tools.prefix / "lib" / name)
        files.link(folder / "libstdc++.so.6", tools.link_runtime / "lib/libstdc++.so.6")
    files.write(folder / "libstdc++.so", "INPUT(libstdc++.so.6 -l:libstdc++.a)\n")


def _supply(folder: Path, profile: Profile, tools: Tools) -> None:
    """Files that the toolchain lacks."""
    for wanted, patterns in profile.supplying_wheels().items():
        for path in (each for one in patterns for each in tools.supplying[wanted].rglob(one)):
            files.link(folder / path.name, path)
    for template in (each for feature in profile.enabled for each in feature.supplied):
        path = Path(profile.fill(template, toolchain=tools.prefix, native=folder.parent / "native"))
        files.link(folder / path.name, path)


def _shadow_headers(folder: Path, tree: Tree) -> None:
    for macro, header in tree.packing.hidden_macros.items():
        if macro in tree.code:
            files.write(folder / header, f"#include_next <{header}>\n#undef {macro}\n")
    for each in tree.packing.rewritten:
        if each.trigger in tree.text(each.trigger_in):
            text, count = re.subn(each.pattern, each.replacement, tree.text(each.header))
            if count:
                files.write(folder / each.header.partition("/include/")[2], text)


def _choose_llvm_targets(folder: Path, profile: Profile, tools: Tools) -> None:
    """TVM initialises every target in LLVM's lists, so shorter lists link fewer of them."""
    for name in _LLVM_LISTS if profile.llvm_targets else ():
        path = f"llvm/Config/{name}.def"
        if not (tools.llvm / "include" / path).is_file():
            continue  # an older LLVM
        text = re.sub(
            r"^LLVM_\w+\((\w+)\)\n",
            lambda entry: entry[0] if entry[1] in profile.llvm_targets else "",
            (tools.llvm / "include" / path).read_text("utf-8"),
            flags=re.MULTILINE,
        )
        files.write(folder / path, text)

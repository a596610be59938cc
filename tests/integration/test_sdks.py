"""An SDK that the user brings: locked by hash, seen by CMake, and shipped only on request."""

import hashlib
import io
import json
import shutil
import subprocess
import tarfile

import pytest
from support import wheels
from support.project import ARM, SETUP_PY, Project, registering

from tvmwheel.config import lock
from tvmwheel.system import files

CALLS = ("acme_device", "acme_math", "acme_static")
HEADER = "#define ACME_RELEASE 1\n" + "".join(f'extern "C" long {name}();\n' for name in CALLS)
FINDING = """
set(ACME_HOME "" CACHE STRING "")
find_path(ACME_INCLUDE acme.h REQUIRED)
file(STRINGS "${ACME_HOME}/VERSION" version)
target_include_directories(tvm_objs PRIVATE ${ACME_INCLUDE})
target_compile_definitions(tvm_objs PRIVATE ACME_VERSION=${version})
foreach(name device math static)
  find_library(ACME_${name} acme_${name} REQUIRED)
  target_link_libraries(tvm_compiler PRIVATE ${ACME_${name}})
endforeach()
get_filename_component(folder ${ACME_device} DIRECTORY)
target_link_directories(tvm_runtime PRIVATE ${folder})
target_link_libraries(tvm_runtime PRIVATE acme_device)
"""
# Its own strlen must not become TVM's, or the import would need this library.
DEVICE = """long acme_count = 1;
long acme_device(void) { return 300; }
unsigned long strlen(const char* text) { return *text ? 1 + strlen(text + 1) : 0; }
"""
LLVM_HEADERS = {
    "Config/llvm-config.h": "#define LLVM_VERSION_MAJOR 77\n",
    "Config/Targets.def": "LLVM_TARGET(X86)\nLLVM_TARGET(Acme)\n",
    "Support/Compression.h": "namespace llvm::zlib { bool isAvailable(); }\n",
}
LLVM_CODE = """
int setupterm(char*, int, int*);
void LLVMInitializeX86Target(void) { setupterm(0, 0, 0); }
void LLVMInitializeX86AsmPrinter(void) {}
const char* zlibVersion(void);
int _ZN4llvm4zlib11isAvailableEv(void) { return zlibVersion()[0] != 0; }
"""
KEYS = {
    "source": "sdk",
    "lazy": ["libacme_device.so.1"],
    "bundle": ["libacme_math.so.1", "libacme_base.so.1", "*.a"],
    "advice": 'Install "Acme\'s" driver, 100% \\ é.',
    "license": "mit",
}


@pytest.fixture(scope="session")
def sdk(once, compile_library, toolchain):
    def make(top):
        lib = top / "lib"
        codes = {
            "base": ("long acme_base(void) { return 19; }", []),
            "math": (
                "long acme_base(void); long acme_math(void) { return acme_base() + 1; }",
                [lib / "libacme_base.so.1", "-Wl,-rpath,$ORIGIN"],
            ),
            "device": (DEVICE, ["-fno-builtin"]),
        }
        for name, (code, flags) in codes.items():
            soname = f"libacme_{name}.so.1"
            compile_library(code, lib / f"{soname}.2", "-xnone", f"-Wl,-soname,{soname}", *flags)
            (lib / soname).symlink_to(f"{soname}.2")
            (lib / f"libacme_{name}.so").symlink_to(soname)
        # As if compiled on a later glibc.
        code = "long __isoc23_strtol(const char*, char**, int);\n"
        code += 'long acme_static(void) { return __isoc23_strtol(" -0b101", 0, 0); }'
        member = compile_library(code, top / "static.o", "-c")
        subprocess.check_call([toolchain / "bin/ar", "rc", lib / "libacme_static.a", member])
        member.unlink()
        (top / "include").mkdir()
        for name, text in {"include/acme.h": HEADER, "VERSION": "7\n", "EULA.txt": "Ours."}.items():
            (top / name).write_text(text)

    return once("sdk", make)


@pytest.fixture
def fork(tmp_path, sdk):
    project = Project(tmp_path)
    shutil.copytree(sdk, tmp_path / "sdk", symlinks=True)
    project.append("CMakeLists.txt", FINDING)
    sums = registering(
        "sum", "ACME_VERSION * 1000 + ACME_RELEASE * 100 + acme_math() + acme_static()"
    )
    project.write(
        "src/ir/acme.cc", f"#include <acme.h>\n{sums}{registering('device', 'acme_device()')}"
    )
    choose(project)
    return project


def choose(project, **keys):
    project.configure(sdks={"acme": KEYS | keys}, cmake={"ACME_HOME": "{sdks.acme}"})


def debian_package(path, folder, names, compression):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=f"w:{compression}") as archive:
        for name in names:
            multiarch = "lib/x86_64-linux-gnu" if name == "lib" else name

            def absolute(entry, multiarch=multiarch):
                entry.linkname = entry.linkname and f"/usr/{multiarch}/{entry.linkname}"
                return entry

            archive.add(folder / name, f"./usr/{multiarch}", filter=absolute)
    members = {"debian-binary": b"2.0\n", f"data.tar.{compression}": data.getvalue()}
    packed = (
        f"{name:16}{0:<12}{0:<6}{0:<6}{644:<8}{len(body):<10}`\n".encode()
        + body
        + b"\n" * (len(body) % 2)
        for name, body in members.items()
    )
    path.write_bytes(b"!<arch>\n" + b"".join(packed))
    return hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.slow
def test_it_is_linked_recorded_and_asked_for_again(fork):
    fork.build()
    python = wheels.install(fork.root / "env", fork.wheel)
    assert wheels.evaluate(python, "call('sum')") == 7115
    missing = wheels.evaluate(python, "call('device')")
    assert "libacme_device.so.1" in missing and KEYS["advice"] in missing
    assert wheels.evaluate(python, "call('device')", LD_LIBRARY_PATH=fork.root / "sdk/lib") == 300

    members = wheels.contents(fork.wheel)
    ours = sorted(name.split("/")[-1].split("-")[0] for name in members if "acme" in name)
    assert ours == ["EULA.txt", "libacme_base", "libacme_math"]
    assert b"MIT" in members[wheels.metadata_file(members, "METADATA")]
    (part,) = lock.read(fork.lock).toolchain.sdks["acme"]
    records = [
        members[wheels.metadata_file(members, n)]
        for n in ("tvmwheel.json", "sboms/tvmwheel.cdx.json")
    ]
    for record in (*records, fork.wheel.with_suffix(".intoto.json").read_bytes()):
        assert part.sha256.encode() in record and str(fork.root).encode() not in record

    again = ("reproduce", fork.wheel, "--source", "tree")
    assert "--sdk acme=PATH" in fork.run(*again, expect=2).stderr
    shutil.copytree(fork.root / "sdk", fork.root / "moved", symlinks=True)
    elsewhere = Project(fork.root / "elsewhere", cache_name="other cache")
    fork.run(*again, "--sdk", "acme=moved", env=elsewhere.env)

    (fork.root / "sdk/include/acme.h").write_text(HEADER.replace("RELEASE 1", "RELEASE 2"))
    assert "is not the SDK acme" in fork.run(*again, "--sdk", "acme=sdk", expect=2).stderr
    assert "~ acme (folder)" in fork.build("--locked", expect=2).stderr
    fork.build()
    assert wheels.answers(fork, "sum") == [7215]


@pytest.mark.slow
def test_debian_packages_are_unpacked_together(fork):
    top = fork.root / "sdk"
    debian_package(fork.root / "dev.deb", top, ["include", "VERSION", "EULA.txt"], "gz")
    digest = debian_package(fork.root / "lib.deb", top, ["lib"], "xz")
    choose(fork, source=["dev.deb", f"{(fork.root / 'lib.deb').as_uri()}#sha256={digest}"])
    fork.build()
    assert wheels.answers(fork, "sum") == [7115]
    assert [
        each["kind"] for each in json.loads(fork.lock.read_text())["toolchain"]["sdks"]["acme"]
    ] == ["archive", "url"]


@pytest.mark.slow
def test_an_editable_install_has_the_bundled_libraries(fork):
    python = wheels.install(fork.root / "env")
    fork.run("develop", "--profile", "mini.toml", env={"VIRTUAL_ENV": str(fork.root / "env")})
    shutil.rmtree(fork.root / "sdk")
    assert wheels.evaluate(python, "call('sum')") == 7115
    mapped = wheels.evaluate(python, "open('/proc/self/maps').read()")
    assert f"{wheels.site_packages(python)}/tvm/lib/libacme_base.so.1" in mapped


@pytest.mark.slow
def test_nothing_is_redistributed_unless_the_profile_says_so(fork):
    fork.append("CMakeLists.txt", "install(FILES ${ACME_INCLUDE}/acme.h DESTINATION share)\n")
    choose(fork, bundle=[])
    said = fork.build(expect=2).stderr
    assert "would have include/acme.h, lib/libacme_static.a, of the SDK acme" in said
    choose(fork, bundle=["acme.h", "*.a", "libacme_math.so.1"])  # which needs another, beside it
    assert "needs libacme_base.so.1, of the SDK acme" in fork.build(expect=2).stderr
    assert not list(fork.dist.glob("*.whl"))


@pytest.mark.slow
def test_a_library_whose_variable_is_used_cannot_load_lazily(fork):
    fork.write("src/ir/count.cc", 'extern "C" long acme_count;\n' + registering("n", "acme_count"))
    assert "libacme_device.so.1 cannot load lazily" in fork.build(expect=2).stderr


@pytest.mark.slow
def test_llvm_comes_from_an_sdk_with_no_llvm_config(tmp_path, compile_library, toolchain):
    project, prefix = Project(tmp_path, shape=SETUP_PY), tmp_path / "sdk/opt/llvm"
    for name, text in {**LLVM_HEADERS, "../../LICENSE.TXT": "The vendor's."}.items():
        (prefix / "include/llvm" / name).parent.mkdir(parents=True, exist_ok=True)
        (prefix / "include/llvm" / name).write_text(text)
    keys = {"features": ["llvm"], "sdks": {"vendor": {"source": "sdk"}}}
    project.configure(llvm={"sdk": "vendor"}, **keys)
    assert "has no folders with lib/libLLVMCore.a" in project.build(expect=2).stderr

    member = compile_library(LLVM_CODE, prefix / "lib/core.o", "-c")
    subprocess.check_call([toolchain / "bin/ar", "rc", prefix / "lib/libLLVMCore.a", member])
    project.build()
    assert wheels.answers(project, "target.llvm_version_major") == [77]
    assert wheels.stored_checks(project.wheel)["hidden-llvm"]["status"] == "passed"
    assert wheels.manifest(project.wheel)["profile"]["llvm_targets"] == []
    assert any("/sdk-vendor/" in name for name in wheels.contents(project.wheel))
    assert not any("llvmdev" in name for name in wheels.contents(project.wheel))

    project.configure(llvm={"sdk": "vendor", "targets": ["Acme", "nvptx"]}, **keys)
    assert "has no target NVPTX. It has: X86, Acme" in project.build(expect=2).stderr


@pytest.mark.slow
def test_a_compiler_for_arm_takes_llvm_and_its_zlib_from_the_sdk(tmp_path, compile_library, gcc):
    project, prefix = Project(tmp_path, shape=SETUP_PY), tmp_path / "sdk"
    for name, text in {**LLVM_HEADERS, "../../LICENSE.TXT": "The vendor's."}.items():
        text += "#define LLVM_ENABLE_ZLIB 1\n" * name.endswith("config.h")
        files.write((prefix / "include/llvm" / name).resolve(), text.replace("X86", "AArch64"))
    zlib = 'const char* zlibVersion(void) { return "1"; }'
    for name, code in {"LLVMCore": LLVM_CODE.replace("X86", "AArch64"), "z": zlib}.items():
        member = compile_library(code, prefix / "lib/member.o", "-c", platform=ARM)
        subprocess.check_call([gcc(ARM, "ar"), "rc", prefix / f"lib/lib{name}.a", member])
    keys = {"features": ["llvm"], "platform": "linux-aarch64", "llvm": {"sdk": "vendor"}}
    project.configure(sdks={"vendor": {"source": "sdk"}}, **keys)
    assert "this LLVM needs libz.a" in project.build(expect=2).stderr

    project.configure(sdks={"vendor": {"source": "sdk", "bundle": ["libz.a"]}}, **keys)
    project.build()
    assert project.wheel.name.endswith("manylinux_2_28_aarch64.whl")
    assert wheels.stored_checks(project.wheel)["names:llvm"]["status"] == "passed"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"source": "absent"}, "the SDK acme: the source 'absent' does not exist"),
        ({"source": "tree/LICENSE"}, "is not a whole tar or zip archive"),
        ({"source": ["sdk", "sdk"]}, "a folder among several parts"),
        ({"root": "opt"}, "has no folder opt"),
        ({"lazy": ["libacme_devise.so.1"]}, "Did you mean 'libacme_device.so.1'?"),
        ({"bundle": ["*.so*"]}, "in both `bundle` and `lazy`"),
        ({"lazy": ["libacme_device.so"]}, "is installed as libacme_device.so.1"),
    ],
)
def test_a_wrong_table_is_refused_before_compiling(fork, keys, message):
    choose(fork, **keys)
    assert message in fork.build(expect=2).stderr


def test_a_bundled_part_needs_its_licence(fork):
    (fork.root / "sdk/EULA.txt").unlink()
    assert "sdks.acme.license_files" in fork.build(expect=2).stderr


def test_a_link_out_of_the_folder_is_refused(fork):
    (fork.root / "sdk/include/more.h").symlink_to(fork.tree / "LICENSE")
    assert "leads out of the SDK" in fork.build(expect=2).stderr


def test_a_source_distribution_takes_no_local_sdk(fork):
    assert "takes no SDK along" in fork.run("export", "--profile", "mini.toml", expect=2).stderr

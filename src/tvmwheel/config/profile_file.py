"""A profile as it is written. The JSON Schema and the reference are generated from this model."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from tvmwheel.config import migrations
from tvmwheel.config.documents import FORMAT, check_format
from tvmwheel.config.features import table
from tvmwheel.config.platforms import cross_names
from tvmwheel.system import files, limits
from tvmwheel.system.errors import InputError, did_you_mean

DEFAULT_SOURCE = "tilelang-0.1.16"


def _doc(text: str) -> Meta:
    return Meta(description=text)


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class CudaTable(_Table, frozen=True):
    version: Annotated[str | int | float, _doc("The CUDA toolkit's major and minor version.")] = (
        "12.9"
    )
    architectures: Annotated[
        tuple[str | int | float, ...],
        _doc(
            "GPUs that get machine code, as `80`, `8.0` or `sm_80`. The lowest also gets PTX, "
            "which later GPUs run. One with a suffix, as `90a`, is compiled from its own PTX."
        ),
    ] = ("75", "80", "90")
    jetpack: Annotated[
        bool, _doc("Load cudart, cuDNN and cuBLAS from a Jetson's JetPack, not from pip.")
    ] = False


class LlvmTable(_Table, frozen=True):
    targets: Annotated[
        tuple[str, ...],
        _doc("The LLVM back ends to link. The platform's own is always among them."),
    ] = table().llvm.default_targets
    version: Annotated[
        str | int, _doc("LLVM's major version, if not the newest that the source supports.")
    ] = ""
    sdk: Annotated[
        str,
        _doc("The SDK whose static LLVM to link. Unless `targets` is set, all of its are linked."),
    ] = ""


class SdkTable(_Table, frozen=True):
    source: Annotated[
        str | tuple[str, ...],
        _doc(
            "A folder, an archive, a Debian package or `URL#sha256=HASH`. A list of archives is "
            "unpacked into one folder."
        ),
    ] = ""
    root: Annotated[
        str, _doc("Its folder with `include` and `lib`, if that is not the top or the only one.")
    ] = ""
    bundle: Annotated[
        tuple[str, ...],
        _doc("Its files that may go into the wheel, as `libacme.so.1` or `lib/*.a`."),
    ] = ()
    lazy: Annotated[
        tuple[str, ...], _doc("The sonames that load on first use, from the user's system.")
    ] = ()
    advice: Annotated[str, _doc("What to tell a user who lacks one of `lazy`.")] = ""
    license: Annotated[str, _doc("The SPDX expression for what is bundled.")] = ""
    license_files: Annotated[
        tuple[str, ...],
        _doc("Its terms, if not every file called LICENSE, COPYING, copyright, EULA or NOTICE."),
    ] = ()


class ProfileFile(_Table, frozen=True):
    """A tvmwheel build profile."""

    format: Annotated[int, _doc("The version of this file format.")] = FORMAT
    extends: Annotated[
        str,
        _doc(
            "A built-in profile or a file to start from. Tables merge key by key; `patches`, "
            "`packages`, `expect`, `known_failures`, `export_symbols` and the flags add up; "
            "`description` and `distribution` are not inherited; other keys replace."
        ),
    ] = ""
    description: Annotated[str, _doc("One line for listings and the wheel's summary.")] = ""
    distribution: Annotated[str, _doc("The wheel's project name, if not `tvm-<profile>`.")] = ""
    version: Annotated[
        str | int | float,
        _doc("The wheel's version, if not the source's own. `--version` overrides it."),
    ] = ""
    local_version: Annotated[
        str | bool,
        _doc(
            "A label after the version's `+`, with `{profile}`, `{cuda}`, `{commit}` and "
            "`{digest}` filled in. `true` means `{cuda}.{commit}.{digest}`. `{commit}` starts "
            "with the number of commits, so a branch's later builds sort higher."
        ),
    ] = False
    features: Annotated[tuple[str, ...], _doc("What to build in.")] = ()
    runtime_only: Annotated[bool, _doc("Leave out TVM's compiler library.")] = False
    platform: Annotated[
        str,
        _doc(f"`{cross_names()}` makes it a cross build. `--platform` overrides it."),
    ] = ""
    source: Annotated[
        str, _doc("The TVM source tree, as for `--source`. A path is relative to this file.")
    ] = DEFAULT_SOURCE
    patches: Annotated[
        tuple[str, ...],
        _doc("Unified diffs, relative to this file, applied to a copy of the source."),
    ] = ()
    packages: Annotated[
        tuple[str, ...],
        _doc("conda-forge packages that the source needs, as `fmt` or `fmt>=11,<12`."),
    ] = ()
    cxx_flags: Annotated[
        tuple[str, ...],
        _doc("Further arguments for clang, after the source's own, to compile and link its C++."),
    ] = ()
    cuda_flags: Annotated[
        tuple[str, ...], _doc("Further arguments for nvcc, after the source's own.")
    ] = ()
    export_symbols: Annotated[
        tuple[str, ...],
        _doc(
            "Functions, classes or namespaces to export besides those of the public headers, as "
            "`tvm::codegen::CodeGenC` or `acme_*`."
        ),
    ] = ()
    debug_symbols: Annotated[
        bool, _doc("Write the libraries' symbols to `NAME.debug.tar.gz`, beside the wheel.")
    ] = False
    tvm_ffi: Annotated[
        str, _doc("The apache-tvm-ffi version, if not the one with the source's headers.")
    ] = ""
    python: Annotated[
        str | int | float,
        _doc("The Python to verify on, as `3.8`, if not the supported one nearest tvmwheel's."),
    ] = ""
    expect: Annotated[tuple[str, ...], _doc("Further functions that must be registered.")] = ()
    speedups: Annotated[
        bool,
        _doc(
            "Unity batches and the other speed-ups, where the compiler shows that they change "
            "nothing. `false` gives the plain build. `unity` is read as this key."
        ),
    ] = True
    behaviour_checks: Annotated[
        bool,
        _doc("Turn off for a fork whose Python API the checks cannot use; they show as skipped."),
    ] = True
    known_failures: Annotated[
        tuple[str, ...],
        _doc(
            "Checks, by their names in the report, whose failure is shown as `accepted`. "
            "`modules:NAME` is one module or package."
        ),
    ] = ()
    max_size_mb: Annotated[int, Meta(gt=0), _doc("A larger wheel fails verification.")] = 100
    cuda: CudaTable = CudaTable()
    llvm: LlvmTable = LlvmTable()
    sdks: dict[str, SdkTable] = {}
    cmake: Annotated[
        dict[str, str | bool | int | float],
        _doc(
            "Further CMake options of TVM. None may belong to a feature or to CMake itself. "
            "`{sdks.NAME}` in a value is that SDK's folder."
        ),
    ] = {}


def read(path: Path) -> dict[str, Any]:
    """The keys that the file sets, checked against the model."""
    data = files.read_limited(path, limits.PROFILE_BYTES, "profile")
    try:
        text = files.decode(data).replace("\r\n", "\n").replace("\r", "\n")
        # Floats stay as typed: 12.10 is not 12.1.
        raw = tomllib.loads(text, parse_float=str)
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text.", "Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        pasted = any(mark in text for mark in "\xa0\u201c\u201d")
        fix = "Replace its no-break spaces and curly quotes with plain ones." if pasted else ""
        raise InputError(f"{path} is not valid TOML: {error}.", fix) from error
    if not raw:
        raise InputError(f"{path} is empty.", 'Start it with extends = "cuda12".')
    check_format(raw.get("format", FORMAT), path)
    raw = migrations.of_profile(raw, path)
    _check_keys(path, raw, ProfileFile, "")
    for key, model in (("cuda", CudaTable), ("llvm", LlvmTable)):
        if isinstance(raw.get(key), dict):
            _check_keys(path, raw[key], model, f" in [{key}]")
    for name, table_of_sdk in raw["sdks"].items() if isinstance(raw.get("sdks"), dict) else ():
        if isinstance(table_of_sdk, dict):
            _check_keys(path, table_of_sdk, SdkTable, f" in [sdks.{name}]")
    try:
        msgspec.convert(raw, ProfileFile)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {str(error).replace('`$.', '`')}.") from error
    return raw


def _check_keys(path: Path, raw: dict[str, Any], model: type[_Table], where: str) -> None:
    for key in raw:
        if key in model.__struct_fields__:
            continue
        fix = did_you_mean(key, model.__struct_fields__)
        if where and key in ProfileFile.__struct_fields__:
            fix = "Move it above the first table."
        elif key in CudaTable.__struct_fields__:
            fix = "Put it under [cuda]."
        raise InputError(f"{path}: unknown key {key!r}{where}.", fix)

"""Finds a profile, follows its `extends`, and validates it."""

import os
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from tvmwheel.config import crossing, normalize, platforms, profile_file, sdks, sources
from tvmwheel.config.lock import LOCKS
from tvmwheel.config.platforms import Platform
from tvmwheel.config.profile import Name, Patch, Profile
from tvmwheel.system import files, limits
from tvmwheel.system.errors import InputError, did_you_mean, raise_together
from tvmwheel.system.resources import CONFIGS

_BUILT_IN = CONFIGS / "profiles"
_ADDING_UP = ("packages", "expect", "known_failures", "export_symbols", "cxx_flags", "cuda_flags")


@dataclass(frozen=True)
class Request:
    """A profile, with what ties it to this machine."""

    profile: Profile
    platform: Platform
    lock_path: Path
    source_text: str
    source_base: Path
    sdk_sources: Mapping[str, tuple[list[str], Path]] = field(default_factory=dict)
    """Each SDK's `source`, and the folder that it is relative to."""

    def sdks(self) -> dict[str, tuple[sources.SourceSpec, ...]]:
        return {name: sdks.specs(name, *each) for name, each in sorted(self.sdk_sources.items())}

    def source(self) -> sources.SourceSpec:
        return sources.parse(self.source_text, self.source_base)


def built_in_names() -> list[str]:
    return sorted(path.stem for path in _BUILT_IN.glob("*.toml"))


def load(name_or_file: str, platform: Platform | None = None) -> Request:
    path = _locate(name_or_file, Path())
    merged: dict[str, Any] = {}
    patches: list[Patch] = []
    source_base = path.parent
    sdk_sources = {}
    for origin, raw in _lineage(path):
        patches += [
            _read_patch(origin.parent / name) for name in dict.fromkeys(raw.get("patches", ()))
        ]
        if "source" in raw:
            source_base = origin.parent
        for name, sdk in raw.get("sdks", {}).items():
            if texts := sdk.get("source"):
                sdk_sources[name] = ([texts] if isinstance(texts, str) else texts, origin.parent)
        merged = _merge(merged, raw)
    written = msgspec.convert(merged, profile_file.ProfileFile)
    try:
        own = platforms.typed(written.platform) if written.platform else platforms.default()
        platform = platform or own
        profile = validate(slug(path.stem), written, tuple(patches), platform)
        raise_together(crossing.obstacles(profile, platform))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    built_in = path.resolve().parent == _BUILT_IN.resolve()
    lock_path = (LOCKS if built_in else path.parent) / platform.lock_name(path.stem)
    return Request(profile, platform, lock_path, written.source, source_base, sdk_sources)


def _locate(name: str, relative_to: Path) -> Path:
    if name.strip().lower() in built_in_names():
        return _BUILT_IN / f"{name.strip().lower()}.toml"
    for candidate in (relative_to / name, relative_to / f"{name}.toml"):
        if os.path.isfile(candidate):
            return candidate
    if "/" in name or name.endswith(".toml"):
        raise InputError(f"the profile {relative_to / name} does not exist.")
    raise InputError(f"unknown profile {name!r}.", did_you_mean(name, built_in_names()))


def _lineage(path: Path) -> list[tuple[Path, dict[str, Any]]]:
    """The file and its ancestors, the oldest first."""
    chain = {path.resolve(): profile_file.read(path)}
    while parent := chain[path.resolve()].get("extends"):
        path = _locate(parent, path.resolve().parent)
        if path.resolve() in chain:
            cycle = " -> ".join(step.name for step in [*chain, path])
            raise InputError(f"`extends` forms a cycle: {cycle}.", "Remove one of them.")
        chain[path.resolve()] = profile_file.read(path)
    return list(reversed(chain.items()))


def _merge(parent: dict[str, Any], child: dict[str, Any]) -> dict[str, Any]:
    merged = {**parent, "description": "", "distribution": "", **child}
    for key in ("cuda", "llvm", "cmake"):
        merged[key] = {**parent.get(key, {}), **child.get(key, {})}
    earlier, later = parent.get("sdks", {}), child.get("sdks", {})
    merged["sdks"] = earlier | {name: earlier.get(name, {}) | later[name] for name in later}
    for key in _ADDING_UP:
        merged[key] = [*parent.get(key, ()), *child.get(key, ())]
    return merged


def _read_patch(path: Path) -> Patch:
    try:
        return Patch(path.name, files.read_limited(path, limits.PATCH_BYTES, "patch").decode())
    except ValueError as error:
        raise InputError(f"cannot read the patch {path} as UTF-8 text: {error}.") from error


def slug(stem: str) -> str:
    letters = unicodedata.normalize("NFKD", stem).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", letters.lower())[:60].strip("-") or "custom"


def validate(
    name: str, written: profile_file.ProfileFile, patches: tuple[Patch, ...], platform: Platform
) -> Profile:
    features = normalize.features(written.features, runtime_only=written.runtime_only)
    try:
        distribution = msgspec.convert(written.distribution.strip() or f"tvm-{name}", Name)
    except msgspec.ValidationError as error:
        raise InputError(
            f"`distribution` is {written.distribution!r}.",
            "Use ASCII letters and digits, with - . or _ between them.",
        ) from error
    cuda = normalize.cuda(written.cuda)
    normalize.require_architectures(features, cuda)
    llvm_targets = normalize.llvm_targets(written.llvm, platform)
    cuda_flags = normalize.flags(written.cuda_flags, "cuda_flags")
    return Profile(
        name=name,
        description=" ".join(written.description.split()),
        distribution=distribution,
        version=normalize.version(written.version, "version"),
        local_version=normalize.local_version(written.local_version),
        features=features,
        runtime_only=written.runtime_only,
        cross=bool(platform.cross),
        cuda=cuda if "cuda" in features else None,
        llvm_targets=llvm_targets if "llvm" in features else (),
        llvm_version=normalize.llvm_version(written.llvm.version) if "llvm" in features else None,
        python=normalize.python(written.python),
        cmake=normalize.cmake_options(written.cmake, features),
        packages=normalize.packages(written.packages),
        debug_symbols=written.debug_symbols,
        patches=patches,
        expect=tuple(sorted({name.strip() for name in written.expect})),
        tvm_ffi=normalize.version(written.tvm_ffi, "tvm_ffi"),
        speedups=written.speedups,
        behaviour_checks=written.behaviour_checks,
        known_failures=tuple(sorted({name.strip().lower() for name in written.known_failures})),
        max_size_mb=written.max_size_mb,
        sdks=sdks.of_profile(written, features) or msgspec.UNSET,
        llvm_sdk=(written.llvm.sdk.strip() if "llvm" in features else "") or msgspec.UNSET,
        export_symbols=normalize.symbols(written.export_symbols) or msgspec.UNSET,
        cxx_flags=normalize.flags(written.cxx_flags, "cxx_flags") or msgspec.UNSET,
        cuda_flags=(cuda_flags if "cuda" in features else ()) or msgspec.UNSET,
    )

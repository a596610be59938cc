"""The wheel under test, and what is expected of it."""

import re
from dataclasses import dataclass
from pathlib import Path

from tvmwheel.config import generations, manifest
from tvmwheel.config.features import table
from tvmwheel.config.generations import Generation, Names
from tvmwheel.config.manifest import Manifest
from tvmwheel.config.platforms import Platform
from tvmwheel.config.profile import Profile
from tvmwheel.config.report import Check
from tvmwheel.formats import archives, elf
from tvmwheel.formats.wheelfile import Wheel
from tvmwheel.system import files
from tvmwheel.system.errors import InputError
from tvmwheel.verify import emulation
from tvmwheel.verify.outcomes import skip

NVIDIA_LIBRARY = re.compile(
    r"lib(cuda|cudart|cudnn|cublas|curand|cufft|cusparse|cusolver|cupti|nccl|nvrtc|nvJitLink"
    r"|nvToolsExt|nvshmem|nvidia)[\w.-]*\.so"
)
_INDEX_LIMIT_MB = 105  # the public index takes 100 MiB


@dataclass(frozen=True)
class Subject:
    wheel: Wheel
    manifest: Manifest | None
    generation: Generation
    folder: Path
    profile: Profile
    has_profile: bool
    """False if `profile` was only inferred from the wheel's files."""
    promised_names: tuple[str, ...]
    unknown_features: tuple[Check, ...]
    """A skipped check for each feature that only a later tvmwheel has."""
    libraries: dict[str, elf.Dynamic]
    unreadable: tuple[str, ...]

    @property
    def emulated(self) -> Platform | None:
        return emulation.needed_for(self.wheel)

    def certain(self, part: Names, *, compiler: bool) -> tuple[str, ...]:
        return self.generation.certain(part.names(compiler=compiler))

    @property
    def cuda_major(self) -> str | None:
        for library in self.libraries.values():
            for name in library.needed:
                if name.startswith("libcudart.so."):
                    return name.split(".")[2]
        return self.profile.cuda.major if self.profile.cuda else None


def open_wheel(wheel: Wheel, profile: Profile | None, folder: Path) -> Subject:
    """Unpacks it into `folder`, which refuses an unsafe archive before any installer gets it."""
    if "tvm/__init__.py" not in wheel.members:
        raise InputError(f"{wheel.path} is not a TVM wheel: it has no tvm package.")
    reading, generation = manifest.of_wheel(wheel), generations.of_wheel(wheel.members)
    record = reading.manifest if reading else None
    own = None if profile else record
    chosen = profile or (own.profile if own else None)
    archives.unpack(wheel.path, folder)
    libraries, unreadable = _libraries(folder)
    return Subject(
        wheel,
        record,
        generation,
        folder,
        chosen or _infer(wheel, generation),
        has_profile=bool(chosen),
        promised_names=own.expected_names if own else (),
        unknown_features=tuple(
            skip("registry", f"names:{name}", reading.notice) for name in reading.later_features
        )
        if reading
        else (),
        libraries=libraries,
        unreadable=unreadable,
    )


def _libraries(folder: Path) -> tuple[dict[str, elf.Dynamic], tuple[str, ...]]:
    libraries, unreadable = {}, []
    for name, _ in files.walk(folder):
        with (folder / name).open("rb") as stream:
            is_binary = stream.read(4) == elf.MAGIC
        if is_binary or name.endswith(".so"):
            try:
                libraries[name] = elf.read(folder / name)
            except InputError as error:
                unreadable.append(str(error))
    return libraries, tuple(unreadable)


def _infer(wheel: Wheel, generation: Generation) -> Profile:
    """A wheel with no manifest promises at least what its libraries are named for."""
    present = {Path(name).name for name in wheel.members}
    compiler = bool(present & set(generation.libraries.compiler))
    features = [name for name in table().features if generation.libraries.backend(name) in present]
    return Profile(
        name="inferred",
        distribution="inferred",
        features=(*(["llvm"] if compiler else []), *features),
        runtime_only=not compiler,
        max_size_mb=_INDEX_LIMIT_MB,
    )

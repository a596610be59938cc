"""The cache folder in which one profile is built, and the tools that build it."""

import re
from dataclasses import dataclass
from pathlib import Path

from tvmwheel.build import hashing
from tvmwheel.config.platforms import Platform
from tvmwheel.system import files
from tvmwheel.system.context import Context
from tvmwheel.system.errors import InputError
from tvmwheel.system.files import SOURCE_DATE_EPOCH


@dataclass(frozen=True)
class Tools:
    platform: Platform
    prefix: Path
    gcc: Path
    """The prefix that has GCC and the sysroot for the platform, which may be `prefix`."""
    link_runtime: Path
    python_tools: Path
    ffi: Path | None
    """The tvm_ffi package of the pinned wheel."""
    llvm: Path
    """The prefix that has the LLVM to link, which may be `prefix`."""
    supplying: dict[str, Path]
    """The unpacked wheels with what conda-forge lacks, by requirement."""
    bytecode: Path
    clang_id: str
    nvcc_id: str

    @property
    def cuda(self) -> Path:
        return self.prefix / self.platform.builder.cuda_folder

    @property
    def python(self) -> Path:
        return self.prefix / "bin/python3"

    def environment(self, temporary: Path) -> dict[str, str]:
        """All that a build process sees. Nothing is inherited."""
        temporary.mkdir(parents=True, exist_ok=True)
        return {
            "PATH": str(self.prefix / "bin"),
            "HOME": str(temporary),
            "TMPDIR": str(temporary),
            "LC_ALL": "C",
            "TZ": "UTC",
            "NO_COLOR": "1",
            "SOURCE_DATE_EPOCH": str(SOURCE_DATE_EPOCH),
            "PYTHONHASHSEED": "0",
            "PYTHONNOUSERSITE": "1",
            "PYTHONPATH": str(self.python_tools),
            "PYTHONPYCACHEPREFIX": str(self.bytecode),
            "PYTHONUNBUFFERED": "1",
            "PYTHONUTF8": "1",
        }


@dataclass(frozen=True)
class Workspace:
    root: Path

    @property
    def build(self) -> Path:
        return self.root / "build"

    @property
    def temporary(self) -> Path:
        return self.root / "tmp"

    @property
    def snapshot(self) -> Path:
        return self.root / "snapshot"

    @property
    def results(self) -> Path:
        return self.root / "results"

    @property
    def unfinished(self) -> Path:
        """Exists while the objects in `build` are worth resuming from."""
        return self.root / "unfinished"

    def clear(self) -> None:
        """All but the snapshot, which checks itself."""
        for path in set(self.root.glob("*")) - {self.snapshot}:
            files.remove(path)

    def log(self, step: str) -> Path:
        """An empty log for this step."""
        path = self.root / "logs" / f"{step}.log"
        files.write(path, "")
        return path

    def remember(self, context: Context, *keys: str) -> None:
        """Records that `results` holds the verified outcome for each of these inputs."""
        results = self.result_hashes(context)
        states = (files.sha256_text(key, results) for key in keys)
        files.write(self.root / "finished", "\n".join(states))

    def has_finished(self, context: Context, key: str) -> bool:
        record = self.root / "finished"
        state = files.sha256_text(key, self.result_hashes(context))
        return record.is_file() and state.encode() in record.read_bytes()

    def result_hashes(self, context: Context) -> dict[str, str]:
        return hashing.hashes(context, self.results, dict(files.walk(self.results)))


def require_usable_path(cache: Path) -> None:
    """CMake's lists, PATH and the shell that nvcc starts give these characters a meaning."""
    if found := re.search(r"""[;:,$"'`\\#<>|*?\[\]\n]""", str(cache)):
        raise InputError(
            f"the compilers cannot work in the cache {cache}, because its path holds {found[0]!r}.",
            "Set TVMWHEEL_CACHE_DIR to another folder.",
        )

"""Reading, hashing and atomically writing files."""

import contextlib
import hashlib
import json
import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from tvmwheel.system.errors import InputError

SOURCE_DATE_EPOCH = 1577836800  # 2020-01-01, for every file in every wheel and archive


def sha256_file(path: Path | str) -> str:
    with open(path, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def sha256_text(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="surrogateescape")).hexdigest()


def read_limited(path: Path, limit: int, what: str) -> bytes:
    try:
        with path.open("rb") as stream:
            return read_stream(stream, limit, path, what)
    except OSError as error:
        raise InputError(f"cannot read the {what} {path}: {error.strerror}.") from error


def read_stream(stream: IO[bytes], limit: int, origin: object, what: str) -> bytes:
    data = bytearray()
    while chunk := stream.read(1 << 20):
        data += chunk
        if max(len(data), os.fstat(stream.fileno()).st_size) > limit:
            raise InputError(f"{origin} is over the limit of {limit >> 20} MiB for a {what}.")
    return bytes(data)


def decode(data: bytes, errors: str = "strict") -> str:
    """UTF-8, or the UTF-16 that Windows tools write, with or without a byte order mark."""
    return data.decode(json.detect_encoding(data), errors)


def resolved(path: Path | str, what: str) -> Path:
    """Absolute, with ~ and links followed."""
    try:
        return Path(path).expanduser().resolve()
    except (ValueError, RuntimeError, OSError) as error:
        cause = str(error).removesuffix(".")
        raise InputError(f"{what} is not a usable path: {cause}.", "Give another.") from error


def scratch_beside(path: Path) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}.part")


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch file that becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = scratch_beside(path)
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write(path: Path, content: str | bytes) -> None:
    """Writes atomically, and leaves a file with that content untouched."""
    data = content.encode(errors="surrogateescape") if isinstance(content, str) else content
    if path.is_file() and path.read_bytes() == data:
        return
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def fresh_folder(path: Path) -> Path:
    remove(path)
    path.mkdir(parents=True)
    return path


def link(path: Path, target: Path) -> None:
    if not (path.is_symlink() and path.readlink() == target):
        remove(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(target)


def share(source: str, target: str) -> None:
    """A hard link, or a copy on a file system that has none."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def walk(root: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Each regular file below `root`, by relative path, in sorted order. Links are not followed."""
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        prefix = f"{folder}/"[len(str(root)) + 1 :]
        for name in sorted(names):  # tens of thousands on every build, so no pathlib
            try:
                status = os.lstat(f"{folder}/{name}")
            except FileNotFoundError:
                continue
            if stat.S_ISREG(status.st_mode):
                yield prefix + name, status


def copy_folder(source: Path, target: Path) -> None:
    """Copies contents only, so that modes and times of the original do not matter."""
    for name, _ in walk(source):
        write(target / name, (source / name).read_bytes())

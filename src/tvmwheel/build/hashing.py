"""Hashes a folder's files, and does not read one again while its state stays the same."""

import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

from tvmwheel.system import files, memory
from tvmwheel.system.context import Context

_CLOCK_TICK_NS = 50_000_000


def file_state(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def hashes(context: Context, root: Path, found: Mapping[str, os.stat_result]) -> dict[str, str]:
    """`found` has each file's status, by its path below `root`."""
    record = context.cache.use("shared", "file-hashes") / files.sha256_text(root)[:16]
    known = memory.load(record)
    digests, remembered = {}, {}
    settled_before = time.time_ns() - _CLOCK_TICK_NS
    for name, status in found.items():
        state = file_state(status)
        earlier_state, digest = known.get(name, ("", ""))
        digests[name] = digest if earlier_state == state else files.sha256_file(f"{root}/{name}")
        if status.st_ctime_ns < settled_before:  # a write within its tick would not show
            remembered[name] = [state, digests[name]]
    if remembered != known:
        memory.store(record, remembered)
    return digests


def of_files(context: Context, folder: Path, paths: Iterable[Path]) -> dict[str, str]:
    """By name, for files that lie directly in `folder`."""
    return hashes(context, folder.absolute(), {path.name: path.stat() for path in sorted(paths)})

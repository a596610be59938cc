"""Makes several calls side by side, each in a process of its own: forking.py QUESTION FOLDER.

Importing TVM is most of a short check's time, so the processes fork after one import. They end as
any program does. FOLDER gains the output N, and N.status, for each call that has ended.
"""

from __future__ import annotations

import gc
import importlib
import json
import os
import signal
import sys
from pathlib import Path
from typing import Any

import calling


def next_in_child(jobs: list[dict[str, Any]], workers: int, folder: Path) -> int | None:
    """Returns a job's number in each child, and None in the parent once all have ended."""
    waiting = list(range(len(jobs)))
    running: dict[int, int] = {}
    passed: set[int | None] = {None}
    while True:
        ready = [number for number in waiting if jobs[number]["after"] in passed]
        if ready and len(running) < workers:
            waiting.remove(ready[0])
            if not (child := os.fork()):
                return ready[0]
            running[child] = ready[0]
        elif running:
            child, status = os.wait()
            number = running.pop(child)
            (folder / f"{number}.status").write_text(str(status))
            passed.update([] if status else [number])
        else:
            return None


def threads_after_fork() -> int:
    """OpenBLAS, for one, stops its own at a fork, and starts them again when they are needed."""
    if not (child := os.fork()):
        os._exit(0)
    os.waitpid(child, 0)
    return len(os.listdir("/proc/self/task"))


def main(question: str, folder: str) -> None:
    asked, own_threads = json.loads(Path(question).read_bytes()), threads_after_fork()
    for name in ("numpy", "tvm"):  # in the order of the scripts
        importlib.import_module(name)
    would_lose_threads = threads_after_fork() > own_threads
    gc.freeze()  # or each child would copy all of the import's memory, only to scan it
    sys.stdout.flush()
    if (number := next_in_child(asked["jobs"], asked["workers"], Path(folder))) is None:
        return
    job, output = asked["jobs"][number], os.open(f"{folder}/{number}", os.O_WRONLY | os.O_CREAT)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.environ.update(job["variables"])
    signal.alarm(asked["seconds"])
    if job["is_fresh"] or would_lose_threads:
        os.execv(sys.executable, [sys.executable, calling.__file__, *job["call"]])
    calling.call(*job["call"])
    print(calling.FINISHED, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Child processes: an explicit environment, a log, and no survivors."""

import contextlib
import os
import select
import shlex
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, cast

from tvmwheel.system import console
from tvmwheel.system.errors import StepError
from tvmwheel.system.redact import redact

Item = TypeVar("Item")
Value = TypeVar("Value")
Command = Sequence[str | Path]

_KEPT_LINES = 5000
_GRACE_SECONDS = 5
_WORKER = "tvmwheel-worker"
_cancelled = threading.Event()


class _CancelledError(Exception):
    """Ends a worker of `parallel` after another has failed."""


@dataclass(frozen=True)
class Result:
    returncode: int
    output: str
    timed_out: bool = False

    @property
    def ok(self) -> bool:
        return self.returncode == 0 and not self.timed_out

    @property
    def ending(self) -> str:
        if self.timed_out:
            return "did not finish in time"
        if self.returncode < 0:
            return f"was killed by signal {-self.returncode} ({signal.strsignal(-self.returncode)})"
        return f"exited with status {self.returncode}"

    def tail(self, lines: int = 15) -> str:
        return "\n".join(self.output.strip().splitlines()[-lines:])

    def require_ok(self, what: str, log: Path | None = None) -> None:
        if not self.ok:
            where = f"\nFull log: {log}" if log else ""
            raise StepError(f"{what} failed: it {self.ending}.\n{self.tail()}{where}")


def run(
    command: Command,
    *,
    env: Mapping[str, str],
    cwd: Path | None = None,
    log: Path | None = None,
    timeout: float | None = None,
    on_line: Callable[[str], None] | None = None,
) -> Result:
    """Runs a command quietly. Its failure is a result; an error from `on_line` stops it."""
    arguments = [str(part) for part in command]
    deadline = time.monotonic() + timeout if timeout else None
    kept: deque[str] = deque(maxlen=_KEPT_LINES)
    with (
        open(log or os.devnull, "a", buffering=1, encoding="utf-8", errors="replace") as record,
        _supervised(arguments, env, cwd) as child,
    ):
        record.write((shown := redact(f"$ {shlex.join(arguments)}")) + "\n")
        console.echo(shown)
        try:
            for line in map(redact, _lines(child, deadline)):
                record.write(line + "\n")
                kept.append(line)
                if log:  # the output of any other is an answer, and may be huge
                    console.echo(line)
                if on_line:
                    on_line(line)
        except TimeoutError:
            return Result(-signal.SIGTERM, "\n".join(kept), timed_out=True)
        return Result(child.wait(), "\n".join(kept))


def check(
    command: Command,
    what: str,
    *,
    env: Mapping[str, str],
    cwd: Path | None = None,
    log: Path | None = None,
    on_line: Callable[[str], None] | None = None,
) -> str:
    """Like `run`, but a failure is an error that says `what` was being done."""
    result = run(command, env=env, cwd=cwd, log=log, on_line=on_line)
    result.require_ok(what, log)
    return result.output


def both(one: Callable[[], Item], other: Callable[[], Value]) -> tuple[Item, Value]:
    first, second = parallel(lambda work: work(), (one, other), 2)
    return cast(Item, first), cast(Value, second)


def parallel(work: Callable[[Item], Value], items: Iterable[Item], workers: int) -> list[Value]:
    """Maps over threads. The first failure, or an interrupt, stops the others."""
    pool = ThreadPoolExecutor(workers, _WORKER)
    try:
        futures = [pool.submit(work, item) for item in items]
        for future in as_completed(futures):
            future.result()
        return [future.result() for future in futures]
    except BaseException:
        _cancelled.set()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
        if not threading.current_thread().name.startswith(_WORKER):  # the outermost call's job
            _cancelled.clear()


def stop_if_cancelled() -> None:
    if _cancelled.is_set():
        raise _CancelledError


def _lines(child: "subprocess.Popen[bytes]", deadline: float | None) -> Iterator[str]:
    assert child.stdout
    pending = b""
    closed = False
    while True:
        stop_if_cancelled()
        if deadline and time.monotonic() > deadline:
            raise TimeoutError
        finished = child.poll() is not None
        if closed:
            if finished:
                break
            time.sleep(0.002)
        elif select.select([child.stdout], [], [], 0.1)[0]:
            chunk = os.read(child.stdout.fileno(), 1 << 16)
            closed = not chunk
            *complete, pending = (pending + chunk).split(b"\n")
            yield from (line.decode(errors="replace") for line in complete)
        elif finished:
            break  # a grandchild holds the pipe open
    if pending:
        yield pending.decode(errors="replace")


@contextlib.contextmanager
def _supervised(
    arguments: list[str], env: Mapping[str, str], cwd: Path | None
) -> Iterator["subprocess.Popen[bytes]"]:
    # The watchdog leads the child's process group and ends it when its input closes,
    # which also happens when this process is killed outright.
    watchdog = subprocess.Popen(
        ["/bin/sh", "-c", "read _; kill -TERM 0"],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=0,
    )
    child = None
    try:
        child = subprocess.Popen(
            arguments,
            env=env,
            cwd=cwd,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            process_group=watchdog.pid,
            umask=0o022,
        )
        yield child
    finally:
        watchdog.communicate()
        deadline = time.monotonic() + _GRACE_SECONDS
        while _group_is_running(watchdog.pid) and time.monotonic() < deadline:
            time.sleep(0.01)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(watchdog.pid, signal.SIGKILL)
        if child and child.stdout:
            child.stdout.close()
            child.wait()


def _group_is_running(group: int) -> bool:
    try:
        os.killpg(group, 0)
    except ProcessLookupError:
        return False
    # In a container without an init process, dead orphans stay in the group.
    for status in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, _, its_group = status.read_bytes().rpartition(b")")[2].split()[:3]
            if int(its_group) == group and state != b"Z":
                return True
    return False

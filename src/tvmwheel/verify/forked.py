"""Runs checks through one import of TVM."""

import json
import os
import signal
from collections.abc import Sequence

import msgspec

from tvmwheel.system import files, process
from tvmwheel.system.redact import redact
from tvmwheel.system.resources import PROBES
from tvmwheel.verify.environment import Environment


class Call(msgspec.Struct, frozen=True):
    call: tuple[str, ...]
    variables: dict[str, str]
    is_fresh: bool
    """Its variables matter to the loader or to `import tvm`, so it starts a Python of its own."""
    after: int | None = None
    """The number of the call that must exit with status 0 first."""


def run(
    environment: Environment, calls: Sequence[Call], workers: int, variables: dict[str, str]
) -> list[tuple[Call, process.Result]]:
    """They start in their order. One that did not get to run has no result."""
    if len(calls) < 2:
        return []
    folder = files.fresh_folder(environment.root / "forked")
    asked = {"jobs": calls, "workers": workers, "seconds": environment.seconds}
    files.write(folder / "question.json", json.dumps(msgspec.to_builtins(asked)))
    process.run(
        [environment.python, PROBES / "forking.py", folder / "question.json", folder],
        env=environment.variables | variables,
        cwd=environment.root,
        timeout=environment.seconds * len(calls),
    )
    results = []
    for number, call in enumerate(calls):
        if (ending := folder / f"{number}.status").exists():
            status = os.waitstatus_to_exitcode(int(ending.read_bytes()))
            output = redact((folder / str(number)).read_text("utf-8", "replace"))
            results.append((call, process.Result(status, output, status == -signal.SIGALRM)))
    return results

"""Imports every module of the wheel. One may lack only a package that is not TVM's."""

import json
from collections.abc import Iterable
from pathlib import PurePosixPath

import msgspec

from tvmwheel.config.report import Check
from tvmwheel.probe.client import Facts
from tvmwheel.system import files
from tvmwheel.system.resources import PROBES
from tvmwheel.verify.environment import Environment
from tvmwheel.verify.outcomes import judge, skip
from tvmwheel.verify.subject import Subject

_MOST_CRASHES = 5
_SHOWN = 4


class Outcome(msgspec.Struct):
    name: str
    lacks: str = ""
    """The third-party package that it needs."""
    error: str = ""
    unregistered: bool = False
    """The error is that TVM's libraries lack a function or a type."""


def names(subject: Subject) -> list[str]:
    paths = (PurePosixPath(name) for name in subject.wheel.members if name.endswith(".py"))
    parts = (path.with_suffix("").parts for path in paths if path.parts[0] == "tvm")
    return sorted(
        ".".join(each).removesuffix(".__init__")
        for each in parts
        if each[-1] != "__main__" and all(map(str.isidentifier, each))
    )


def attempt(environment: Environment, modules: Iterable[str]) -> list[Outcome]:
    """After a module that ends the process, a new one takes the rest."""
    question, answer = environment.root / "modules.json", environment.root / "modules.lines"
    pending, outcomes = list(modules), []
    for _ in range(_MOST_CRASHES):
        files.write(question, json.dumps(pending))
        files.write(answer, "")
        result = environment.run(PROBES / "importing.py", question, answer)
        done = msgspec.json.Decoder(Outcome).decode_lines(answer.read_bytes())
        outcomes += done
        if len(done) == len(pending):
            return outcomes
        outcomes.append(Outcome(pending[len(done)], error=f"Python {result.ending}"))
        del pending[: len(done) + 1]
    return outcomes + [Outcome(name, error="not tried, after so many crashes") for name in pending]


def is_broken(outcome: Outcome, facts: Facts) -> bool:
    """A wheel with no compiler, or no LLVM, still holds the modules that wrap them."""
    return bool(outcome.error) and (not outcome.unregistered or "target.build.llvm" in facts.names)


def problems(outcomes: Iterable[Outcome], facts: Facts) -> list[str]:
    by_error: dict[str, list[str]] = {}
    for outcome in outcomes:
        if is_broken(outcome, facts):
            by_error.setdefault(outcome.error, []).append(outcome.name)
    return [
        ", ".join(modules[:_SHOWN])
        + (f" and {len(modules) - _SHOWN} more" if len(modules) > _SHOWN else "")
        + f": {error}"
        for error, modules in by_error.items()
    ]


def check(subject: Subject, outcomes: list[Outcome], facts: Facts) -> Check:
    if not outcomes:
        return skip("registry", "modules", "TVM does not import")
    counts = {
        "import": sum(not (outcome.lacks or outcome.error) for outcome in outcomes),
        "lack an optional package": sum(bool(outcome.lacks) for outcome in outcomes),
        "need what the profile leaves out": sum(bool(outcome.error) for outcome in outcomes),
    }
    detail = ", ".join(f"{count} {words}" for words, count in counts.items() if count)
    return subject.advise(judge("registry", "modules", problems(outcomes, facts), detail))

"""Settles which files compile together: it starts from a guess, and splits what is not proved."""

import itertools
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from tvmwheel.build.configure.answers import COMPILER_OBJECTS, Source
from tvmwheel.build.job import Job
from tvmwheel.build.speedups import batches as guessing
from tvmwheel.build.speedups import candidates, clashes, optimisation, reflection, units
from tvmwheel.build.speedups.frontend import Input
from tvmwheel.build.speedups.proofs import Proofs
from tvmwheel.build.speedups.units import Unit
from tvmwheel.config.sources import stored_batches
from tvmwheel.system import files, process
from tvmwheel.system.context import Context


def batches(
    context: Context, job: Job, sources: Mapping[str, Source], proofs: Proofs, jobs: int
) -> list[Unit]:
    """The same inputs give the same batches, whichever proofs were stored."""
    tree, deferred = job.tree, job.workspace.root / "deferred"
    has_copies = not job.profile.runtime_only and reflection.write_headers(deferred, tree)
    groups = {
        name: " ".join([source.target, *candidates.flags(source), *optimisation.options(source)])
        for name, source in sources.items()
        if not name.endswith(".cu")
    }

    def unit_of(batch: tuple[str, ...]) -> Unit:
        name = f"{PurePosixPath(batch[0]).stem}-{files.sha256_text(*batch)[:8]}.cc"
        path, first = job.workspace.build / units.FOLDER / name, sources[batch[0]]
        included = (*clashes.leading_headers(batch, tree), *(f'"../../tvm/{n}"' for n in batch))
        files.write(path, "".join(f"#include {each}\n" for each in included))
        copies = deferred / "include" if has_copies and first.target == COMPILER_OBJECTS else None
        return Unit(
            path, tuple(map(sources.__getitem__, batch)), optimisation.options(first), copies
        )

    def proved(batch: tuple[str, ...]) -> Iterator[Unit]:
        if len(batch) < 2:
            return
        unit = unit_of(batch)
        doubts = proofs.of_batch(unit, [Input(unit.flags, tree.root / name) for name in batch])
        if not doubts:
            yield unit
            return
        named = {batch[number]: doubts[number] for number in sorted(doubts) if number >= 0}
        lines = (f"{name}: {doubt}\n" for name, doubt in (named or {batch[0]: doubts[-1]}).items())
        with (job.workspace.root / "logs/proofs.log").open("a", errors="replace") as log:
            log.writelines(f"not shown for {line}" for line in lines)
        for part in guessing.split(batch, set(named)):
            yield from proved(part)

    start = guessing.restrict(job.lock.batches or stored_batches(), groups)
    plan = guessing.extend(start, groups, tree)
    done: list[str] = []
    with context.console.progress("prove") as advance:

        def settle(batch: tuple[str, ...]) -> list[Unit]:
            parts = list(proved(batch))
            done.extend(batch)
            advance(len(done) / len(groups), f"{len(done)} of {len(groups)} files")
            return parts

        found = process.parallel(settle, plan, jobs)
    settled = list(itertools.chain.from_iterable(found))
    alone = len(groups) - sum(len(unit.members) for unit in settled)
    context.console.say(f"  {len(settled)} unity batches, and {alone} files alone")
    return settled

"""The stages, wired once: toolchain, configure, compile, pack, repair, verify, publish.

inputs/ comes before them. A caller asks for the result that it needs, and each stage asks for
those before it.
"""

import contextlib
import importlib
import importlib.util
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from tvmwheel.build import pack, preflight, publish, repair, results, symbols, toolchain
from tvmwheel.build.compile import compile_tree
from tvmwheel.build.compile.engines import Engines
from tvmwheel.build.compile.method import Plain
from tvmwheel.build.configure import configure
from tvmwheel.build.inputs.settling import Inputs
from tvmwheel.build.job import Job
from tvmwheel.build.workspace import Tools, Workspace
from tvmwheel.config.report import Report
from tvmwheel.system.context import Context
from tvmwheel.verify import verify
from tvmwheel.verify.options import Options

_SPEEDUPS = "tvmwheel.build.speedups"


@dataclass
class Pipeline:
    context: Context
    inputs: Inputs
    engines: Engines
    workspace: Workspace

    @cached_property
    def tools(self) -> Tools:
        with self.context.console.step("toolchain"):
            return toolchain.install(self.context, self.inputs)

    def compiled(self) -> Path:
        preflight.require_space(self.context, self.inputs, self.workspace)
        context, engines = self.context, self.engines
        job = Job.start(self.inputs, lambda: self.tools, self.workspace, engines.use_cache)
        with context.console.step("configure"):
            pack.describe(job)
            answers = configure(job)
            job = job.with_written_files()
        plan = compile_tree(_method(context, job), answers, engines)
        with context.console.step("pack"):
            return pack.wheel(context, job.with_written_files(), answers, plan.batches)

    def repaired(self, raw: Path | None = None) -> Path:
        raw, tools = raw or self.compiled(), self.tools
        with self.context.console.step("repair"):
            wheel = repair.repair(raw, self.workspace, tools, self.inputs.profile)
            if self.inputs.profile.debug_symbols:
                symbols.pack(self.workspace, wheel)
        return wheel

    def verified(self, options: Options) -> None:
        preflight.require_installable(self.context, self.inputs)
        wheel = self.repaired()
        with self.context.console.step("verify"):
            nvcc = self.tools.prefix / "bin/nvcc" if self.inputs.profile.cuda else None
            results.record(verify(self.context, wheel, replace(options, nvcc=nvcc)), wheel)

    def published(self, out: Path, options: Options) -> Report:
        """A wheel reaches `out` only after it has passed verification."""
        context, workspace, key = self.context, self.workspace, results.key(self.inputs, options)
        if self.engines.use_cache and workspace.has_finished(context, key):
            context.console.say("nothing has changed since the last build")
        else:
            self.verified(options)
        results.write_provenance(context, self.inputs, workspace)
        workspace.remember(context, key)
        with context.console.step("publish"):
            inputs = self.inputs  # again, because the folder may have changed meanwhile
            publish.require_free_names(
                context, out, inputs.profile, inputs.version, inputs.lock.target
            )
            publish.publish(context, sorted(workspace.results.iterdir()), out)
        return results.report(workspace)


def _method(context: Context, job: Job) -> Plain:
    wanted = job.profile.speedups and importlib.util.find_spec(_SPEEDUPS)
    kind: type[Plain] = importlib.import_module(_SPEEDUPS).Quick if wanted else Plain
    return kind(context, job)


@contextlib.contextmanager
def start(
    context: Context, inputs: Inputs, engines: Engines, purpose: str = ""
) -> Iterator[Pipeline]:
    with Workspace.of(context, inputs.profile.name, inputs.place, purpose) as workspace:
        yield Pipeline(context, inputs, engines, workspace)

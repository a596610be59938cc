"""An editable install: Python runs from the source's folder, and Ninja keeps its objects."""

from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
from packaging.version import Version

from tvmwheel.build import pack, pipeline, preflight
from tvmwheel.build.compile import compile_tree
from tvmwheel.build.compile.engines import Engines
from tvmwheel.build.compile.method import Plain
from tvmwheel.build.configure import scikit_build
from tvmwheel.build.inputs.settling import Inputs, Settling
from tvmwheel.build.inputs.source import layout, tags
from tvmwheel.build.pack import installed, requirements
from tvmwheel.build.workspace import Workspace
from tvmwheel.develop import compile_commands, editable, incremental, refresh
from tvmwheel.develop.environment import Environment
from tvmwheel.system import files
from tvmwheel.system.context import Context


@dataclass(frozen=True)
class Installed:
    distribution: str
    version: str
    python: Path
    source: Path
    compile_commands: Path
    copied: list[str]
    """The source's Python files whose edits show only after the next run."""


def with_steady_version(context: Context, settling: Settling) -> Settling:
    """TVM gives its version to every file, so each commit would have them all compiled again."""
    request, spec = settling.request, settling.spec
    root = layout.find_root(Path(spec.location), spec.public or spec.location)
    version = request.profile.version or tags.of_last_tag(context, root) or None
    profile = msgspec.structs.replace(request.profile, version=version)
    return replace(settling, request=replace(request, profile=profile))


def install(
    context: Context, asked: Inputs, environment: Environment, engines: Engines, *, release: bool
) -> Installed:
    inputs, console = _for_editing(asked, release=release), context.console
    name, tree, folder = inputs.profile.distribution, inputs.tree, inputs.tree.shown
    unpatched = editable.unpatched_modules(tree)  # now, before the user edits on
    environment.require_suitable(name, tree)
    environment.add(context, requirements.needed(tree, inputs.lock.tvm_ffi))
    with Workspace.of(context, inputs.profile.name, folder, release, "develop") as workspace:
        preflight.require_space(context, inputs, workspace)
        tools = pipeline.Pipeline(context, inputs, engines, workspace).tools
        try:
            job, answers = incremental.configured(context, inputs, tools, workspace)
            commands = compile_commands.write(context, workspace, folder)
            compile_tree(Plain(context, job), answers, engines)
            with console.step("install"):
                job = job.with_written_files()
                pack.stage(job, answers)
                editable.add_bundled_libraries(job)
                copied = editable.leave_modules_in_source(job, unpatched)
                outline = refresh.outline(job)
                if not refresh.in_place(job, environment.site, outline):
                    environment.replace(context, name, pack.seal(job), folder, outline)
        finally:
            # Each has the large libraries, and removing is quickest before they reach the disk.
            files.remove(workspace.root / scikit_build.FOLDER)
            files.remove(workspace.root / installed.FOLDER)
            files.remove(workspace.staged)
    return Installed(name, inputs.version, environment.python, folder, commands, copied)


def _for_editing(inputs: Inputs, *, release: bool) -> Inputs:
    """The profile's own flags come last, so they win."""
    debugging = ("-gline-tables-only", f"-fdebug-compilation-dir={inputs.tree.shown}")
    profile = msgspec.structs.replace(
        inputs.profile,
        version=f"{Version(inputs.version).public}+develop",
        debug_symbols=True,
        cxx_flags=(*([] if release else ["-O0"]), *debugging, *(inputs.profile.cxx_flags or ())),
    )
    return replace(inputs, profile=profile)

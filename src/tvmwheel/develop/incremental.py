"""Keeps a build folder between runs, and repeats only the steps that an edit can have changed."""

import posixpath
import re
from dataclasses import replace

import msgspec

from tvmwheel.build import pack
from tvmwheel.build.compile import outsiders
from tvmwheel.build.configure import answers, configure
from tvmwheel.build.configure.answers import Answers
from tvmwheel.build.inputs import snapshot
from tvmwheel.build.inputs.settling import Inputs
from tvmwheel.build.job import CODE_SUFFIXES, Job
from tvmwheel.build.workspace import Tools, Workspace
from tvmwheel.config import documents
from tvmwheel.system import files, memory, resources
from tvmwheel.system.context import Context

_UNCOMPILED = (".py", ".md", ".rst")


class _Configured(msgspec.Struct, frozen=True):
    """What CMake last saw."""

    settings: str = ""
    version: str = ""
    tree_sha256: str = ""
    files: dict[str, str] = {}
    read: frozenset[str] = frozenset()
    """The last part of each path that it may have read."""
    has_written: bool = False


def configured(
    context: Context, inputs: Inputs, tools: Tools, workspace: Workspace
) -> tuple[Job, Answers]:
    record, tree = workspace.root / "configured", inputs.tree
    earlier = msgspec.convert(memory.load(record), _Configured)
    unversioned = msgspec.structs.replace(inputs.profile, version=None)
    pinned = documents.encode([unversioned, inputs.lock.toolchain, inputs.lock.tvm_ffi])
    settings = files.sha256_text(pinned, tools, resources.fingerprint())
    if earlier.settings != settings:
        workspace.clear()
        earlier = _Configured()
    files.fresh_folder(workspace.temporary)
    snapshot.take(tree, *workspace.snapshot)
    job = Job(inputs.profile, inputs.lock, tree, tree, tools, workspace, is_editable=True)
    job = job.with_written_files()
    pack.describe(job)
    now = {name: f"{digest} {name in tree.executables}" for name, digest in tree.hashes.items()}
    if workspace.answers.is_file() and earlier.version == inputs.version and _holds(earlier, now):
        # The libraries have the mark of that source tree.
        source = msgspec.structs.replace(job.lock.source, tree_sha256=earlier.tree_sha256)
        job = replace(job, lock=msgspec.structs.replace(job.lock, source=source))
        return job, configure(job)

    with context.console.step("configure"):
        if _may_shadow(job, now.keys() - earlier.files.keys()):
            files.remove(workspace.build / ".ninja_log")  # so ccache looks at each file again
        memory.store(record, msgspec.to_builtins(msgspec.structs.replace(earlier, version="")))
        files.remove(workspace.answers)
        files.remove(workspace.build / "CMakeCache.txt")  # CMake remembers what it once found
        found, job = configure(job), job.with_written_files()
    read = _names_read(workspace)
    state = _Configured(settings, inputs.version, tree.sha256, now, read, bool(job.written))
    memory.store(record, msgspec.to_builtins(state))
    return job, found


def _names_read(workspace: Workspace) -> frozenset[str]:
    # TVM passes every source to file(RELATIVE_PATH), which reads none.
    reading = (c for c in outsiders.traced_commands(workspace) if c[:1] != ["RELATIVE_PATH"])
    return frozenset(map(posixpath.basename, outsiders.cmake_inputs(workspace).union(*reading)))


def _holds(earlier: _Configured, now: dict[str, str]) -> bool:
    """Ninja follows edits to code. The public headers also decide what is exported."""

    def is_unnoticed(name: str) -> bool:
        is_edit = name in earlier.files and name in now and not name.startswith("include/")
        kinds = (*_UNCOMPILED, *(CODE_SUFFIXES if is_edit else ()))
        return name.endswith(kinds) and posixpath.basename(name) not in earlier.read

    changed = (name for name, _ in earlier.files.items() ^ now.items())
    return not earlier.has_written and all(map(is_unnoticed, changed))


def _may_shadow(job: Job, added: set[str]) -> bool:
    """Ninja knows the headers that a compile found, and not those that it looked for."""
    names = {posixpath.basename(name) for name in added if not name.endswith(_UNCOMPILED)}
    if not names or not (job.workspace.build / "build.ninja").is_file():
        return False
    tested = re.findall(r'__has_include\w*\s*\(\s*[<"]([^>"]+)', job.tree.code)
    sought = (*answers.dependencies(job.workspace, job.tools), *tested)
    return not names.isdisjoint(map(posixpath.basename, sought))

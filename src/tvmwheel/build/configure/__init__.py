"""Has CMake configure the tree, with our hooks, and reads its answers."""

import msgspec

from tvmwheel.build import failures
from tvmwheel.build.configure import answers, exports, options, project, scikit_build
from tvmwheel.build.configure.answers import Answers
from tvmwheel.build.job import Job
from tvmwheel.system import files, process
from tvmwheel.system.errors import InputError

TRACE = "trace.json"


def configure(job: Job) -> Answers:
    """An interrupted build has them already, and keeps its objects by not configuring afresh."""
    workspace = job.workspace
    if workspace.answers.is_file():
        return msgspec.json.decode(workspace.answers.read_bytes(), type=Answers)
    project.write(job)
    log = workspace.log("configure")
    result = scikit_build.run(job, log, _settings(job))
    if not result.ok:
        raise failures.explain(result, workspace, job.with_written_files().tree, log)
    found = answers.read(workspace, job.profile, job.tree)
    options.require_followed(job.profile, found)
    job = job.with_written_files()
    _require_released_ffi(job)
    exports.prepare(job, found)
    files.write(workspace.answers, msgspec.json.encode(found))
    return found


def again(job: Job) -> None:
    """After CMake has been given further settings."""
    workspace = job.workspace
    env, log = job.tools.environment(workspace.temporary), workspace.log("configure-again")
    result = process.run([job.tools.prefix / "bin/cmake", workspace.build], env=env, log=log)
    if not result.ok:
        raise failures.explain(result, workspace, job.tree, log)


def _settings(job: Job) -> dict[str, str | list[str]]:
    """The tree's own, then ours. scikit-build-core cannot stop early, so it builds nothing."""
    own = job.tree.metadata.scikit_build.cmake
    words = zip(["", *own.args], own.args, strict=False)
    definitions = [word for before, word in words if word.startswith("-D") or before == "-D"]
    tracing = ["--trace-expand", "--trace-format=json-v1", f"--trace-redirect={TRACE}"]
    return {
        "cmake.source-dir": "tvm",
        "cmake.build-type": own.build_type,
        "cmake.args": [*definitions, "-Ccache.cmake", *tracing],
        "build-dir": "build",
        "build.targets": "tvmwheel_nothing",
        "install.components": "tvmwheel_nothing",
    }


def _require_released_ffi(job: Job) -> None:
    ffi = job.tree.packing.ffi
    used = tuple(f"{ffi}/{folder}/" for folder in ("include", "python", "src"))
    if changed := next((name for name in job.written if name.startswith(used)), None):
        raise InputError(
            f"the source's CMake files change {changed}, which is not compiled: "
            "the wheel uses a release of apache-tvm-ffi.",
            "Remove that step, and choose a release with `tvm_ffi`.",
        )

"""Has Ninja build the configured tree."""

from tvmwheel.build import failures
from tvmwheel.build.compile import outsiders, trial
from tvmwheel.build.compile.engines import Engines
from tvmwheel.build.compile.method import Plain, Plan
from tvmwheel.build.compile.progress import Progress
from tvmwheel.build.compile.watcher import Watcher
from tvmwheel.build.configure.answers import Answers
from tvmwheel.build.job import Job
from tvmwheel.system import process
from tvmwheel.system.context import Context


def compile_tree(method: Plain, answers: Answers, engines: Engines) -> Plan:
    context, job = method.context, method.job
    with context.console.step("compile"):
        trial.require_fitting_sdks(context, job, answers, engines)
        plan = method.plan(answers, engines)
        compile_targets(context, job, answers, plan, engines)
    return plan


def compile_targets(
    context: Context, job: Job, answers: Answers, plan: Plan, engines: Engines
) -> None:
    workspace, ninja = job.workspace, job.tools.prefix / "bin/ninja"
    log, env = workspace.log("compile"), engines.environment(context, job)
    # The tree may run a program that it has built, and that has the wheel's search path.
    shared = (each for each in answers.targets.values() if each.kind == "SHARED_LIBRARY")
    built = (each.artifact for each in shared if each.name in answers.built)
    folders = {workspace.root / "ffi/lib", *((workspace.build / each).parent for each in built)}
    env["LD_LIBRARY_PATH"] = ":".join(sorted(map(str, folders)))
    progress = Progress(workspace, job.tree, plan.units, engines.jobs)
    with context.console.progress("compile") as advance:
        watcher = Watcher(job, progress, log, advance)
        command: process.Command = [ninja, f"-j{engines.jobs}", *answers.built]
        result = process.run(command, env=env, cwd=workspace.build, log=log, on_line=watcher.read)
        watcher.finish()
    workspace.unfinished.unlink(missing_ok=True)
    if not result.ok:
        raise failures.explain(result, workspace, job.tree, log)
    failures.check_static_libstdcxx(workspace)
    outsiders.refuse(workspace, job.tools)
    engines.report(context, workspace)

import argparse
import dataclasses

from tvmwheel import commands, develop
from tvmwheel.build import preflight
from tvmwheel.build.compile.engines import Engines
from tvmwheel.build.inputs.settling import Settling
from tvmwheel.config import platforms, request
from tvmwheel.develop.environment import Environment
from tvmwheel.system import host
from tvmwheel.system.context import Context
from tvmwheel.system.errors import InputError, raise_together
from tvmwheel.verify.options import Options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands.add_profile(parser)
    parser.add_argument("--source", metavar="FOLDER", help="default: the profile's")
    parser.add_argument("--release", action="store_true", help="optimise, as for a wheel")
    commands.add_jobs(parser)
    commands.add_locked(parser)
    commands.add_offline(parser)


def run(arguments: argparse.Namespace) -> int:
    platforms.require_builder()
    wanted = request.load(arguments.profile)
    settling = Settling(wanted, commands.source_of(arguments), arguments.locked)
    if wanted.profile.cross:
        raise InputError(
            f"the profile {wanted.profile.name} is for {wanted.platform.title}.",
            "Give one for this machine.",
        )
    if settling.spec.kind != "folder":
        raise InputError("only a folder can be edited in place.", "Give --source FOLDER.")
    raise_together(preflight.of_request(wanted.profile, Options()))
    environment, context = Environment.active(), Context.default(offline=arguments.offline)
    with context.console.step("source and lock"):
        inputs = develop.with_steady_version(context, settling).settle(context)
    inputs.save_and_tell(context)
    engines = Engines(arguments.jobs or host.default_jobs(gib_per_job=wanted.profile.gib_per_job))
    done = develop.install(context, inputs, environment, engines, release=arguments.release)
    if arguments.json:
        fields = dataclasses.asdict(done).items()
        shown = {name: value if name == "copied" else str(value) for name, value in fields}
        commands.print_json(**shown, steps=context.console.timings)
        return 0
    print(f"{done.distribution} {done.version}, editable and not verified")
    print(f"  python    {done.python}\n  source    {done.source}")
    print(f"  clangd    {done.compile_commands}")
    for name in done.copied:
        print(
            f"  copied    {name}: a patch or the build changes it, so run this again after an edit"
        )
    return 0

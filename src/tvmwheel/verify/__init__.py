"""Proves a TVM wheel, whoever built it. From the second tier on, this runs the wheel's code."""

from collections.abc import Iterator
from pathlib import Path

from tvmwheel.config import platforms
from tvmwheel.config.report import Check, Report
from tvmwheel.formats import wheelfile
from tvmwheel.probe.client import Facts
from tvmwheel.system import files, process
from tvmwheel.system.context import Context
from tvmwheel.system.errors import raise_together
from tvmwheel.verify import (
    behaviour,
    bundle,
    compatibility,
    extras,
    imports,
    pythons,
    registry,
    static,
)
from tvmwheel.verify.check_names import unknown_failures
from tvmwheel.verify.environment import Environment
from tvmwheel.verify.options import Options
from tvmwheel.verify.outcomes import accept, judge
from tvmwheel.verify.subject import Subject, open_wheel


def verify(context: Context, path: Path, options: Options) -> Report:
    wheel = wheelfile.read(path)
    platforms.require_host()
    with context.cache.scratch() as scratch:
        subject = open_wheel(wheel, options.profile, scratch / "unpacked")
        raise_together(unknown_failures(subject.profile) if options.profile else ())
        if options.export_bundle:
            bundle.require_suitable(subject, options.export_bundle)
        found = _checks(context, subject, options, scratch)
        checks = tuple(accept(check, subject.profile.known_failures) for check in found)
    return Report(
        wheel=path.name,
        sha256=files.sha256_file(path),
        profile=subject.profile.name if subject.has_profile else None,
        features=subject.profile.features,
        ok=all(check.status != "failed" for check in checks),
        checks=checks,
        emulated=f"{subject.emulated.title}, under qemu" if subject.emulated else "",
    )


def _checks(context: Context, subject: Subject, options: Options, scratch: Path) -> Iterator[Check]:
    environment = Environment(context, scratch / "environment", options.variables)
    problem = environment.create(pythons.of_subject(context, subject), subject.wheel)
    every_module = imports.modules_of(subject)
    facts, static_checks = process.both(
        lambda: (
            Facts(import_error="the wheel is not installed") if problem else environment.facts()
        ),
        lambda: static.run(subject, None if problem else environment.site_packages),
    )

    def as_installed(clean: Environment) -> tuple[Facts, list[imports.Outcome]]:
        if not facts.imported:
            return facts, []
        return clean.facts(TVM_USE_RUNTIME_LIB="1"), imports.attempt(clean, every_module)

    def at_work() -> list[Check]:
        return behaviour.run(subject, environment, facts, options)

    # A GPU in exclusive mode takes one process at a time, and a module's import may open it.
    if subject.profile.behaviour_checks and facts.imported and not facts.gpus:
        clean = environment.copied(scratch / "clean")
        found, worked = process.both(lambda: as_installed(clean), at_work)
    else:
        found, worked = as_installed(environment), at_work()
    runtime_facts, outcomes = found
    yield from static_checks
    yield judge("registry", "install", [problem] if problem else [])
    yield from registry.run(subject, facts, runtime_facts)
    yield from subject.unknown_features
    yield imports.check(subject, outcomes, facts)
    yield from worked

    waiting = [module for module, its in zip(every_module, outcomes, strict=False) if its.lacks]
    for extra in subject.wheel.extras if options.thorough else ():
        yield extras.check(context, subject, extra, waiting, options, scratch / "extra")
    for version in dict.fromkeys(options.pythons):
        yield compatibility.on_python(context, subject, version, scratch / version)
    for number, requirement in enumerate(options.beside):
        yield from compatibility.beside(context, subject, requirement, scratch / f"beside{number}")
    if options.export_bundle:
        yield bundle.export(context, subject, options, options.export_bundle, scratch / "bundle")

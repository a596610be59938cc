"""Tiers 3 and 4: the generation's and the features' programs, each in a process of its own."""

import os
import shutil
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import msgspec

from tvmwheel.config import platforms
from tvmwheel.config.features import table
from tvmwheel.config.generations import Generation
from tvmwheel.config.profile import Profile
from tvmwheel.config.programs import Program
from tvmwheel.config.report import Check
from tvmwheel.probe.client import Facts
from tvmwheel.system import files, host, process
from tvmwheel.system.errors import InputError
from tvmwheel.verify import assembly, forked, host_tools, registry
from tvmwheel.verify.environment import Environment, problems_of
from tvmwheel.verify.gpus import Gpus
from tvmwheel.verify.options import Options
from tvmwheel.verify.outcomes import judge, required, skip
from tvmwheel.verify.subject import Subject

_DEFAULT_ARCHITECTURE = "80"
_MOST_PROCESSES = 4
_WITH_KERNELS = ("cuda", "decoder")


def all_programs(generation: Generation, profile: Profile, files: Container[str]) -> list[Program]:
    """`files` are the wheel's."""
    programs = [*generation.programs, *(p for feature in profile.enabled for p in feature.programs)]
    return [program for program in programs if not program.only_with or program.only_with in files]


def programs_for(
    generation: Generation, profile: Profile, files: Container[str], *, thorough: bool
) -> list[Program]:
    wanted = ("always", "thorough") if thorough else ("always",)
    programs = [each for each in all_programs(generation, profile, files) if each.when in wanted]
    return sorted(programs, key=lambda program: program.tier)


def required_by_gpu_flag(profile: Profile) -> list[Program]:
    """The first GPU check of each feature that has one."""
    by_feature = ([p for p in feature.programs if p.tier == "gpu"] for feature in profile.enabled)
    return [programs[0] for programs in by_feature if programs]


def run(subject: Subject, environment: Environment, facts: Facts, options: Options) -> list[Check]:
    programs = programs_for(
        subject.generation, subject.profile, subject.wheel.members, thorough=options.thorough
    )
    checks = Bench(subject, environment, facts, options).run(programs)
    if not options.require_gpu:
        return checks
    if not (wanted := required_by_gpu_flag(subject.profile)):
        return [*checks, required("cuda-kernel", "the wheel has no feature for a GPU")]
    absent = (each for each in wanted if each not in programs)
    return checks + [required(each.name, f"the wheel has no {each.only_with}") for each in absent]


def claim_for_modules(folder: Path) -> None:
    """Nothing in a compiled module shows who exported it, so the folder gets a mark."""
    mark = folder / ".tvmwheel-modules"
    if any(folder.glob("*.so")) and not mark.is_file():
        raise InputError(
            f"{folder} has libraries of its own.", "Give --export-modules a new folder."
        )
    files.write(mark, "")


def workers() -> int:
    return min(host.cores(), _MOST_PROCESSES)


@dataclass
class Bench:
    subject: Subject
    environment: Environment
    facts: Facts
    options: Options
    installs: bool = True
    """False to leave the environment's packages as they are."""
    _cuda_variables: dict[str, str] = field(default_factory=dict)
    _stand_ins: dict[Program, dict[str, str]] = field(default_factory=dict)
    _forked: list[tuple[forked.Call, process.Result]] = field(default_factory=list)

    @property
    def folder(self) -> Path:
        chosen = self.options.modules or self.options.export_modules
        return (chosen or self.environment.root / "modules").absolute()

    @property
    def compiles(self) -> bool:
        return "target.build.llvm" in self.facts.names

    @cached_property
    def _gpus(self) -> Gpus:
        return Gpus(self.environment, self.facts)

    def run(self, programs: list[Program]) -> list[Check]:
        stopped = {program: self._without_running(program) for program in programs}
        wanted = [program for program in programs if not stopped[program]]
        if wanted:
            host_tools.install(self.environment)
        unmet = self.prepare(wanted)

        def attempt(program: Program) -> Check:
            return stopped[program] or self._attempt(program, unmet[program])

        # A GPU in exclusive mode takes one process at a time.
        on_cpu = [program for program in programs if program.tier != "gpu"]
        checks = process.parallel(attempt, on_cpu, workers())
        return checks + [attempt(program) for program in programs if program.tier == "gpu"]

    def _variables(self, program: Program) -> dict[str, str]:
        variables = self._cuda_variables | self._stand_ins[program]
        if "tar" in program.needs:
            variables["PATH"] = self.environment.variables["PATH"] + os.pathsep + os.defpath
        return variables

    def _problems(self, call: Sequence[str], variables: dict[str, str]) -> list[str]:
        for each, result in self._forked:
            if (each.call, each.variables) == (tuple(call), variables):
                return problems_of(result)
        return self.environment.call(*call, **variables)

    def _attempt(self, program: Program, unmet: list[str]) -> Check:
        variables, remarks = self._variables(program), []
        if program.tier == "gpu":
            gpu = self._gpus.of(program.device)
            variables |= gpu.variables
            remarks.append(f"on {gpu.name}")
        if program.module and not (self.compiles or self.options.modules):
            remarks.append("with no compiler")
        problems = unmet or self._problems(self.call(program), variables)
        check = judge(program.tier, program.name, problems)
        return msgspec.structs.replace(check, detail=", ".join(remarks))

    def _without_running(self, program: Program) -> Check | None:
        """The outcome of a program that cannot run here."""
        reason = self._reason_to_skip_all(program)
        fault = "" if reason or program.tier != "gpu" else self._gpus.of(program.device).fault
        if not (reason := reason or fault or self._reason_to_skip(program)):
            return None
        if self.options.require_gpu and program in required_by_gpu_flag(self.subject.profile):
            return required(program.name, reason)
        if fault:
            return judge("gpu", program.name, [f"{fault}\n--no-gpu leaves the GPU alone."])
        return skip(program.tier, program.name, reason)

    def call(self, program: Program) -> list[str]:
        if not program.module:
            return list(program.call)
        if not self._has_module(program.module):
            return list(program.direct)
        return [program.call[0], str(self.folder / f"{program.module}.so"), *program.call[1:]]

    def _has_module(self, name: str) -> bool:
        if self.options.modules:
            return (self.options.modules / f"{name}.so").is_file()
        return self.compiles or name in assembly.names(self.subject)

    def _reason_to_skip_all(self, program: Program) -> str:
        """What holds whatever devices the host has."""
        if not self.subject.profile.behaviour_checks:
            return "the profile turns behaviour_checks off"
        if not self.facts.imported:
            return "TVM does not import"
        for name, feature in table().features.items():
            if program in feature.programs and registry.missing(
                self.subject.certain(feature, compiler=False), self.facts
            ):
                return f"{name} is not registered"
        return "--no-gpu was given" if program.tier == "gpu" and self.options.no_gpu else ""

    def _unsuitable_gpu(self, program: Program) -> str:
        profile = self.subject.profile
        if absent := self._gpus.of(program.device).absent:
            return absent
        for feature in profile.enabled:
            if profile.cuda and feature.device_code and program in feature.programs:
                code = profile.cuda.code(linked=feature.links_device_code)
                if self.facts.gpus and not code.runs_on(gpu := self.facts.gpus[0]):
                    return f"the GPU is sm_{gpu}, and the wheel's kernels are for {code}"
        return ""

    def _reason_to_skip(self, program: Program) -> str:
        facts, options = self.facts, self.options
        if program.tier == "gpu" and (reason := self._unsuitable_gpu(program)):
            return reason
        if any(library.soname == program.without for library in facts.vendor_libraries):
            return f"this host has {program.without}"
        platform = self.subject.emulated or platforms.require_host()
        if lacking := next((need for need in program.needs if need in platform.lacks), ""):
            return f"the locked tools for {platform.title} have no {lacking}"
        if "loopback" in program.needs and not host.has_loopback():
            return "loopback is down, as in a new network namespace"
        if "tar" in program.needs and not shutil.which("tar", path=os.defpath):
            return "this host has no tar"
        if "compiler" in program.needs and (options.modules or not self.compiles):
            return "--modules was given" if self.compiles else "the wheel cannot compile"
        if not self.call(program):
            if options.modules:
                return f"--modules has no {program.module}.so"
            return "the wheel cannot compile; give --modules"
        if soname := self._lacking_library(program):
            return f"this host has no {soname}"
        if "nvcc" in program.needs and not (options.modules or options.nvcc):
            return "it is compiled with nvcc; name one with --nvcc"
        if self._compiles_cuda(program) and not (facts.tvm_has_nvrtc or options.nvcc):
            return "this TVM compiles CUDA only with nvcc; name one with --nvcc"
        return ""

    def _lacking_library(self, program: Program) -> str:
        profile = self.subject.profile
        library = profile.libraries().get(program.library)
        if not library or library.extra in self.subject.wheel.extras:
            return ""
        soname, opening = (
            profile.fill(library.soname),
            "import ctypes, sys; ctypes.CDLL(sys.argv[1])",
        )
        return "" if self.environment.run("-c", opening, soname).ok else soname

    def _compiles_cuda(self, program: Program) -> bool:
        exports_cuda = (
            program.module in _WITH_KERNELS and self.compiles and not self.options.modules
        )
        return exports_cuda or "cuda-compiler" in program.needs

    def prepare(self, programs: list[Program]) -> dict[Program, list[str]]:
        """Installs and exports what these need. Returns, for each, what went wrong."""
        found = next(map(str, self.facts.gpus), _DEFAULT_ARCHITECTURE)
        self._cuda_variables["TVMWHEEL_GPU_ARCHITECTURE"] = self.options.gpu_architecture or found
        unmet = {p: list(filter(None, self._install(p))) if self.installs else [] for p in programs}
        self._stand_ins = {p: host_tools.stand_ins(self.environment, p.needs) for p in programs}
        names = [] if self.options.modules else sorted({p.module for p in programs} - {""})
        names = list(filter(self._has_module, names))
        if names:
            self.folder.mkdir(parents=True, exist_ok=True)
        if self.compiles or self.options.modules:
            self._run_forked([p for p in programs if p.tier != "gpu" and not unmet[p]], names)
        exports = dict(zip(names, process.parallel(self._export, names, workers()), strict=True))
        return {p: unmet[p] or exports.get(p.module, []) for p in programs}

    def _install(self, program: Program) -> Iterable[str]:
        environment, wheel = self.environment, self.subject.wheel
        yield environment.add_declared(wheel, program.declared)
        yield environment.add(*program.tools)
        if "nvidia-wheels" in program.needs and "nvidia" in wheel.extras:
            yield environment.add_dependencies(wheel, ["nvidia"])
        library = self.subject.profile.libraries().get(program.library)
        if library and library.extra in wheel.extras:
            yield environment.add_dependencies(wheel, [library.extra])
        if not self._compiles_cuda(program):
            return
        if self.options.nvcc and not self.facts.tvm_has_nvrtc:
            self._cuda_variables |= host_tools.nvcc_variables(environment, self.options.nvcc)
        else:
            variables, problem = host_tools.install_nvrtc(environment, self.subject)
            self._cuda_variables |= variables
            yield problem

    def _run_forked(self, programs: list[Program], names: list[str]) -> None:
        """The longest start first: those that compile, then those with a Python of their own."""

        def of_program(program: Program, after: int | None = None) -> forked.Call:
            is_fresh = not self._is_forked(program)
            return forked.Call((*self.call(program),), self._variables(program), is_fresh, after)

        compiling = [each for each in programs if "compiler" in each.needs and not each.module]
        calls = [*map(of_program, compiling), *map(self._exporting, names)]
        numbers = {name: number for number, name in enumerate(names, len(compiling))}
        others = sorted((p for p in programs if p not in compiling), key=self._is_forked)
        calls += [of_program(each, numbers.get(each.module)) for each in others]
        self._forked = forked.run(self.environment, calls, workers(), self._cuda_variables)

    def _is_forked(self, program: Program) -> bool:
        return not self._stand_ins[program]

    def _exporting(self, name: str) -> forked.Call:
        variables = self._cuda_variables.copy()
        by_nvcc = any(p.module == name and "nvcc" in p.needs for p in self._stand_ins)
        if by_nvcc and self.options.nvcc:
            variables |= host_tools.nvcc_variables(self.environment, self.options.nvcc)
        return forked.Call(("exporting.export", name, str(self.folder)), variables, by_nvcc)

    def _export(self, name: str) -> list[str]:
        if self.compiles:
            exporting = self._exporting(name)
            return self._problems(exporting.call, exporting.variables)
        return assembly.assemble(name, self.folder, self.subject, self.environment)

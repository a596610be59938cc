"""A clean virtual environment with the wheel in it."""

import configparser
import os
import shutil
import sys
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tvmwheel.config import generations
from tvmwheel.config.features import table
from tvmwheel.config.platforms import Platform
from tvmwheel.formats.wheelfile import Wheel
from tvmwheel.net import uv
from tvmwheel.probe import client
from tvmwheel.probe.scripts.calling import FINISHED
from tvmwheel.system import files, process
from tvmwheel.system.context import Context
from tvmwheel.system.errors import StepError
from tvmwheel.system.resources import PROBES
from tvmwheel.verify import emulation

_PROGRAM_SECONDS = 600
_EMULATION_SLOWDOWN = 10
_INHERITED = (
    *("CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"),
    *("OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "VK_DRIVER_FILES", "VK_ICD_FILENAMES"),
)
_NETWORK_TROUBLE = (
    "Failed to fetch",
    "Failed to download",
    "network was disabled",
    "No space left",
)


@dataclass
class Environment:
    context: Context
    root: Path
    variables: dict[str, str] = field(default_factory=dict)
    emulated: Platform | None = None
    _added: set[tuple[str, ...]] = field(default_factory=set)
    _bounds: list[str] = field(default_factory=list)

    @property
    def python(self) -> Path:
        return self.root / "bin/python"

    @property
    def seconds(self) -> int:
        """How long one program may take."""
        return _PROGRAM_SECONDS * (_EMULATION_SLOWDOWN if self.emulated else 1)

    @property
    def site_packages(self) -> Path:
        return next(self.root.glob("lib/python*/site-packages"))

    def create(self, python: Path, wheel: Wheel, extras: Iterable[str] = ()) -> str:
        """Returns why the wheel cannot be installed, or nothing."""
        self.emulated = emulation.needed_for(wheel)
        self.variables = gpu_variables() | self.variables
        self.variables |= generations.of_wheel(wheel.members).variables
        self.variables |= _own_folders(self.root) | {"LC_ALL": "C.UTF-8"}
        made = uv.run(self.context, "venv", "--python", python, self.root)
        if not made.ok:
            raise StepError(f"could not make a virtual environment:\n{made.tail()}")
        # By a bare name: uv takes a path as a URL or a requirement, where # % [ and ; are special.
        files.link(self.root / wheel.path.name, wheel.path)
        # Uncached, or every wheel ever verified would stay in uv's cache.
        problem = self.add("--no-deps", "--no-cache", f"./{wheel.path.name}")
        # The installer heeds only what it is told, and would upgrade past the wheel's bounds.
        self._bounds = list(map(_without_marker, self._applying(wheel, "")))
        return problem or self.add_dependencies(wheel, extras)

    def copied(self, root: Path) -> "Environment":
        """For checks that must not see what others install meanwhile."""
        shutil.copytree(self.root, root, symlinks=True, copy_function=files.share)
        variables = self.variables | _own_folders(root)
        return Environment(self.context, root, variables, self.emulated)

    def _applying(self, wheel: Wheel, extra: str) -> list[Requirement]:
        """Its requirements for this environment's Python and processor, which are not ours."""
        settings = configparser.ConfigParser(interpolation=None)
        settings.read_string("[venv]\n" + (self.root / "pyvenv.cfg").read_text("utf-8"))
        version = settings["venv"]["version_info"]
        facts = {
            "extra": extra,
            "python_version": ".".join(version.split(".")[:2]),
            **dict.fromkeys(("python_full_version", "implementation_version"), version),
            **({"platform_machine": self.emulated.machine} if self.emulated else {}),
        }
        return [
            each for each in wheel.requirements if not each.marker or each.marker.evaluate(facts)
        ]

    def add_dependencies(self, wheel: Wheel, extras: Iterable[str]) -> str:
        chosen, wanted = ["", *extras], []
        for extra in chosen:
            for requirement in self._applying(wheel, extra):
                if canonicalize_name(requirement.name) == canonicalize_name(wheel.metadata["Name"]):
                    chosen += requirement.extras.difference(chosen)  # one extra includes another
                else:
                    wanted.append(_without_marker(requirement))
        return self.add(*dict.fromkeys(wanted))

    def add_declared(self, wheel: Wheel, packages: Container[str]) -> str:
        """Those that any extra names. A need that the wheel does not declare must show."""
        wanted = {
            _without_marker(requirement)
            for extra in (wheel.extras if packages else ())
            for requirement in self._applying(wheel, extra)
            if requirement.marker and canonicalize_name(requirement.name) in packages
        }
        return self.add(*sorted(wanted))

    def add(self, *arguments: str) -> str:
        if not arguments or arguments in self._added:
            return ""
        command = ("pip", "install", "--python", str(self.python), *arguments, *self._bounds)
        result = uv.run(self.context, *command, cwd=self.root)
        if not result.ok and any(words in result.output for words in _NETWORK_TROUBLE):
            raise StepError(f"could not install the wheel's dependencies:\n{result.tail()}")
        if result.ok:
            self._added.add(arguments)
        if result.ok and self.emulated:
            self._compile_bytecode()
        return "" if result.ok else result.tail()

    def _compile_bytecode(self) -> None:
        """It is the same on every processor, and an emulated Python makes it ten times slower."""
        if self.site_packages.parent.name == "python{}.{}".format(*sys.version_info):
            compiling = ("-m", "compileall", "-qq", "-j0", "-x", "/tests/")
            process.run([sys.executable, "-I", *compiling, self.site_packages], env={})

    def facts(self, **variables: str) -> client.Facts:
        sonames = [library.soname for library in table().libraries if library.advice]
        env, timeout = self.variables | variables, self.seconds / 5
        return client.gather(self.python, env, self.root, timeout=timeout, sonames=sonames)

    def run(self, *arguments: str | Path, **variables: str) -> process.Result:
        return process.run(
            [self.python, *arguments],
            env=self.variables | variables,
            cwd=self.root,
            timeout=self.seconds,
        )

    def call(self, function: str, *arguments: str | Path, **variables: str) -> list[str]:
        """Calls SCRIPT.FUNCTION of probe/scripts/, and returns what went wrong."""
        return problems_of(self.run(PROBES / "calling.py", function, *arguments, **variables))


def problems_of(call: process.Result) -> list[str]:
    if call.ok and FINISHED in call.output:
        return []
    ending = "exited before its end" if call.ok else call.ending
    return [f"the program {ending}:\n{call.tail(12)}"]


def _own_folders(root: Path) -> dict[str, str]:
    return {"PATH": str(root / "bin"), "HOME": str(root), "TMPDIR": str(root)}


def _without_marker(requirement: Requirement) -> str:
    plain = Requirement(str(requirement))
    plain.marker = None
    return str(plain)


def gpu_variables() -> dict[str, str]:
    """All that is inherited: which GPUs and drivers to use, and where containers put NVIDIA's."""
    variables = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    folders = filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":"))
    if with_driver := [folder for folder in folders if Path(folder, "libcuda.so.1").exists()]:
        variables["LD_LIBRARY_PATH"] = ":".join(with_driver)
    return variables

"""The user's Python environment, which takes the editable install."""

import json
import os
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path
from typing import Self

import installer
from installer.destinations import SchemeDictionaryDestination
from installer.sources import WheelFile
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from tvmwheel.build.inputs.tree import Tree
from tvmwheel.develop import refresh
from tvmwheel.develop.editable import FINDER
from tvmwheel.net import uv
from tvmwheel.system import process
from tvmwheel.system.context import Context
from tvmwheel.system.errors import InputError, StepError
from tvmwheel.verify import pythons

_DESCRIBE = (
    "import json, sys, sysconfig; "
    "print(json.dumps(['%d.%d' % sys.version_info[:2], sysconfig.get_paths()]))"
)


@dataclass(frozen=True)
class Environment:
    python: Path
    version: str
    paths: dict[str, str]

    @classmethod
    def active(cls) -> Self:
        prefix = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
        if not prefix or not (python := Path(prefix, "bin/python").absolute()).is_file():
            raise InputError(
                f"{prefix} has no bin/python." if prefix else "no Python environment is active.",
                "Activate a virtual or conda environment, or name its folder in VIRTUAL_ENV.",
            )
        result = process.run([python, "-I", "-c", _DESCRIBE], env={})
        result.require_ok(f"asking {python} for its folders")
        return cls(python, *json.loads(result.output.splitlines()[-1]))

    @property
    def site(self) -> Path:
        return Path(self.paths["platlib"])

    def require_suitable(self, name: str, tree: Tree) -> None:
        if not pythons.suits(self.version, SpecifierSet(tree.python_range)):
            raise InputError(
                f"the source needs Python {tree.python_range}, and this is {self.version}.",
                "Activate another environment.",
            )
        site = self.site
        owners = {
            canonicalize_name(each.name)
            for each in distributions(path=[str(site)])
            if "\ntvm/__init__.py," in f"\n{each.read_text('RECORD')}"
        }
        if others := " ".join(sorted(owners - {canonicalize_name(name)})):
            raise InputError(
                f"this environment has another TVM, {others}.", f"Run `pip uninstall {others}`."
            )
        was_interrupted = (site / f"{FINDER}.json").exists()
        if (site / "tvm/__init__.py").exists() and not (owners or was_interrupted):
            raise InputError(f"{site / 'tvm'} belongs to no installed package.", "Move it away.")

    def add(self, context: Context, requirements: list[str]) -> None:
        if requirements:
            self._uv(context, "install", "--link-mode=copy", *requirements)

    def replace(
        self, context: Context, name: str, archive: Path, source: Path, outline: str
    ) -> None:
        self._uv(context, "uninstall", name)
        scheme = self.paths | {"headers": f"{self.paths['data']}/include/{name}"}
        place = SchemeDictionaryDestination(
            scheme, str(self.python), "posix", overwrite_existing=True
        )
        origin = json.dumps({"url": source.as_uri(), "dir_info": {"editable": True}})
        metadata = {"INSTALLER": b"tvmwheel\n", "direct_url.json": origin.encode()}
        metadata[refresh.MARK] = outline.encode()
        with WheelFile.open(archive) as wheel:
            installer.install(wheel, place, metadata)

    def _uv(self, context: Context, action: str, *arguments: str) -> None:
        result = uv.run(context, "pip", action, "--python", self.python, *arguments)
        if not result.ok:
            raise StepError(f"could not {action} packages for {self.python}:\n{result.tail()}")

"""Stages the wheel's metadata: the manifest, the SBOM, the licences and the project table."""

import fnmatch
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomli_w

from tvmwheel.build.inputs import shipping
from tvmwheel.build.inputs.tree import STABLE_ABI, Tree
from tvmwheel.build.pack import licensing, requirements, sbom
from tvmwheel.build.pack.vendored import Part
from tvmwheel.build.workspace import Tools, Workspace
from tvmwheel.config import documents, manifest
from tvmwheel.config.features import table
from tvmwheel.config.manifest import Manifest
from tvmwheel.config.profile import LLVM, ResolvedProfile
from tvmwheel.net.conda import LICENSES
from tvmwheel.system import files
from tvmwheel.system.errors import StepError

_PROJECT_FILE, _LICENSE_FOLDER = "pyproject.toml", "licenses"


def write_manifest(
    workspace: Workspace, record: Manifest, tree: Tree, compiled: Sequence[Part]
) -> None:
    version = record.profile.version or tree.version()
    metadata = workspace.staged / "metadata"
    files.write(metadata / manifest.FILE_NAME, documents.encode(record))
    files.write(
        metadata / "sboms/tvmwheel.cdx.json",
        documents.encode(sbom.describe(record, version, tree, compiled)),
    )


def write_project(
    workspace: Workspace, record: Manifest, tree: Tree, tools: Tools, compiled: Sequence[Part]
) -> None:
    version = record.profile.version or tree.version()
    licenses = files.fresh_folder(workspace.root / _LICENSE_FOLDER)
    own = [*shipping.own_licenses(tree), *shipping.for_wheel(tree.below("licenses"))]
    for name in (*own, *(name for each in compiled for name in each.licenses)):
        files.write(licenses / "tvm" / name.removeprefix("licenses/"), tree.read(name))
    for part in (each for feature in record.profile.enabled for each in feature.licensed):
        for name in fnmatch.filter(tree.hashes, f"{part}/LICENSE*"):
            files.write(licenses / "tvm" / name, tree.read(name))
    platform = tools.platform
    elsewhere = {platform.fill(name): path for name, path in table().base.license_folders.items()}
    for package in record.profile.static_packages(platform):
        texts = elsewhere.get(package, f"{LICENSES}/{package}")
        prefix = tools.llvm if package == LLVM else tools.prefix
        if not (prefix / texts).is_dir() and package not in record.profile.package_names:
            raise StepError(f"{package} is linked into the wheel, and has no licence text.")
        files.copy_folder(prefix / texts, licenses / package)
    for sdk in (each for each in tools.sdks.values() if each.shipped):
        for name in sdk.license_files:
            files.write(licenses / f"sdk-{sdk.name}" / name, (sdk.top / name).read_bytes())
    for wanted, folder in tools.supplying.items():
        for path in filter(Path.is_file, sorted(folder.rglob("[Ll][Ii][Cc][Ee][Nn]*"))):
            project = record.lock.toolchain.supplying[wanted].project
            files.write(licenses / project / path.name, path.read_bytes())
    files.write(
        workspace.root / _PROJECT_FILE,
        tomli_w.dumps(_pyproject(record, version, tree, compiled)),
    )


def project_files(workspace: Workspace) -> list[Path]:
    """All that `write_project` wrote."""
    licenses = workspace.root / _LICENSE_FOLDER
    texts = sorted(licenses / name for name, _ in files.walk(licenses))
    return [workspace.root / _PROJECT_FILE, *texts]


def _commands(profile: ResolvedProfile, tree: Tree) -> dict[str, str]:
    with_compiler = {
        name: entry
        for name, entry in tree.packing.commands.items()
        if f"python/{entry.partition(':')[0].replace('.', '/')}.py" in tree.hashes
    }
    every = {"tvm-config": "tvm._tvmwheel.config:main", **with_compiler, **tree.project.scripts}
    return {
        name: every[name] for name in every if not (profile.runtime_only and name in with_compiler)
    }


def _pyproject(
    record: Manifest, version: str, tree: Tree, compiled: Sequence[Part]
) -> dict[str, Any]:
    profile, lock = record.profile, record.lock
    features = ", ".join(profile.features) or "no optional features"
    summary = f"TVM with {features}, built from {lock.source.description}"
    api = "cp{}{}".format(*STABLE_ABI) if tree.extensions else "py3"
    own = tree.metadata.scikit_build
    return {
        "project": {
            "name": profile.distribution,
            "version": version,
            "description": summary[:500],
            "readme": {
                "content-type": "text/plain",
                "text": f"{summary}.\n\n{profile.description}\n\nBuilt by tvmwheel. "
                f"{manifest.FILE_NAME}, beside this file, names every input by its hash.\n",
            },
            "requires-python": tree.python_range,
            "license": licensing.expression(record, tree, compiled),
            "license-files": [f"{_LICENSE_FOLDER}/**/*"],
            "dependencies": requirements.needed(tree, lock.tvm_ffi),
            "optional-dependencies": requirements.extras(tree, profile),
            "scripts": _commands(profile, tree),
            "gui-scripts": tree.project.gui_scripts,
            "entry-points": tree.project.entry_points,
        },
        "tool": {
            "scikit-build": {
                "cmake": {"define": own.cmake.define},
                "ninja": {"make-fallback": False},
                "install": {"strip": False},
                "search": {"site-packages": False},
                "wheel": {
                    "py-api": api,
                    "packages": [],
                    "exclude": own.wheel.exclude,
                    "reproducible": True,
                },
            }
        },
    }

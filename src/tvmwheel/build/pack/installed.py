"""Runs the tree's own install() rules, and stages what they give."""

import filecmp
import fnmatch
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from tvmwheel.build import failures
from tvmwheel.build.configure.answers import Answers, Target
from tvmwheel.build.inputs import shipping
from tvmwheel.build.job import Job
from tvmwheel.build.pack import binaries, contents
from tvmwheel.system import files, process
from tvmwheel.system.errors import InputError

FOLDER = "installed"
_PREFIX = "/prefix"
_PARTS = ("platlib", "scripts", "data", "headers", "metadata")


def stage(job: Job, answers: Answers) -> dict[str, str]:
    """Returns what the tree's own wheel would have and this one lacks, with the reason."""
    packing, staged, left_out = job.tree.packing, job.workspace.staged, {}
    targets = {Path(each.artifact).name: each for each in answers.targets.values() if each.artifact}
    for path, place in _install(job, answers):
        name, target = place.partition("/")[2], targets.get(path.name)
        pattern = next((each for each in packing.left_out if fnmatch.fnmatch(name, each)), "")
        if (target and target.name in answers.libraries) or _keeps(job, staged / place, path):
            continue
        if pattern:
            left_out[pattern] = packing.left_out[pattern]
        elif target and (reason := _reason_against(target, answers)):
            left_out[path.name] = reason
        elif not shipping.for_wheel([name]):
            left_out[name] = "it is hidden"
        else:
            contents.refuse_lfs_pointer(path, name)
            is_in_lib = target and os.path.dirname(name) in ("tvm/lib", "tvm/lib64")
            folder = binaries.library_folder(job) if is_in_lib else (staged / place).parent
            folder.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, folder)
    if (ffi := job.lock.tvm_ffi) and job.tools.ffi:
        reason = _ffi_reason(job, job.tools.ffi, f"{ffi.project} {ffi.version}")
        left_out[f"the code of {packing.ffi}"] = reason
    if tops := [name for name in packing.never_copied if job.tree.below(name)]:
        left_out[", ".join(tops)] = "these folders are only for building TVM"
    packed = (name for folder in job.tree.packages.values() for name in job.tree.below(folder))
    return left_out | dict.fromkeys(filter(shipping.is_hidden, packed), "it is hidden")


def _keeps(job: Job, staged: Path, installed: Path) -> bool:
    """scikit-build-core prefers an installed file to the package's. A setup.py installs none."""
    is_replaced = job.tree.packing.metadata == "pyproject.toml"
    return staged.is_file() and (not is_replaced or filecmp.cmp(staged, installed, shallow=False))


def _ffi_reason(job: Job, release: Path, requirement: str) -> str:
    top, reason = f"{job.tree.packing.ffi}/", f"the wheel requires {requirement}"
    own = {name: release / name.removeprefix(top) for name in job.tree.below(f"{top}src")}
    differing = [
        name
        for name, path in own.items()
        if not path.is_file() or files.sha256_file(path) != job.tree.hashes[name]
    ]
    return f"{reason}, which differs in {', '.join(differing)}" if differing else reason


def _reason_against(target: Target, answers: Answers) -> str:
    if not target.is_linked:
        return "it is a static library"
    return "" if target.name in answers.built else "this profile does not build it"


def _install(job: Job, answers: Answers) -> Iterator[tuple[Path, str]]:
    """Each installed file, with its path among the staged ones."""
    workspace = job.workspace
    root, log = files.fresh_folder(workspace.root / FOLDER), workspace.log("install")
    for target in answers.targets.values():  # CMake would stop at the first that was not built
        if target.is_installed and target.artifact and target.name not in answers.built:
            files.write(workspace.build / target.artifact, "")
    result = process.run(
        [job.tools.prefix / "bin/cmake", "--install", workspace.build, "--prefix", _PREFIX],
        env=job.tools.environment(workspace.temporary) | {"DESTDIR": str(root)},
        cwd=workspace.build,
        log=log,
    )
    if not result.ok:
        raise failures.explain(result, workspace, job.tree, log)
    for path in sorted(filter(Path.is_file, root.rglob("*"))):
        if not path.resolve().is_relative_to(workspace.root.resolve()):
            raise InputError(f"the source installs a link to {path.resolve()}.", "Install a copy.")
        if place := _place(job, answers, f"/{path.relative_to(root)}"):
            yield path, place


def _place(job: Job, answers: Answers, destination: str) -> str:
    if (name := destination.removeprefix(f"{_PREFIX}/")) != destination:
        folder = job.tree.metadata.scikit_build.wheel.install_dir
        if folder is None:
            folder = "" if name.partition("/")[0] in job.tree.packages else "tvm"
        place = os.path.normpath(f"platlib/{folder}/{name}")
        if place.startswith("platlib/"):
            return place
    for part in _PARTS:
        top = answers.cache[f"SKBUILD_{part.upper()}_DIR"]
        if destination.startswith(f"{top}/"):
            return part + destination.removeprefix(top)
    if destination.startswith(f"{answers.cache['SKBUILD_NULL_DIR']}/"):
        return ""
    raise InputError(
        f"the source installs {destination.removeprefix(_PREFIX)}, which is outside the wheel.",
        "Give its install() rule a relative DESTINATION.",
    )

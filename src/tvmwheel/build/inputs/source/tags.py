"""The version of a tree whose own build takes it from git tags, through setuptools-scm."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import msgspec

from tvmwheel.build.inputs import git
from tvmwheel.build.inputs.tree import metadata_in, packing_of
from tvmwheel.config import versions
from tvmwheel.system import files, process
from tvmwheel.system.context import Context
from tvmwheel.system.files import SOURCE_DATE_EPOCH

_OR_SET_IT = "Or give the wheel's version with --version."


class Tagged(msgspec.Struct, frozen=True):
    """Empty if the tree takes its version elsewhere, or has no history to take it from."""

    version: str = ""
    refusal: str = ""
    """Why its tags give none."""


def read(context: Context, root: Path) -> Tagged:
    settings = metadata_in(root).scm
    if settings is None:
        return Tagged()
    result = _ask_setuptools_scm(context, root)
    found = versions.of_text(result.tail(1)) if result.ok else None
    tag = _nearest_tag(context, root)
    named = versions.of_text(tag)
    if found and named and found.public == named.public:
        return Tagged(str(found if found.local else named))  # some releases drop a tag's label
    if found and found != versions.of_text(settings.fallback_version):
        return Tagged(str(found))
    if found or not tag:
        return Tagged()
    if named:
        cause = f"setuptools-scm finds no version after the tag {tag!r}:\n{result.tail(2)}\n"
    else:
        cause = f"the tag {tag!r} is not a version that a wheel can have. {versions.spelling(tag)} "
    return Tagged(refusal=cause + _OR_SET_IT)


def of_last_tag(context: Context, root: Path) -> str:
    """Without the commits and edits since. Empty if no tag gives the tree its version."""
    found = metadata_in(root).scm is not None and versions.of_text(_nearest_tag(context, root))
    return str(found or "")


def _nearest_tag(context: Context, root: Path) -> str:
    if not (root / ".git").exists():  # setuptools-scm looks no higher
        return ""
    return git.answer(context, root, "describe", "--tags", "--abbrev=0", "--match=*[0-9]*")


def _ask_setuptools_scm(context: Context, root: Path) -> process.Result:
    with context.cache.scratch() as scratch:
        _write_git_that_overlooks_locks(context, root, scratch)
        env = {
            "PATH": f"{scratch}{os.pathsep}{git.program(context).parent}",
            "SOURCE_DATE_EPOCH": str(SOURCE_DATE_EPOCH),  # a dirty tree's version can hold a date
            "PYTHONPATH": os.pathsep.join(filter(os.path.isabs, sys.path)),
            "PYTHONWARNINGS": "ignore",
        }
        config = root / packing_of(root).metadata
        command = [sys.executable, "-P", "-m", "setuptools_scm", "--config", str(config)]
        return process.run(command, env=env, cwd=root)


def _write_git_that_overlooks_locks(context: Context, root: Path, folder: Path) -> None:
    """A lock is not source, so a build that updates one must not make the next build a `.dev`.

    setuptools-scm drops git's variables, so a script sets the one that names a copy of the index.
    """
    index = root / git.answer(context, root, "rev-parse", "--git-path", "index")
    if not ((root / ".git").exists() and index.is_file()):
        return
    env = {"GIT_INDEX_FILE": str(shutil.copy2(index, folder / "index"))}
    locks = git.run(context, root, "ls-files", "-z", "*.lock", env=env).stdout
    marking = ("update-index", "--no-split-index", "--assume-unchanged", "-z", "--stdin")
    git.run(context, root, *marking, env=env, given=locks)
    command = shlex.join([str(git.program(context)), *git.OPTIONS])
    script = f'export GIT_INDEX_FILE={shlex.quote(env["GIT_INDEX_FILE"])}\nexec {command} "$@"\n'
    files.write(folder / "git", os.fsencode(f"#!/bin/sh\n{script}"))
    (folder / "git").chmod(0o755)

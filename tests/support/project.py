"""A user's folder, with a miniature tree and its own cache, driven through the real command."""

import contextlib
import ctypes
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import tomli_w

from tvmwheel.config import platforms
from tvmwheel.net import pypi
from tvmwheel.system.cache import default_root
from tvmwheel.system.context import Context

CHECKOUT = Path(__file__).parents[2]
MINIATURE = CHECKOUT / "tests/miniature"
SETUP_PY = CHECKOUT / "tests/miniature-setup-py"
PLATFORM = platforms.default()
ARM = platforms.named("linux-aarch64")
GCC, GXX = (f"bin/{PLATFORM.triple}-{name}" for name in ("gcc", "g++"))
GPU_FEATURES = ["cuda", "cudnn", "cublas", "thrust", "opencl"]
COMMAND = [sys.executable, "-m", "tvmwheel"]
# Too large to fetch for each test, so these are links into the user's own cache.
_BORROWED = ("downloads", "toolchains", "tools", "shared/uv")
_USER_CACHE = default_root()


def tvmwheel(*arguments, expect=0, cwd=None, env=None, prefix=(), **options):
    """Runs the command. `expect` is its exit code; no run may end in a traceback."""
    result = subprocess.run(
        [*prefix, *COMMAND, *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        **options,
    )
    assert "a bug in tvmwheel" not in result.stderr, result.stderr
    assert result.returncode == expect, result.stdout + result.stderr
    return result


def registering(name, expression):
    """C++ for the miniature tree that registers a function with this value."""
    return (
        "#include <tvm/runtime/mini.h>\n"
        f'static mini::Register registered_{name}({{"{name}"}}, '
        f"[](const TVMFFIAny*) -> long {{ return {expression}; }});\n"
    )


def borrow(cache, *more):
    for name in (*_BORROWED, *more):
        (_USER_CACHE / name).mkdir(parents=True, exist_ok=True)
        (cache / name).parent.mkdir(parents=True, exist_ok=True)
        (cache / name).symlink_to(_USER_CACHE / name)


def report(*arguments, **options):
    return json.loads(tvmwheel(*arguments, "--json", **options).stdout)


class Project:
    def __init__(self, root, *, split=False, shape=MINIATURE, cache_name="cache", **profile):
        self.root = root
        self.tree = Path(shutil.copytree(shape, root / "tree"))
        self.cache = root / cache_name
        self.dist = root / "dist"
        self.lock = root / PLATFORM.lock_name("mini")
        self.env = {"TVMWHEEL_CACHE_DIR": str(self.cache)}
        if split:
            (self.tree / "SPLIT").touch()
        borrow(self.cache)
        self.configure(**profile)

    def configure(self, **profile):
        # The miniature tree has no compiler API for the behaviour checks to drive.
        keys = {"source": "tree", "behaviour_checks": False, **profile}
        keys = {key: value for key, value in keys.items() if value is not None}
        (self.root / "mini.toml").write_text(tomli_w.dumps(keys), "utf-8")

    def run(self, *arguments, env=None, **options):
        return tvmwheel(*arguments, cwd=self.root, env={**self.env, **(env or {})}, **options)

    def build(self, *arguments, **options):
        return self.run("build", "--profile", "mini.toml", *arguments, **options)

    def locked(self, *, expect=0, env=None, **profile):
        """Runs `lock`, which gets the source and compiles nothing."""
        self.configure(**profile)
        result = self.run("lock", "--profile", "mini.toml", "--json", expect=expect, env=env)
        return result.stderr if expect else json.loads(result.stdout)["lock"]

    def start(self, *arguments):
        return subprocess.Popen(
            [*COMMAND, "build", "--profile", "mini.toml", *map(str, arguments)],
            cwd=self.root,
            env={**os.environ, **self.env},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def write(self, name, text):
        (self.tree / name).parent.mkdir(parents=True, exist_ok=True)
        (self.tree / name).write_text(text)

    def append(self, name, text):
        self.write(name, (self.tree / name).read_text() + text)

    def edit(self, name, old, new):
        text = (self.tree / name).read_text()
        assert old in text
        self.write(name, text.replace(old, new))

    def plan(self, *arguments, expect=0):
        result = self.build("--dry-run", "--json", *arguments, expect=expect)
        return json.loads(result.stdout)["builds"][0]

    def own(self, kind):
        """Stops borrowing one part of the user's cache."""
        (self.cache / kind).unlink()

    @property
    def wheel(self):
        (wheel,) = self.dist.glob("*.whl")
        return wheel

    @property
    def workspace(self):
        (workspace,) = (self.cache / "builds").glob("mini-*")
        return workspace


def skip_with_a_driver():
    """Asks the host, since what the wheel says is the thing under test."""
    with contextlib.suppress(OSError):
        ctypes.CDLL("libcuda.so.1")
        pytest.skip("this host has an NVIDIA driver")


def isolated(*options):
    """A command prefix that enters new namespaces."""
    command = ["unshare", "--map-root-user", *options]
    if not shutil.which("unshare") or subprocess.run([*command, "true"]).returncode:
        pytest.skip("this machine has no user namespaces")
    return command


def pin_older(lock, requirement):
    """Makes a lock look as if it were from before a build tool's latest release."""
    (older,) = pypi.wheels(Context.default(), requirement, PLATFORM.installable_tags)
    stored = json.loads(lock.read_text())
    (tool,) = (t for t in stored["toolchain"]["python_tools"] if t["project"] == older.project)
    tool.update(version=older.version, file=older.file, sha256=older.sha256)
    lock.write_text(json.dumps(stored))

"""The plain build: the tree's own CMake, file by file, with no speed-up."""

import json
import re
import shutil
from pathlib import Path

import pytest
from support import wheels
from support.project import CHECKOUT

from tvmwheel import cli
from tvmwheel.formats import fatbin
from tvmwheel.system import console

OWN_FLAGS = """
add_compile_definitions(TVM_VERSION="0.0.1")
target_compile_options(tvm_objs PRIVATE -O1)
"""


TILED = """#include <tvm/runtime/mini.h>
#ifndef TILE
#define TILE %d
#endif
static mini::Register tile_%d({"mini.tile_%d"}, [](const TVMFFIAny*) { return long{TILE}; });
"""


def commands(project):
    entries = json.loads((project.workspace / "build/compile_commands.json").read_text())
    return {Path(entry["file"]).name: entry["command"] for entry in entries}


@pytest.mark.slow
def test_each_file_is_compiled_as_the_tree_says(project):
    project.append("CMakeLists.txt", OWN_FLAGS)
    project.configure(speedups=False)
    project.build()
    for name in ("answer.cc", "greeting.cc"):
        command = commands(project)[name]
        assert re.findall(r" (-O\w)", command)[-1] == "-O1"
        assert "-DTVM_VERSION=" in command and "always_inline" not in command
    assert not (project.workspace / "build/tvmwheel-units").exists()
    assert wheels.manifest(project.wheel)["lock"]["batches"] == []


@pytest.mark.parametrize("speedups", [None, False])
def test_no_file_of_a_users_source_sees_anothers_macros(project, speedups):
    for size in (16, 32):
        project.write(f"src/ir/tile_{size}.cc", TILED % (size, size, size))
    project.configure(speedups=speedups, source=None)
    said = project.build("--source", "tree").stderr
    assert ("a plain build" if speedups is False else "proving that") in said
    python = wheels.install(project.root / "env", project.wheel)
    assert wheels.evaluate(python, "[call('mini.tile_16'), call('mini.tile_32')]") == [16, 32]
    assert wheels.manifest(project.wheel)["profile"]["unity"] is (speedups is None)


@pytest.mark.slow
def test_proving_shows_its_progress(project, monkeypatch, capsys):
    monkeypatch.setattr(console, "_PLAIN_INTERVAL_SECONDS", 0)
    monkeypatch.chdir(project.root)
    for name, value in project.env.items():
        monkeypatch.setenv(name, str(value))
    assert cli.main(["build", "--profile", "mini.toml"]) == 0
    assert re.search(r"prove 100%: (\d+) of \1 files", capsys.readouterr().err)


@pytest.mark.slow
def test_each_architecture_is_compiled_from_its_own_ptx(project):
    project.configure(features=["cuda", "thrust"], speedups=False, cuda={"architectures": [75, 80]})
    project.build()
    assert "arch=compute_80,code=sm_80" in commands(project)["thrust.cu"]
    (code,) = fatbin.read(next(project.workspace.glob("build/**/libtvm_runtime.so")))
    assert code.ptx == code.machine_code == {"75", "80"}


@pytest.mark.slow
def test_without_the_speedups_folder_the_rest_builds_a_wheel(project, tmp_path):
    code = tmp_path / "code"
    for name in ("src", "configs", "cmake", "overlay"):
        shutil.copytree(CHECKOUT / name, code / name)
    shutil.rmtree(code / "src/tvmwheel/build/speedups")
    project.build(env={"PYTHONPATH": str(code / "src")})
    assert {"answer.cc", "greeting.cc"} <= commands(project).keys()
    assert wheels.stored_checks(project.wheel)["import"]["status"] == "passed"

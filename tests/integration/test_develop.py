"""`develop`: an editable install, which repeats only what an edit needs."""

import json
import os
import shutil
import subprocess

import pytest
from support import wheels
from support.git import commit, git
from support.project import SETUP_PY, Project, registering

from tvmwheel.net import uv
from tvmwheel.system.context import Context


class Editing(Project):
    def __init__(self, root, **options):
        super().__init__(root / "my $fork, 2", cache_name="../cache", **options)
        self.python = wheels.install(root / "env")
        self.env["VIRTUAL_ENV"] = str(root / "env")

    def develop(self, *arguments, **options):
        return self.run("develop", "--profile", "mini.toml", *arguments, **options)

    def again(self):
        """How many files were compiled, and whether CMake ran."""
        result = self.develop("--json")
        steps = json.loads(result.stdout)["steps"]
        return int(result.stderr.split(" compiled")[0].split()[-1]), "configure" in steps

    def value(self, expression):
        return wheels.evaluate(self.python, expression)


@pytest.fixture
def fork(tmp_path):
    return Editing(tmp_path)


def test_edits_show_and_only_they_are_compiled(fork):
    fork.write("python/tvm/old.py", "")
    fork.append(
        "CMakeLists.txt", "file(RELATIVE_PATH name / ${CMAKE_SOURCE_DIR}/src/ir/answer.cc)\n"
    )
    fork.develop("--source", "tree")
    assert fork.value("call('mini.answer')") == 42

    fork.append("python/tvm/__init__.py", "EDITED = 1\n")
    fork.write("python/tvm/new/__init__.py", "X = 2\n")
    (fork.tree / "python/tvm/old.py").unlink()
    assert fork.value("[tvm.EDITED, __import__('tvm.new').new.X]") == [1, 2]
    assert "No module named 'tvm.old'" in fork.value("__import__('tvm.old')")
    assert fork.again() == (0, False)

    fork.edit("src/ir/answer.cc", "42L", "43L")
    assert fork.again() == (1, False)
    assert fork.value("call('mini.answer')") == 43

    fork.append("src/ir/answer.cc", "broken")
    assert "answer.cc" in fork.develop(expect=3).stderr
    assert fork.value("call('mini.answer')") == 43
    fork.edit("src/ir/answer.cc", "broken", "")
    fork.write("src/ir/more.cc", registering("more", 7))
    assert fork.again() == (1, True)
    assert fork.value("call('more')") == 7


@pytest.mark.slow
def test_an_install_is_packed_again_only_when_more_than_contents_differ(fork):
    site = wheels.site_packages(fork.python)

    def is_packed():
        (fork.workspace / "logs/pack.log").unlink(missing_ok=True)
        fork.develop()
        return (fork.workspace / "logs/pack.log").exists()

    fork.write("python/tvm/table.txt", "1")
    fork.develop()
    fork.write("python/tvm/table.txt", "2")
    fork.edit("src/ir/answer.cc", "42L", "43L")
    assert not is_packed()
    assert fork.value("call('mini.answer')") == 43
    assert (site / "tvm/table.txt").read_text() == "2"

    (site / "tvm/table.txt").unlink()
    assert is_packed() and (site / "tvm/table.txt").exists()
    (fork.tree / "python/tvm/table.txt").unlink()
    assert is_packed() and not (site / "tvm/table.txt").exists()
    fork.append("pyproject.toml", '[project.scripts]\nacme = "tvm:main"\n')
    assert is_packed() and fork.python.with_name("acme").exists()

    fork.edit("src/ir/answer.cc", "43L", "44L")
    assert not is_packed()
    assert uv.run(Context.default(), "pip", "uninstall", "--python", fork.python, "tvm-mini").ok
    assert not (site / "tvm").exists()


@pytest.mark.slow
def test_an_edit_or_a_commit_after_a_tag_keeps_the_version(fork):
    fork.edit("pyproject.toml", 'version = "0.0.1"', 'dynamic = ["version"]')
    fork.append("pyproject.toml", "[tool.setuptools_scm]\n")
    fork.write(".gitignore", "build/\n")
    commit(fork.tree)
    git(fork.tree, "tag", "v0.26.1")
    assert "0.26.1+develop" in fork.develop().stdout

    fork.edit("src/ir/answer.cc", "42L", "43L")
    assert fork.again() == (1, False)
    commit(fork.tree)
    assert fork.again() == (0, False)
    git(fork.tree, "tag", "v0.27.0")
    assert "0.27.0+develop" in fork.develop().stdout


@pytest.mark.slow
def test_what_ninja_cannot_see_is_noticed(fork):
    reading = "file(STRINGS number.py n)\ntarget_compile_definitions(tvm_objs PRIVATE ${n})\n"
    fork.append("CMakeLists.txt", reading)
    fork.write("number.py", "N=1")
    fork.write("include/limit.h", "#define LIMIT 10\n")
    fork.write("src/ir/sum.cc", '#include "limit.h"\n' + registering("sum", "LIMIT + N"))
    for name, text, wanted in [
        ("README.md", "", 11),
        ("number.py", "N=2", 12),
        ("src/ir/limit.h", "#define LIMIT 20\n", 22),
        ("src/ir/limit.h", "#define LIMIT 30\n", 32),
    ]:
        fork.write(name, text)
        fork.develop()
        assert fork.value("call('sum')") == wanted


@pytest.mark.slow
def test_what_is_exported_follows_the_edits(fork):
    library = wheels.site_packages(fork.python) / "tvm/lib/libtvm_compiler.so"
    fork.append("CMakeLists.txt", "target_compile_options(tvm_objs PRIVATE -fvisibility=hidden)\n")
    fork.write("include/tvm/acme.h", 'extern "C" { int one(); int two(); }\n')
    for code, wanted in [
        ("int one() { return 1; }", {"one": 1}),
        ("int one() { return 11; }", {"one": 11}),
        ("int two() { return 2; }", {"two": 2}),
        ("", {}),
    ]:
        fork.write("src/ir/acme.cc", f"#include <tvm/acme.h>\n{code}\n")
        fork.develop()
        opened = f"__import__('ctypes').CDLL({str(library)!r})"
        calls = f"{{n: f() for n in ('one', 'two') if (f := getattr({opened}, n, None))}}"
        assert fork.value(calls) == wanted


def test_it_serves_the_tools_and_is_no_release(fork, tmp_path):
    fork.develop()
    site = wheels.site_packages(fork.python)
    (record,) = site.glob("tvm_mini-*+develop.dist-info")
    assert json.loads((record / "direct_url.json").read_text())["dir_info"]["editable"]
    assert not [*record.glob("tvmwheel.json"), *fork.root.rglob("*.whl")]
    assert not list(fork.workspace.rglob("*.whl"))

    entries = json.loads((fork.tree / "build/compile_commands.json").read_text())
    (entry,) = (each for each in entries if each["file"] == str(fork.tree / "src/ir/answer.cc"))
    assert f"-I{fork.tree}/include" in entry["arguments"]
    subprocess.run([*entry["arguments"], "-fsyntax-only"], cwd=entry["directory"], check=True)
    if shutil.which("gdb"):
        listing = ["gdb", "-batch", "-ex", "list answer.cc:3", site / "tvm/lib/libtvm_compiler.so"]
        assert "return 42L" in subprocess.check_output(listing, text=True)

    fork.write("build/compile_commands.json", "[]")
    assert "left alone" in fork.develop().stderr
    assert (fork.tree / "build/compile_commands.json").read_text() == "[]"

    assert uv.run(Context.default(), "pip", "uninstall", "--python", fork.python, "tvm-mini").ok
    assert not [path for path in site.glob("*tvm*") if "ffi" not in path.name]
    assert (fork.tree / "python/tvm/__init__.py").is_file()


@pytest.mark.slow
def test_an_older_tree_ignores_its_own_build_and_keeps_a_patch(tmp_path):
    fork = Editing(tmp_path, shape=SETUP_PY)
    fork.write("python/tvm/patched.py", "X = 1\n")
    patch = (
        "--- a/python/tvm/patched.py\n+++ b/python/tvm/patched.py\n@@ -1 +1 @@\n-X = 1\n+X = 2\n"
    )
    (fork.root / "fix.diff").write_text(patch)
    fork.configure(patches=["fix.diff"])
    fork.write("build/libtvm.so", "stale")
    assert "copied    python/tvm/patched.py" in fork.develop("--release").stdout
    assert fork.value("__import__('tvm.patched').patched.X") == 2


def test_what_cannot_be_edited_in_place_is_refused(fork, built):
    inactive = {"VIRTUAL_ENV": "", "CONDA_PREFIX": ""}
    assert "no Python environment is active" in fork.develop(expect=2, env=inactive).stderr
    assert "--source FOLDER" in fork.run("develop", "--profile", "cpu", expect=2).stderr
    assert "is for" in fork.run("develop", "--profile", "jetson-orin", expect=2).stderr

    stray = wheels.site_packages(fork.python) / "tvm/__init__.py"
    os.makedirs(stray.parent)
    stray.write_text("mine")
    assert "belongs to no installed package" in fork.develop(expect=2).stderr
    assert stray.read_text() == "mine"

    wheels.install(fork.root / "other", built("plain"))
    fork.configure(distribution="acme-tvm")
    other = {"VIRTUAL_ENV": str(fork.root / "other")}
    assert "pip uninstall tvm-mini" in fork.develop(expect=2, env=other).stderr

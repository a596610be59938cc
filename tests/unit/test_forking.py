"""Checks that fork after one import of TVM, with a stand-in for it."""

import os
import sys

import pytest

from tvmwheel.system import files
from tvmwheel.system.context import Context
from tvmwheel.verify import forked
from tvmwheel.verify.environment import Environment, problems_of

CHECKS = """
import atexit, os, sys, time
def passes(): assert not hasattr(sys.modules["tvm"], "dirty"); sys.modules["tvm"].dirty = 1
def fails(): raise ValueError("a wrong number")
def hangs(): time.sleep(60)
def has_its_thread(): import tvm; assert tvm.helper.is_alive()
def leaves_early(): sys.exit(0)
def crashes_at_exit(): atexit.register(os._exit, 3)
def is_fresh(): assert "tvm" not in sys.modules and os.environ["OWN"] == "1"
"""


@pytest.fixture
def environment(tmp_path):
    for name, text in {"tvm.py": "", "numpy.py": "", "checks.py": CHECKS}.items():
        files.write(tmp_path / name, text)
    files.write(tmp_path / "bin/python", f'#!/bin/sh\nexec "{sys.executable}" -B "$@"\n')
    os.chmod(tmp_path / "bin/python", 0o755)
    return Environment(Context.default(), tmp_path, {"PYTHONPATH": str(tmp_path)})


def call(name, after=None, **variables):
    return forked.Call((f"checks.{name}",), variables, bool(variables), after)


def problems(environment, *calls):
    return ["".join(problems_of(result)) for _, result in forked.run(environment, calls, 2, {})]


def test_calls_do_not_see_each_other(environment):
    calls = [call("passes"), call("passes", after=0), call("is_fresh", OWN="1")]
    assert problems(environment, *calls) == ["", "", ""]


def test_each_bad_ending_is_reported_and_what_waits_for_it_does_not_run(environment):
    calls = [call("fails"), call("passes", after=0), call("leaves_early"), call("crashes_at_exit")]
    failed, left, crashed = problems(environment, *calls)
    assert failed.endswith("ValueError: a wrong number")
    assert "exited before its end" in left
    assert "exited with status 3" in crashed


def test_a_call_that_hangs_is_stopped(environment, monkeypatch):
    monkeypatch.setattr(Environment, "seconds", 2)
    hung, *others = problems(environment, call("hangs"), *[call("passes")] * 9)
    assert "did not finish in time" in hung
    assert others == [""] * 9


def test_a_tvm_that_starts_a_thread_at_import_keeps_it(environment):
    starting = "import threading as t; helper = t.Thread(target=t.Event().wait, daemon=True)"
    files.write(environment.root / "tvm.py", f"{starting}; helper.start()")
    assert problems(environment, call("has_its_thread"), call("has_its_thread")) == ["", ""]


def test_a_copied_environment_does_not_see_later_installs(environment, tmp_path_factory):
    copy = environment.copied(tmp_path_factory.mktemp("copy") / "clean")
    files.write(environment.root / "numpy.py", "upgraded = True")
    files.write(environment.root / "extra.py", "")
    assert (copy.root / "numpy.py").read_text() == ""
    assert not (copy.root / "extra.py").exists()
    assert copy.variables["PATH"] == str(copy.root / "bin")

"""verify on the real wheel, damaged one way at a time."""

import pytest
from support import wheels
from support.project import report, skip_with_a_driver
from support.wheels import PRETEND_GPU, ZEROED, appending, replacing

FAILS_TO_LOAD = "def _refuse(path): raise OSError('damaged')\nruntime.load_module = _refuse"
NO_TRIAL_BUILDS = "def _worker_func(*arguments): raise OSError('damaged')"
# Only the first time, which must count.
NO_TENSOR_CORES = """
import os
def _apply(*arguments, real=MatmulTensorization.apply):
    return real(*arguments) if os.path.exists("tried") else os.mkdir("tried")
MatmulTensorization.apply = _apply
"""
NO_ATTENTION = "_attention_prefill_ragged = None"
NO_ROOM = "ThreadedSession = ThreadedSession.__base__"
RELOADS = {"cuda-reload", "kv-cache-compiles", "cublas-reload", "cudnn-reload", "opencl-reload"}
RESULTS = {"llvm-kernel", "relax-model", "opencl-on-pocl", "opencl-through-rpc"}


def without_headers(members):
    for name in [name for name in members if name.startswith("tvm/include/")]:
        del members[name]


@pytest.mark.parametrize(
    ("change", "failing"),
    [
        (
            replacing("libtvm_runtime.so", b"cudnn.conv2d.forward", b"cudnn.conv2d.fOrward"),
            {"names:cudnn"},
        ),
        (
            replacing("libtvm_runtime.so", b"libcuda.so.1\0", b"libcudb.so.1\0"),
            {"cuda-without-driver"},
        ),
        (without_headers, {"headers"}),
        (appending("tvm/__init__.py", ZEROED), RESULTS),
        (appending("tvm/__init__.py", FAILS_TO_LOAD), RELOADS | RESULTS - {"opencl-through-rpc"}),
        (
            appending("tvm/__init__.py", PRETEND_GPU),
            {
                "cuda-kernel",
                "kv-cache-decodes",
                "cublas-matmul",
                "cudnn-convolution",
                "thrust-sort",
                "opencl-kernel",
            },
        ),
    ],
    ids=["name", "driver-message", "headers", "wrong-results", "loading", "no-real-gpu"],
)
def test_damage_fails_its_checks(tmp_path, wheel, modules, change, failing):
    skip_with_a_driver()
    damaged = wheels.rewrite(wheel, tmp_path, change)
    assert set(wheels.failures(damaged, "--modules", modules)) - {"size"} == failing


def test_work_that_fails_is_noticed(tmp_path, wheel):
    def change(members):
        appending("tvm/s_tir/meta_schedule/builder/local_builder.py", NO_TRIAL_BUILDS)(members)
        appending("tvm/s_tir/dlight/gpu/matmul.py", NO_TENSOR_CORES)(members)
        appending("tvm/relax/frontend/nn/llm/kv_cache.py", NO_ATTENTION)(members)
        appending("tvm/runtime/disco/session.py", NO_ROOM)(members)

    failed = wheels.failures(wheels.rewrite(wheel, tmp_path, change))
    assert set(failed) - {"size"} == {"tuning", "tensor-cores", "kv-cache-compiles", "disco"}
    assert "__dict__" in failed["disco"]
    assert "every trial failed" in failed["tuning"] and "damaged" in failed["tuning"]
    assert "does not use tensor cores" in failed["tensor-cores"]


@pytest.mark.parametrize("version", ["0.25.0.post1", "0.26.0"])
def test_official_wheels_fail_and_say_why(version):
    checks = {
        check["name"]: check
        for check in report("verify", wheels.official(version), "--profile", "cuda12", expect=1)[
            "checks"
        ]
    }
    assert checks["tvm-ffi-pin"]["status"] == checks["needed-libraries"]["status"] == "failed"
    assert "failed" in (checks["import"]["status"], checks["names:cudnn"]["status"])

"""The runtime-only wheel."""

import json
import os
import shutil
import subprocess

from support import wheels
from support.project import isolated, skip_with_a_driver
from support.wheels import appending

from tvmwheel.system.resources import PROBES


def test_its_own_build_ran_a_model(runtime):
    checks = wheels.stored_checks(runtime)
    for name in ("llvm-kernel", "relax-model", "cuda-reload", "opencl-on-pocl", "modules"):
        assert checks[name]["status"] == "passed"


def test_a_wrong_result_is_noticed_with_no_compiler(runtime, tmp_path):
    change = appending("tvm/__init__.py", wheels.ZEROED)
    failed = wheels.failures(wheels.rewrite(runtime, tmp_path, change))
    assert {"llvm-kernel", "relax-model", "opencl-on-pocl"} <= set(failed)


def test_the_written_out_kernel_is_valid_ptx(prefix, tmp_path):
    command = [prefix / "bin/ptxas", "-arch=sm_90", "-o", tmp_path / "kernel.cubin"]
    subprocess.run([*command, PROBES / "by_hand/kernel.ptx"], check=True)
    assert b"scaled_sum_kernel" in (tmp_path / "kernel.cubin").read_bytes()


def test_the_bundle_runs_elsewhere_with_no_network(runtime, tmp_path):
    made = wheels.checks(runtime, "--export-bundle", tmp_path / "bundle")
    assert made["bundle"]["status"] == "passed"
    moved = shutil.move(tmp_path / "bundle", tmp_path / "another place")
    assert sum(path.stat().st_size for path in moved.iterdir()) < 40e6
    result = subprocess.run(
        [*isolated("--net"), moved / "run", tmp_path / "report.json"],
        env={"PATH": os.defpath, "CUDA_VISIBLE_DEVICES": ""},
    )
    answer = json.loads((tmp_path / "report.json").read_text())
    gpu_tier = {name for name, check in made.items() if check["tier"] == "gpu"}
    statuses = {check["name"]: check["status"] for check in answer["checks"]}
    assert statuses == {"llvm-kernel": "passed", **dict.fromkeys(gpu_tier, "skipped")}
    assert (result.returncode, answer["ok"]) == (1, False)


def test_a_bundle_skips_what_lacks_its_library_and_fails_the_rest(runtime, tmp_path):
    skip_with_a_driver()
    pretending = wheels.rewrite(runtime, tmp_path, appending("tvm/__init__.py", wheels.PRETEND_GPU))
    arguments = ("--no-gpu", "--export-bundle", tmp_path / "bundle")
    assert wheels.checks(pretending, *arguments)["bundle"]["status"] == "passed"
    result = subprocess.run([tmp_path / "bundle/run"], capture_output=True, text=True, env={})
    assert "failed   gpu        cuda-kernel" in result.stdout and result.returncode == 1
    assert "this host has no libcudnn.so.9" in result.stdout


def test_a_bundle_that_does_not_run_fails(runtime, tmp_path):
    # The bundle's Python is the only one that is not a virtual environment.
    change = appending("tvm/__init__.py", "import sys; assert sys.prefix != sys.base_prefix")
    damaged = wheels.rewrite(runtime, tmp_path, change)
    assert set(wheels.failures(damaged, "--export-bundle", tmp_path / "bundle")) == {"bundle"}

"""Runs TVM's own tests on a wheel and, with --stock, compares it with the stock build.

Exits 1 on a failure that configs/sources does not list for the tree, or on any difference.
"""

import argparse
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import stock

from tvmwheel.build.inputs.settling import from_manifest, settle
from tvmwheel.config import manifest, request, sources
from tvmwheel.formats import wheelfile
from tvmwheel.system import files, host, process
from tvmwheel.system.context import Context
from tvmwheel.system.resources import CONFIGS
from tvmwheel.verify import host_tools
from tvmwheel.verify.environment import Environment

PARTS = (
    *("all-platform-minimal-test", "arith", "ir", "te", "tirx-transform"),
    *("codegen/test_target_codegen_*llvm*.py", "relax/test_vm_*.py"),
)
KINDS = {"failure": "failed", "error": "failed", "skipped": "skipped"}
# Some tests draw random inputs, and allow less than float32's rounding error.
SEEDING = "import numpy\n\ndef pytest_runtest_setup():\n    numpy.random.seed(0)\n"


def run_part(environment: Environment, part: str, out: Path) -> Iterator[tuple[str, str]]:
    tests = environment.root / "tests"
    chosen = [path.relative_to(tests) for path in sorted(tests.glob(part))]
    if not chosen:
        sys.exit(f"the tree has no tests/python/{part}; choose others with --parts")
    report = out / (re.sub(r"\W+", "-", part) + ".xml")
    options = ["-q", "--tb=short", "-ptvm.testing.plugin", "--continue-on-collection-errors"]
    options.append("-ptvmwheel_seeding")
    with report.with_suffix(".log").open("w") as log:
        subprocess.run(
            [environment.python, "-m", "pytest", *options, f"--junitxml={report}", *chosen],
            cwd=tests,
            env=environment.variables | {"PYTHONHASHSEED": "0", "TVM_TEST_TARGETS": "llvm"},
            stdout=log,
            stderr=log,
        )
    if not report.is_file():  # pytest crashed
        yield part, "failed"
        return
    for case in ElementTree.parse(report).iter("testcase"):
        kind = next((KINDS[child.tag] for child in case if child.tag in KINDS), "passed")
        yield f"{case.get('classname')}::{case.get('name')}", kind


def outcomes(environment: Environment, parts: list[str], out: Path) -> dict[str, str]:
    """One process for each part. pytest-xdist cannot serve: some tests' names hold addresses."""
    files.fresh_folder(out)
    results = process.parallel(
        lambda part: list(run_part(environment, part, out)), parts, host.cores()
    )
    found: dict[str, str] = {}
    seen: Counter[str] = Counter()
    for name, kind in itertools.chain.from_iterable(results):
        stable = re.sub(r"0x[0-9a-f]{6,}", "ADDRESS", name)
        seen[stable] += 1
        found[stable if seen[stable] == 1 else f"{stable} #{seen[stable]}"] = kind
    print(f"{out.name}: {json.dumps(Counter(found.values()), sort_keys=True)}")
    return found


def known_failures() -> set[str]:
    lines = (
        line
        for path in CONFIGS.glob("sources/*.failures.txt")
        for line in path.read_text().splitlines()
    )
    return {line for line in lines if line and not line.startswith("#")}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path)
    parser.add_argument("--source", help="the tree with the tests (default: the wheel's own)")
    parser.add_argument("--parts", nargs="+", default=list(PARTS), help="below tests/python")
    parser.add_argument("--stock", type=Path, help="the folder of the benchmark's stock build")
    parser.add_argument("--out", type=Path, default=Path("build/tvm-tests"))
    arguments = parser.parse_args()
    context, wheel, out = (
        Context.default(),
        wheelfile.read(arguments.wheel),
        arguments.out.absolute(),
    )
    local = sources.parse(arguments.source, Path()) if arguments.source else None
    if reading := manifest.of_wheel(wheel):
        tree = from_manifest(context, reading.whole(wheel.path), local, {}).tree.root
    else:
        tree = settle(context, request.load("cpu"), local).tree.root
    out.mkdir(parents=True, exist_ok=True)

    with context.cache.scratch() as scratch:
        environment = Environment(context, scratch / "environment")
        if problem := environment.create(Path(sys.executable), wheel) or environment.add(
            "pytest<9"
        ):
            sys.exit(problem)
        host_tools.install(environment)
        environment.variables["PATH"] += os.pathsep + os.defpath
        # A copy, so that the tree's conftest.py cannot put its python/ before the wheel.
        shutil.copytree(tree / "tests/python", environment.root / "tests")
        files.write(environment.site_packages / "tvmwheel_seeding.py", SEEDING)
        ours = outcomes(environment, arguments.parts, out / "wheel")
        problems = [
            f"failed: {name}"
            for name, kind in ours.items()
            if kind == "failed" and name not in known_failures()
        ]
        if arguments.stock:
            registry = environment.facts().names
            environment.variables |= stock.swap_in(arguments.stock, environment.site_packages)
            stock_registry = environment.facts().names
            print(f"registry: {len(registry)} names, and {len(stock_registry)} in stock")
            problems += [f"registered by one only: {name}" for name in registry ^ stock_registry]
            theirs = outcomes(environment, arguments.parts, out / "stock")
            problems += [
                f"{name}: {ours.get(name)}, and in stock {theirs.get(name)}"
                for name in ours | theirs
                if ours.get(name) != theirs.get(name)
            ]
    print(*sorted(problems), f"Logs are in {out}", sep="\n")
    return 1 if problems or not ours else 0


if __name__ == "__main__":
    sys.exit(main())

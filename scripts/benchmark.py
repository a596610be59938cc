"""Measures the cuda12 build against the stock recipe. The figures are in docs/performance.md.

`stock`, `cold` and `no_plan` are the long cases. Results add up in the output folder, so that cases
can be run apart; ratios appear once `stock` has run. The released version runs some cases too.
"""

import argparse
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import msgspec
import ninja_log
import stock

from tvmwheel.build.inputs.settling import settle
from tvmwheel.config import lock, platforms, request
from tvmwheel.formats import wheelfile
from tvmwheel.net import pypi
from tvmwheel.system import files, host
from tvmwheel.system.context import Context
from tvmwheel.verify.environment import Environment

Figures = dict[str, float]
RUNS = 11
RELEASED = "0ef320d"
EDITED = "src/tirx/transform/vectorize_loop.cc"
DOWNLOADED = ("downloads", "sources", "toolchains", "tools", "shared/uv")
IMPORT = (
    "import time; t = time.process_time(); import tvm; t = time.process_time() - t; "
    "print(t, open('/proc/self/status').read().partition('VmHWM:')[2].split()[0])"
)


def timed(work: Callable[[], object]) -> Figures:
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    work()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return {"wall_s": time.monotonic() - started, "cpu_s": cpu}


def medians(sides: dict[str, Environment], *arguments: str | Path) -> dict[str, list[float]]:
    """Of each number that a program prints. The sides take turns, since a machine's speed drifts.
    The first run writes bytecode, and is left out."""
    runs: dict[str, list[list[float]]] = {name: [] for name in sides}
    for _ in range(1 + RUNS):
        for name, side in sides.items():
            printed = subprocess.check_output(
                [side.python, *arguments], env=side.variables, cwd=side.root
            )
            runs[name].append([float(word) for word in printed.split()])
    return {
        name: [statistics.median(column) for column in zip(*rows[1:], strict=True)]
        for name, rows in runs.items()
    }


class Benchmark:
    """One version's cases. Its cache shares only what is downloaded with the user's."""

    def __init__(self, out: Path, python: Path) -> None:
        self.context, self.out, self.python = Context.default(), out, python
        self.cache = out / "cache"
        for name in DOWNLOADED:
            (self.context.cache.root / name).mkdir(parents=True, exist_ok=True)
            files.link(self.cache / name, self.context.cache.root / name)

    def tvmwheel(self, *arguments: str) -> Figures:
        env = os.environ | {"TVMWHEEL_CACHE_DIR": str(self.cache)}
        env.pop("PYTHONDONTWRITEBYTECODE", None)  # pip gives the released version its bytecode
        command = [str(self.python), "-m", "tvmwheel", *arguments]
        started = time.monotonic()
        with subprocess.Popen(command, cwd=self.out, env=env) as child:
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"tvmwheel {' '.join(arguments)} failed")
        return {
            "wall_s": time.monotonic() - started,
            "cpu_s": usage.ru_utime + usage.ru_stime,
            "largest_process_gb": usage.ru_maxrss * 1024 / 1e9,
        }

    def build(self, *arguments: str, profile: str = "cuda12") -> Figures:
        return self.tvmwheel("build", "--profile", profile, *arguments)

    def forget(self) -> None:
        """Leaves the compiler cache, and nothing else of earlier builds."""
        files.remove(self.cache / "builds")
        for entry in ("proofs", "preprocessed"):
            files.remove(self.cache / "shared" / entry)

    def stock(self) -> Figures:
        folder = files.fresh_folder(self.out / "stock")
        return timed(lambda: stock.build(self.context, folder, host.default_jobs()))

    def cold(self, profile: str = "cuda12") -> Figures:
        self.tvmwheel("toolchain", "--profile", "cuda12")
        self.forget()
        files.remove(self.cache / "shared/ccache")
        figures = self.build(profile=profile)
        (build,) = self.cache.glob("builds/*/build")
        chain = ninja_log.longest_chain(build, build.with_name("toolchain") / "bin/ninja")
        return figures | {"longest_chain_s": chain}

    def no_plan(self) -> Figures:
        """`cold`, from a lock whose plan of one file hides the stored plan, and so its proofs."""
        files.write(self.out / "unplanned.toml", 'extends = "cuda12"\n')
        inputs = settle(self.context, request.load(str(self.out / "unplanned.toml")))
        assert inputs.lock_path
        hiding = msgspec.structs.replace(inputs.lock, batches=(("src/runtime/contrib/none.cc",),))
        lock.write(inputs.lock_path, hiding)
        return self.cold("unplanned.toml")

    def warm(self) -> Figures:
        self.build()
        self.forget()
        return self.build()

    def unchanged(self) -> Figures:
        self.build()
        runs = [self.build() for _ in range(RUNS)]
        return {name: statistics.median(run[name] for run in runs) for name in runs[0]}

    def edit(self) -> Figures:
        tree = settle(self.context, request.load("cuda12")).tree.root
        with self.context.cache.scratch() as scratch:
            copy = shutil.copytree(tree, scratch / "tvm", symlinks=True)
            arguments = ("--source", str(copy), "--out", "edited")
            self.build(*arguments)
            with (copy / EDITED).open("a") as source:
                source.write(f"long benchmark_edit() {{ return {time.time_ns()}; }}\n")
            return self.build(*arguments)

    def other_profile(self) -> Figures:
        """Meaningful once, while the cache has cuda12's objects and none of opencl's own."""
        self.build()
        self.forget()
        return self.build(profile="opencl")

    def _installed(self, folder: Path, wheel: Path | None = None) -> Environment:
        if not wheel:
            self.build()
        environment = Environment(self.context, folder)
        chosen = wheelfile.read(wheel or next(self.out.glob("dist/tvm_cuda12-*.whl")))
        if problem := environment.create(Path(sys.executable), chosen):
            sys.exit(problem)
        return environment

    def imports(self) -> Figures:
        tags = platforms.require_host().installable_tags
        (release,) = pypi.wheels(self.context, "apache-tvm==0.27.0", tags)
        official = pypi.fetch_wheel(self.context, release, tags)
        with self.context.cache.scratch() as scratch:
            wheels = {"ours": None, "official": official}
            sides = {name: self._installed(scratch / name, wheel) for name, wheel in wheels.items()}
            figures: Figures = {}
            for name, (seconds, kilobytes) in medians(sides, "-c", IMPORT).items():
                figures |= {f"{name}_s": seconds, f"{name}_mb": kilobytes * 1024 / 1e6}
        return figures

    def models(self) -> Figures:
        program = Path(__file__).with_name("compile_models.py").absolute()
        with self.context.cache.scratch() as scratch:
            sides = {"ours": self._installed(scratch / "ours")}
            if (self.out / "stock/build/lib/libtvm_compiler.so").is_file():
                sides["stock"] = swapped = self._installed(scratch / "stock")
                swapped.variables |= stock.swap_in(self.out / "stock", swapped.site_packages)
            seconds = medians(sides, program, "--total")
        return {f"{name}_s": total for name, (total,) in seconds.items()}


def released(out: Path) -> Benchmark:
    """With that commit of this repository, installed in an environment of its own."""
    folder = out / "released"
    python = folder / "env/bin/python"
    subprocess.run([sys.executable, "-m", "venv", folder / "env"], check=True)
    archive = folder / "tvmwheel.tar"
    subprocess.run(["git", "archive", "--prefix=tvmwheel/", "-o", archive, RELEASED], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", archive], check=True)
    return Benchmark(folder, python)


CASES = (
    *("no_plan", "cold", "stock", "warm", "unchanged", "edit"),
    *("other_profile", "imports", "models"),
)
COMPARED = ("cold", "unchanged", "edit")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--no-released", action="store_true", help="measure only this version")
    parser.add_argument("--out", type=Path, default=Path("build/benchmark"))
    arguments = parser.parse_args()
    out = arguments.out.absolute()
    out.mkdir(parents=True, exist_ok=True)
    ours, record = Benchmark(out, Path(sys.executable)), out / "results.json"
    earlier = None if arguments.no_released else released(out)
    results: dict[str, Figures] = {}
    for case in arguments.cases:
        sides = {case: ours}
        if earlier and case in COMPARED:
            sides[f"{case}, released"] = earlier
        for name, side in sides.items():
            measured = {name: getattr(side, case)()}
            results = (json.loads(record.read_text()) if record.is_file() else {}) | measured
            files.write(record, json.dumps(results, indent=1))
    for case, figures in results.items():
        against = "cold" if case == "no_plan" else "stock"
        reference = results.get(against, {})
        cells = [
            f"{name} {value:.2f}"
            + (f" ({value / reference[name]:.3f} of {against})" if name in reference else "")
            for name, value in figures.items()
        ]
        print(f"{case:21}{', '.join(cells)}")


if __name__ == "__main__":
    main()

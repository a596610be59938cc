"""Compiles a tree's Thrust file in parts. Whole, it is the build's longest and largest job."""

import itertools
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from tvmwheel.build.configure.answers import Source
from tvmwheel.build.job import Job
from tvmwheel.build.speedups import instantiations, units
from tvmwheel.build.speedups.frontend import Input
from tvmwheel.build.speedups.proofs import Proofs
from tvmwheel.build.speedups.units import Unit
from tvmwheel.system import files

_CONSTANT_CAST = "const bool need_cast = std::is_same<"
_SCAN_BRANCHES = re.compile(
    r"(if \(exclusive && need_cast\) \{\s*)([^{};]+;)"
    r"(\s*\} else if \(exclusive && !need_cast\) \{\s*)([^{};]+;)"
    r"(\s*\} else if \(!exclusive && need_cast\) \{\s*)([^{};]+;)"
    r"(\s*\} else \{\s*)([^{};]+;)(?=\s*\})"
)
_CAST, _NO_CAST = "if constexpr (need_cast) ", "if constexpr (!need_cast) "
_TEXTURES = "texture_fetch_functions.h"


def parts(job: Job, sources: Mapping[str, Source], proofs: Proofs) -> Iterator[Unit]:
    for name, source in sources.items():
        if not (name.endswith(".cu") and "<thrust/" in (text := job.tree.text(name))):
            continue
        whole = without_dead_scans(text)
        stem = f"{Path(name).stem}-{files.sha256_text(name)[:8]}"
        paths = []
        for number, part in enumerate([whole, *instantiations.split(whole)]):
            paths.append(job.workspace.build / units.FOLDER / f"{stem}-{number}.cu")
            files.write(paths[-1], f'#line 1 "../tvm/{name}"\n{part}')
        found = [
            Unit(path, (source,), first_folder=(job.tree.root / name).parent) for path in paths
        ]
        whole_input, *inputs = (Input(_for_clang(job, found[0]), path) for path in paths)
        if inputs and not proofs.of_parts(whole_input, inputs):
            yield from found[1:]


def _for_clang(job: Job, unit: Unit) -> tuple[str, ...]:
    """nvcc shows no IR, so clang reads the host's side, which names each kernel by its types."""
    tools, words = job.tools, unit.flags
    blanks = job.workspace.root / "for-clang"
    files.write(blanks / "curand_mtgp32_kernel.h", "")  # clang includes it, needed or not
    # clang also includes this one, which CUDA 13 dropped. A blank must not hide CUDA 12's.
    if not (tools.cuda / "include" / _TEXTURES).exists():
        files.write(blanks / _TEXTURES, "")
    shared = [
        word.replace("--pre-include=", "-include")
        for before, word in itertools.pairwise(words)
        if before == "-isystem" or word.startswith(("-D", "-U", "-I", "-isystem", "-std", "--pre-"))
    ]
    return (
        *(
            f"{tools.prefix}/bin/clang++",
            "--no-default-config",
            f"--target={tools.platform.triple}",
        ),
        *(f"--sysroot={tools.gcc}/{tools.platform.triple}/sysroot", f"--gcc-toolchain={tools.gcc}"),
        *(f"--cuda-path={tools.cuda}", "-nocudalib", "--cuda-host-only", "--offload-arch=sm_75"),
        *("-fvisibility=hidden", *shared, f"-I{blanks}", "-x", "cuda"),
    )


def without_dead_scans(text: str) -> str:
    """Each pair of types can reach only half of its scans, and nvcc would compile them all."""
    if text.count("need_cast =") != text.count(_CONSTANT_CAST):
        return text
    return _SCAN_BRANCHES.sub(rf"\1{_CAST}\2\3{_NO_CAST}\4\5{_CAST}\6\7{_NO_CAST}\8", text)

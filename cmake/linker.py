"""Starts each link. It exports the hidden symbols that extensions may use, and lets stubs stand in
for an SDK's lazy libraries.

No linker option undoes -fvisibility=hidden, so it links copies of the objects in which those
symbols are protected. Such a symbol binds inside its library just as a hidden one does.
"""

import fnmatch
import os
import pickle
import re
import shlex
import struct
import subprocess
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

FOLDER = Path(__file__).with_name("exports")  # configure/ fills it
SECTION, SYMBOL = struct.Struct("<4xI16xQQI20x"), struct.Struct("<IBBH16x")
SYSTEM = ("-lstdc++", "-lm", "-lgcc_s", "-lpthread", "-ldl", "-lrt", "-lc")
SYMBOL_TABLE, WEAK, HIDDEN, PROTECTED = 2, 2, 2, 3


class Symbol(NamedTuple):
    name: bytes
    visibility_at: int
    is_defined: bool
    is_weak: bool


def hidden_symbols(data: bytes) -> Iterator[Symbol]:
    if not data.startswith(b"\x7fELF"):  # bitcode, for link-time optimisation
        return
    (start,), (count,) = struct.unpack_from("<Q", data, 40), struct.unpack_from("<H", data, 60)
    count = count or SECTION.unpack_from(data, start)[2]  # where 16 bits are too few
    sections = list(SECTION.iter_unpack(data[start : start + count * SECTION.size]))
    for _, offset, size, names in (each for each in sections if each[0] == SYMBOL_TABLE):
        for at in range(offset, offset + size, SYMBOL.size):
            name, info, other, section = SYMBOL.unpack_from(data, at)
            if other == HIDDEN:
                name += sections[names][1]
                yield Symbol(
                    data[name : data.index(0, name)], at + 5, section > 0, info >> 4 == WEAK
                )


def declared_name(demangled: str) -> str:
    """As clang lists it. A class stands for its tables, and `operator` for all in its scope."""
    name = re.sub(r"^[\w -]+ (for|to) |\[abi:\w+\]|(?<=\boperator)\b.*", "", demangled)
    while (shorter := re.sub(r"<[^<>]*>", "", name)) != name:
        name = shorter
    return name.partition("(")[0]


def chosen(defined: list[Symbol], patterns: set[str], library: str) -> set[bytes]:
    """A weak symbol is inline code, of which an extension compiles its own copy."""
    public = set((FOLDER / "public").read_text().split())
    strong = {each.name for each in defined if not each.is_weak}
    symbols = sorted({each.name for each in defined})
    lines = subprocess.check_output(["../toolchain/bin/c++filt", "-p"], input=b"\n".join(symbols))
    names = dict(zip(symbols, map(declared_name, lines.decode().splitlines()), strict=True))
    found = {symbol for symbol in strong if names[symbol] in public}
    matched = []
    for pattern in sorted(patterns):
        fits = re.compile(f"{fnmatch.translate(pattern)}|{fnmatch.translate(f'{pattern}::*')}")
        if matching := {symbol for symbol in symbols if fits.match(names[symbol])}:
            found |= matching
            matched.append(pattern)
    (FOLDER / f"{library}.matched").write_text("\n".join(matched))
    return found


def write_copy(name: str, copy: Path, wanted: set[bytes]) -> None:
    """An object that has none of these needs no copy."""
    data = Path(name).read_bytes()
    copy.unlink(missing_ok=True)
    if places := [each.visibility_at for each in hidden_symbols(data) if each.name in wanted]:
        changed = bytearray(data)
        for place in places:
            changed[place] = PROTECTED
        copy.write_bytes(changed)


def with_exports(arguments: list[str], library: str) -> list[str]:
    """tvmwheel's own objects, in tvmwheel/, stay as they are."""
    objects = [each for each in arguments if re.fullmatch(r"(?!tvmwheel/|-).*\.o", each)]
    folder, patterns = Path("tvmwheel-exports", library), (FOLDER / "patterns").read_text()
    # Unoptimised objects fill gigabytes, so a later link reads only those that have changed.
    folder.mkdir(parents=True, exist_ok=True)
    record = folder / "record"
    earlier: Any = pickle.loads(record.read_bytes()) if record.exists() else ({}, None)
    known, last_wanted = earlier
    record.unlink(missing_ok=True)  # it would be wrong about the copies, if this were interrupted

    def scanned(name: str) -> list[Symbol]:
        symbols = hidden_symbols(Path(name).read_bytes())
        return [each for each in symbols if each.is_defined and (patterns or not each.is_weak)]

    copies = {name: folder / f"{at}-{Path(name).name}" for at, name in enumerate(objects)}
    states = {
        name: (name, copies[name].name, os.stat(name).st_ctime_ns, patterns) for name in objects
    }
    defined = {s: known[s] if s in known else scanned(name) for name, s in states.items()}
    wanted = chosen([*chain.from_iterable(defined.values())], set(patterns.split()), library)
    for name, state in states.items():
        if state not in known or wanted != last_wanted:
            write_copy(name, copies[name], wanted)
    (folder / "next").write_bytes(pickle.dumps((defined, wanted)))
    (folder / "next").replace(record)
    made = {name: str(copy) for name, copy in copies.items() if copy.exists()}
    return [made.get(each, each) for each in arguments]


def with_lazy_last(arguments: list[str]) -> list[str]:
    """After the stubs and the system's, which then take every call that such a library could."""
    lazy = (FOLDER / "lazy").read_text().splitlines()
    folders = [each[2:] for each in arguments if each.startswith("-L")]

    def is_lazy(word: str) -> bool:
        name = word[3:] if word.startswith("-l:") else f"lib{word[2:]}.so"
        paths = [f"{folder}/{name}" for folder in folders] if word.startswith("-l") else [word]
        return any(os.path.realpath(path) in lazy for path in paths)

    moved = list(filter(is_lazy, arguments)) if lazy else []
    others = [each for each in arguments if each not in moved]
    return [*others, "-Wl,--as-needed", *SYSTEM, *moved] if moved else arguments


def expanded(arguments: list[str]) -> Iterator[str]:
    for each in arguments:
        yield from shlex.split(Path(each[1:]).read_text()) if each.startswith("@") else [each]


if __name__ == "__main__":
    target, *command = sys.argv[1:]
    command = with_lazy_last(list(expanded(command)))
    os.execv(command[0], with_exports(command, target) if "-shared" in command else command)

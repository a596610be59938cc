"""Which other packages `import tvm` is sure to import, read from the tree's Python files."""

import ast
import contextlib
import functools
import re
from collections.abc import Callable, Iterator

_PLATFORM = re.compile(r"(?i)platform|os\.name|win|darwin")


def packages(text_of: Callable[[str], str]) -> set[str]:
    """`text_of` gives a file of the tree, or nothing if there is none."""
    pending, seen, others = ["tvm"], {"tvm"}, set()
    for module in pending:
        stem = "python/" + module.replace(".", "/")
        as_package = text_of(f"{stem}/__init__.py")
        home = module if as_package else module.rpartition(".")[0]
        for parts in _imports_of(as_package or text_of(f"{stem}.py"), home, module == "tvm"):
            if parts[0] != "tvm":
                others.add(parts[0])
                continue
            chain = {".".join(parts[:end]) for end in range(2, len(parts) + 1)}
            pending += chain - seen
            seen |= chain
    return others


@functools.cache  # a tree and its copies have the same files
def _imports_of(text: str, home: str, is_top: bool) -> list[list[str]]:
    return list(_imports(text, home.split("."), is_top))


def _imports(text: str, home: list[str], is_top: bool) -> Iterator[list[str]]:
    """The top package's conditions count as met, unless they ask for the operating system."""
    statements: list[ast.stmt] = []
    with contextlib.suppress(SyntaxError, ValueError):  # verify names such a module
        statements += ast.parse(text).body
    for node in statements:
        if isinstance(node, ast.If) and is_top and not _PLATFORM.search(ast.unparse(node.test)):
            statements += node.body
        elif isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = home[: len(home) - node.level + 1] if node.level else []
            base += node.module.split(".") if node.module else []
            yield from ([*base, alias.name] for alias in node.names)

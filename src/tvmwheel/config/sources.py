"""What `--source` and a profile's `source` can name."""

import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from tvmwheel.config.profile import Patch
from tvmwheel.net.transport import checked_url
from tvmwheel.system import files
from tvmwheel.system.errors import InputError
from tvmwheel.system.redact import public_url
from tvmwheel.system.resources import CONFIGS

Kind = Literal["pypi", "url", "git", "folder", "archive"]
Batches = tuple[tuple[str, ...], ...]
_PINS = CONFIGS / "sources"


@dataclass(frozen=True)
class SourceSpec:
    kind: Kind
    location: str
    """A requirement, a URL or an absolute path. It may hold credentials."""
    sha256: str = ""
    ref: str = ""
    description: str = ""
    patches: Mapping[str, Patch] = field(default_factory=dict)
    """What a pinned source needs for a feature to build, by feature."""
    fixes: tuple[Patch, ...] = ()
    """The patches for a pinned source's own faults."""
    retired: tuple[str, ...] = ()
    """The hashes of such patches that only earlier versions applied."""

    @property
    def public(self) -> str:
        """How a lock names it. A local source has no name there, only its hash."""
        if self.kind in ("folder", "archive"):
            return ""
        return self.location if self.kind == "pypi" else public_url(self.location)


def pins() -> list[SourceSpec]:
    return [_read_pin(path) for path in sorted(_PINS.glob("*.toml"))]


def _read_pin(path: Path) -> SourceSpec:
    def patch(name: str) -> Patch:
        return Patch(name, (_PINS / name).read_text("utf-8"))

    pin = tomllib.loads(path.read_text("utf-8"))
    return replace(
        parse(pin["location"], _PINS),
        sha256=pin["sha256"],
        description=pin["description"],
        patches={feature: patch(name) for feature, name in pin["patches"].items()},
        fixes=tuple(map(patch, pin.get("fixes", ()))),
        retired=tuple(pin.get("retired", ())),
    )


def parse(text: str, relative_to: Path) -> SourceSpec:
    text = text.strip()
    if text in (path.stem for path in _PINS.glob("*.toml")):
        return _read_pin(_PINS / f"{text}.toml")
    if text.startswith("pypi:"):
        if not re.fullmatch(r"pypi:[\w.-]+==[\w.!+]+", text, re.ASCII):
            raise InputError(f"the source {text!r} is not of the form pypi:NAME==VERSION.")
        return SourceSpec("pypi", text.removeprefix("pypi:"))
    if re.match(r"[a-z+]+://", text):
        return _parse_url(text)
    path = files.resolved(
        text if text.startswith("~") else relative_to / text, f"the source {text!r}"
    )
    if not text or not path.exists():
        raise InputError(
            f"the source {text!r} does not exist.",
            "Give a folder, an archive, URL#sha256=HASH, git+URL@REF or pypi:NAME==VERSION.",
        )
    return SourceSpec("folder" if path.is_dir() else "archive", str(path))


def _parse_url(text: str) -> SourceSpec:
    parts = urlsplit(checked_url(text, "the source", has_ref=text.startswith("git+")))
    if text.startswith("git+"):
        url, _, ref = text.removeprefix("git+").rpartition("@")
        if "@" not in parts.path or not ref or ref.startswith("-"):
            raise InputError(
                f"the source {text} has no tag or commit.", "Write git+URL@TAG or @COMMIT."
            )
        return SourceSpec("git", url, ref=ref)
    digest = re.fullmatch(r"sha256=([0-9a-f]{64})", parts.fragment.lower())
    if parts.scheme not in ("http", "https", "file") or not digest:
        raise InputError(
            f"the source {text} is not an http(s) URL with a hash.",
            "Append #sha256=HASH, or write git+URL@REF for a repository.",
        )
    return SourceSpec("url", text.partition("#")[0], sha256=digest[1])


def stored_proofs() -> set[str]:
    """The hashes of the inputs for which a speed-up has been shown to change nothing."""
    return {key for path in _PINS.glob("*.proofs.txt") for key in path.read_text("utf-8").split()}


def stored_batches() -> Batches:
    """The batch plans stored beside the pins. Any tree starts from the parts that fit it."""
    plans = (json.loads(path.read_bytes()) for path in sorted(_PINS.glob("*.batches.json")))
    return tuple(tuple(batch) for plan in plans for batch in plan)

"""Settles a build's inputs, one way: from what was asked for, to a tree and a lock true for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import msgspec

from tvmwheel.build.inputs import names, sdks, solve, source, upgrading
from tvmwheel.build.inputs.tree import Tree
from tvmwheel.config import lock as locks
from tvmwheel.config import migrations, versions
from tvmwheel.config.changes import Change, of_locks, render
from tvmwheel.config.lock import FFI_PROJECT, FOR_PROFILE, Lock, patch_hashes
from tvmwheel.config.manifest import Manifest
from tvmwheel.config.profile import ResolvedProfile
from tvmwheel.config.request import Request
from tvmwheel.config.sources import SourceSpec, pins
from tvmwheel.system.context import Context
from tvmwheel.system.errors import InputError, raise_together

_RELOCK = "Run `tvmwheel lock --profile PROFILE`, or build without --locked."
_RELOCK_FOR_SOURCE = (
    "Run `tvmwheel lock` on a profile that has this `source`, or build without --locked."
)


@dataclass(frozen=True)
class Inputs:
    profile: ResolvedProfile
    lock: Lock
    tree: Tree
    lock_path: Path | None = None
    """Where a changed lock is kept."""
    earlier: Lock | None = None
    """What is there now."""
    sdks: Mapping[str, Path] = field(default_factory=dict)
    """Unpacked."""

    @property
    def version(self) -> str:
        return self.profile.version or self.tree.version()

    @property
    def place(self) -> str:
        """Builds that agree in this can share a workspace."""
        return f"{self.lock.platform}\0{self.lock.toolchain.conda.identity}\0{self.tree.root}"

    def manifest(self) -> Manifest:
        return names.manifest(self.profile, self.lock, self.tree)

    @property
    def changes(self) -> list[Change]:
        return of_locks(self.earlier.as_stored(), self.lock.as_stored()) if self.earlier else []

    def save(self, *, always: bool = False) -> None:
        """Unless `always`, a file that pins the same is left as it is written."""
        if self.lock_path and (always or self.changes or not self.earlier):
            locks.write(self.lock_path, self.lock.as_stored())

    def save_and_tell(self, context: Context) -> None:
        self.save()
        if self.changes:
            context.console.say(f"updated {self.lock_path}\n{render(self.changes)}")


@dataclass(frozen=True)
class Settling:
    """The steps from a request to its inputs. A dry run takes those that download nothing."""

    request: Request
    override: SourceSpec | None = None
    """--source. It replaces the lock's source, and leaves the lock file alone."""
    locked: bool = False
    upgrade: bool = False
    upgrade_packages: frozenset[str] = frozenset()
    upgrade_source: bool = False

    @cached_property
    def spec(self) -> SourceSpec:
        return self.override or self.request.source()

    @cached_property
    def _in_file(self) -> Lock | None:
        path = self.request.lock_path
        try:
            return locks.read(path) if path.is_file() else None
        except InputError:
            if not self.upgrade:
                raise
            return None

    @property
    def _stored(self) -> Lock | None:
        return None if self.upgrade else self._in_file

    @cached_property
    def _shipped(self) -> Lock | None:
        request = self.request
        return None if self.upgrade else solve.shipped_lock(request.profile, request.platform)

    @property
    def _stored_serves(self) -> bool:
        request = self.request
        return bool(self._stored and self._stored.serves(request.profile, request.platform))

    @property
    def serving(self) -> Lock | None:
        """A lock with a toolchain for this profile."""
        return self._stored if self._stored_serves else self._shipped

    def _refusal(self, state: str, changes: Sequence[Change] = ()) -> InputError:
        listed = f" It would change:\n{render(changes)}\n" if changes else ""
        fix = _RELOCK_FOR_SOURCE if self.override else _RELOCK
        cause = f"the lock {self.request.lock_path} is {state}."
        return InputError(f"{cause}{listed or ' '}{fix}")

    def obstacles_of_lock(self) -> list[InputError]:
        if self.locked and not self._stored_serves:
            return [self._refusal("stale" if self._stored else "missing")]
        return []

    def acquire(self, context: Context) -> source.Acquired:
        earlier, spec = self._stored or self._shipped, self.spec
        # On the command line, a branch means its tip.
        follows_ref = spec.kind == "git" and (self.override or self.upgrade_source)
        is_pinned = earlier and earlier.source.pins(spec) and not follows_ref
        pinned = earlier.source if earlier and is_pinned else None
        found = source.acquire(context, spec, self.request.profile, pinned)
        stored = self._migrated(self._stored, found)
        if self.locked and stored and (stale := self._stale_source(stored, found)):
            return replace(found, obstacles=[*found.obstacles, stale])
        return found

    def _stale_source(self, stored: Lock, found: source.Acquired) -> InputError | None:
        if self.override:  # it stands for the tree, and not for the profile's patches
            built_in = _built_in_patches()
            before, after = (
                [each for each in origin.patches if each not in built_in]
                for origin in (stored.source, found.origin)
            )
            return self._refusal("stale: the patches have changed") if before != after else None
        current = msgspec.structs.replace(stored, source=found.origin)
        moved = of_locks(stored.as_stored(), current.as_stored())
        return self._refusal("stale: the source has changed", moved) if moved else None

    def _migrated(self, lock: Lock | None, found: source.Acquired) -> Lock | None:
        return lock and migrations.of_lock(
            lock, self.spec, found.origin, solve.ffi_headers(found.tree)
        )

    def solve(self, context: Context, found: source.Acquired) -> Inputs:
        asked, platform = self.request.profile, self.request.platform
        earlier, serving = self._migrated(self._stored or self._shipped, found), self.serving
        # What a profile once asked for says nothing about the tree.
        was_asked_for = earlier and earlier.tvm_ffi_for == FOR_PROFILE and not asked.tvm_ffi
        guide = self._shipped if was_asked_for else earlier
        shared = (
            serving.toolchain
            if serving
            else solve.toolchain(context, asked, platform, upgrade=self.upgrade)
        )
        tools = solve.for_tree(context, shared, asked, platform, found.tree)
        specs = self.request.sdks()
        parts = {name: (*(sdks.part(context, each) for each in specs[name]),) for name in specs}
        tools = msgspec.structs.replace(tools, sdks=parts)
        if FFI_PROJECT in self.upgrade_packages:
            guide = None
        lock = Lock(
            platform=platform.subdir,
            source=found.origin,
            tvm_ffi=solve.tvm_ffi(context, asked, platform, found.tree, guide),
            tvm_ffi_for=FOR_PROFILE if asked.tvm_ffi else solve.ffi_headers(found.tree),
            toolchain=upgrading.upgraded(context, tools, platform, self.upgrade_packages),
            batches=earlier.batches if earlier else (),
        )
        if self.locked and earlier:
            same_source = msgspec.structs.replace(earlier, source=lock.source)
            if moved := of_locks(same_source, lock):
                raise self._refusal("stale: it does not pin what this build needs", moved)
        resolved = ResolvedProfile.of(asked, found.version, found.patches)
        unpacked = {name: sdks.unpacked(context, specs[name], parts[name]) for name in specs}
        resolved = resolved.with_sdk_versions(sdks.versions(asked, unpacked))
        if self.locked or self.override:
            return Inputs(resolved, lock, found.tree, sdks=unpacked)
        in_file = self._migrated(self._in_file, found)
        return Inputs(resolved, lock, found.tree, self.request.lock_path, in_file, unpacked)

    def settle(self, context: Context) -> Inputs:
        raise_together(self.obstacles_of_lock())
        found = self.acquire(context)
        raise_together(found.obstacles)
        return self.solve(context, found)


def _built_in_patches() -> set[str]:
    return {
        each
        for pin in pins()
        for each in (*patch_hashes([*pin.fixes, *pin.patches.values()]), *pin.retired)
    }


def settle(
    context: Context,
    request: Request,
    override: SourceSpec | None = None,
    *,
    locked: bool = False,
    upgrade: bool = False,
) -> Inputs:
    return Settling(request, override, locked, upgrade).settle(context)


def from_manifest(
    context: Context,
    record: Manifest,
    local: SourceSpec | None,
    local_sdks: Mapping[str, Sequence[SourceSpec]],
) -> Inputs:
    """The inputs of an existing wheel. The local ones supply what its manifest cannot fetch."""
    origin = record.lock.source
    if not local and not origin.location:
        raise InputError(
            f"the wheel was built from a local {origin.kind}, which its manifest knows "
            "only by hash.",
            "Give the same source tree with --source.",
        )
    spec = local or SourceSpec(origin.kind, origin.location, origin.sha256, origin.ref)
    # The manifest's profile already has a pinned source's patches.
    spec = replace(spec, patches={}, fixes=())
    profile = versions.unversioned(record.profile)  # the manifest's version holds
    acquired = source.acquire(context, spec, profile, origin if origin.pins(spec) else None)
    raise_together(acquired.obstacles)
    tree = acquired.tree
    if tree.sha256 != origin.tree_sha256:
        raise InputError(
            f"the source is not the one that the wheel was built from: its hash is {tree.sha256}, "
            f"and the manifest has {origin.tree_sha256}."
        )
    if origin.executables_sha256 not in ("", tree.executables_sha256):
        raise InputError(
            "other files of the source are executable than when the wheel was built.",
            "Give a checkout or an archive that keeps permissions.",
        )
    unpacked = sdks.again(context, record.lock.toolchain.sdks, local_sdks)
    return Inputs(record.profile, record.lock, tree, sdks=unpacked)

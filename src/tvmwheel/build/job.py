"""What each stage from configure to pack works on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from tvmwheel import __version__
from tvmwheel.build.inputs import snapshot
from tvmwheel.build.inputs.settling import Inputs
from tvmwheel.build.inputs.tree import Tree
from tvmwheel.build.workspace import Tools, Workspace
from tvmwheel.config import documents
from tvmwheel.config.lock import Lock
from tvmwheel.config.profile import ResolvedProfile
from tvmwheel.system import files, resources

CODE_SUFFIXES = (".c", ".cc", ".cpp", ".cu", ".h", ".hpp", ".cuh")


@dataclass(frozen=True)
class Job:
    profile: ResolvedProfile
    lock: Lock
    source: Tree
    """As it was hashed. Its folder may have changed since."""
    tree: Tree
    """The workspace's copy of it."""
    tools: Tools
    workspace: Workspace
    is_editable: bool = False

    @classmethod
    def start(
        cls, inputs: Inputs, install: Callable[[], Tools], workspace: Workspace, use_cache: bool
    ) -> Self:
        """Copies the tree first, because installing the tools can take minutes."""
        if snapshot.take(inputs.tree, *workspace.snapshot):
            workspace.unfinished.unlink(missing_ok=True)
        tools, settled = install(), documents.encode([inputs.profile, inputs.lock])
        workspace.clear_unless_resuming(settled, tools, resources.fingerprint(), use_cache)
        job = cls(inputs.profile, inputs.lock, inputs.tree, inputs.tree, tools, workspace)
        return job.with_written_files()

    def with_written_files(self) -> Self:
        """After a step of the tree's own build, which may write into its copy."""
        return replace(self, tree=snapshot.current(self.source, *self.workspace.snapshot))

    @property
    def written(self) -> list[str]:
        """The files of the tree that its build has added, changed or removed."""
        return sorted({name for name, _ in self.source.hashes.items() ^ self.tree.hashes.items()})

    @property
    def mark(self) -> str:
        """A symbol that only this wheel has. The loader shows it to who mixes two wheels."""
        settings = documents.encode([self.profile, self.lock.toolchain, self.lock.tvm_ffi])
        # The lock's hash is of the whole tree, of which a source distribution has only a part.
        digest = files.sha256_text(__version__, self.lock.source.tree_sha256, settings)
        return f"this_library_was_built_against_another_tvm_wheel_{digest[:16]}"

    @property
    def layout(self) -> str:
        """A hash of all that may decide which headers exist, the generated ones too."""
        entries = (
            name
            if name.endswith(CODE_SUFFIXES)
            else f"{name} {digest} {name in self.tree.executables}"
            for name, digest in sorted(self.tree.hashes.items())
            if not name.startswith("python/tvm/")
        )
        settings = documents.encode(
            [self.profile.features, self.profile.cmake, self.lock.toolchain]
        )
        return files.sha256_text(settings, self.lock.tvm_ffi, *entries)[:24]

"""Here because it installs a second CUDA toolchain, which is too slow for the quick tests."""

from support.project import GPU_FEATURES, Project

from tvmwheel.system.files import sha256_file


def test_a_toolchain_installed_under_a_space_gives_the_same_bytes(tmp_path, built):
    project = Project(tmp_path, cache_name="my cäche", features=GPU_FEATURES)
    (project.cache / "toolchains").unlink()
    project.build()
    assert sha256_file(project.wheel) == sha256_file(built("single"))

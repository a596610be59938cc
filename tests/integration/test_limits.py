"""Files from elsewhere: one line of error, quickly, under a memory cap."""

import gzip
import resource
import tarfile
import zipfile

import pytest
from support import wheels
from support.project import tvmwheel

WHEEL = "tvm_x-1-py3-none-any.whl"


def refused(*arguments, **options):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (600 << 20, 600 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    (line,) = tvmwheel(*arguments, expect=2, preexec_fn=cap, **options).stderr.splitlines()
    return line


@pytest.mark.parametrize(
    ("size", "command"),
    [(1 << 30, ("profiles", "show")), (1 << 30, ("doctor", "--log")), (65 << 30, ("doctor",))],
)
def test_an_oversized_file(tmp_path, size, command):
    with (tmp_path / "huge").open("wb") as sparse:
        sparse.truncate(size)
    assert "over the limit" in refused(*command, tmp_path / "huge")


def test_an_endless_log():
    with open("/dev/zero", "rb") as endless:
        assert "over the limit" in refused("doctor", "--log", "-", stdin=endless)


@pytest.mark.parametrize(
    ("kind", "message"), [(tarfile.REGTYPE, "GiB unpacked"), (tarfile.XHDTYPE, "not a whole")]
)
def test_an_archive_that_claims_too_much(tmp_path, kind, message):
    entry = tarfile.TarInfo("x")
    entry.size, entry.type = 9 << 30, kind
    (tmp_path / "bomb.tar").write_bytes(
        gzip.compress(entry.tobuf(tarfile.GNU_FORMAT) + bytes(1 << 20))
    )
    assert message in refused("doctor", tmp_path / "bomb.tar")


def test_a_cut_or_foreign_wheel(tmp_path, built):
    (tmp_path / WHEEL).write_bytes(built("plain").read_bytes()[:5000])
    assert "not a whole wheel" in refused("verify", tmp_path / WHEEL)
    assert "not an exported .so" in refused("doctor", tmp_path / WHEEL)
    assert "not a text log" in refused("doctor", "--log", tmp_path / WHEEL)
    assert "not named like a wheel" in refused("verify", __file__)
    with zipfile.ZipFile(tmp_path / WHEEL, "w") as archive:
        archive.writestr("x-1.dist-info/METADATA", "Name: x")
    assert "not a TVM wheel" in refused("verify", tmp_path / WHEEL)


def test_a_wheel_cannot_write_outside(tmp_path, built):
    escaping = wheels.rewrite(
        built("plain"), tmp_path, lambda members: members.update({f"{tmp_path}/out": b""})
    )
    assert "outside its folder" in refused("verify", escaping)
    assert "outside its folder" in tvmwheel("diff", built("plain"), escaping).stdout
    assert not (tmp_path / "out").exists()

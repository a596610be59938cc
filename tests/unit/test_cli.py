import json
import subprocess
import sys

import pytest
from support.project import tvmwheel


@pytest.mark.parametrize(
    "arguments",
    [
        ("build", "--profile", "cpu", "--no-such-flag"),
        ("build", "--profile", "cpu", "--jobs", "many"),
        ("build",),
        ("no-such-command",),
        ("build", "--profile", "cpu", "--sorce", "https://me:s3cret@host.test/x"),
        ("build", "--profile", "cpu", "--source", "https://me:s3cret/x@host.test/x"),
        ("build", "--profile", "cpu", "--source", "me:s3cret@host.test/x"),
    ],
)
def test_every_error_is_json_with_its_exit_code(arguments):
    result = tvmwheel(*arguments, "--json", expect=2)
    answer = json.loads(result.stdout)
    assert answer["exit_code"] == 2 and answer["error"] in result.stderr
    assert "s3cret" not in result.stderr


def test_the_build_command_starts_without_the_slow_libraries():
    program = "import sys, tvmwheel.cli, tvmwheel.commands.build; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "tvmwheel.net.download" in loaded
    assert not {"elftools", "httpx2", "rich", "unearth", "yaml"} & set(loaded)

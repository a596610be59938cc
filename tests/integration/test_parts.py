"""A Thrust file that is compiled in parts behaves as it does whole."""

import pytest
from support import wheels
from support.project import CHECKOUT

pytestmark = pytest.mark.slow

TEMPLATES = (CHECKOUT / "tests/fixtures/templates.cu").read_text()
FILE = "src/runtime/contrib/templates.cu"
BESIDE = """
#define BESIDE 1000
#define JOIN(a, b) a##b
#define NAMED(line) JOIN(registered, line)
#define TVM_REGISTER_GLOBAL static mini::Register NAMED(__LINE__)
"""
LINE = TEMPLATES[: TEMPLATES.index("__LINE__")].count("\n") + 1


@pytest.fixture
def project(project):
    project.write(FILE, TEMPLATES)
    project.write("src/runtime/contrib/beside.h", BESIDE)
    project.append(
        "CMakeLists.txt",
        f"target_sources(tvm_thrust_objs PRIVATE {FILE})\n"
        "set_property(TARGET tvm_thrust_objs PROPERTY CUDA_STANDARD 14)\n",
    )
    return project


@pytest.mark.parametrize(
    ("keys", "standard", "objects"),
    [
        ({"speedups": True}, 14, 2),
        ({"speedups": False}, 14, 1),
        ({"cuda": {"version": "13.0"}}, 17, 2),  # its Thrust needs C++17
    ],
)
def test_the_answers_and_line_numbers_are_the_same(project, keys, standard, objects):
    project.edit("CMakeLists.txt", "CUDA_STANDARD 14", f"CUDA_STANDARD {standard}")
    project.configure(features=["cuda", "thrust"], **keys)
    project.build()
    assert len(list(project.workspace.glob("build/**/templates*.cu.o"))) == objects
    python = wheels.install(project.root / "env", project.wheel)
    assert wheels.evaluate(python, "[call('mini.measure'), call('mini.line')]") == [2121, LINE]


def test_an_error_in_a_part_names_the_users_own_file(project):
    project.edit(FILE, "__LINE__", "T::missing")
    project.configure(features=["cuda", "thrust"])
    assert f"{project.tree / FILE}({LINE}): error" in project.build(expect=3).stderr


def test_a_file_whose_header_has_state_of_its_own_compiles_whole(project):
    project.append("src/runtime/contrib/beside.h", "static int started = rand();\n")
    project.configure(features=["cuda", "thrust"])
    project.build()
    assert len(list(project.workspace.glob("build/**/templates*.cu.o"))) == 1


@pytest.mark.parametrize("tests_it", [False, True])
def test_ptx_is_shared_unless_the_source_tests_the_architecture(project, tests_it):
    project.write(FILE, '#include "beside.h"\n__global__ void kernel(int* out) { *out = BESIDE; }')
    ampere = "#if __CUDA_ARCH__ >= 800\n#undef BESIDE\n#define BESIDE 8\n#endif\n"
    project.append("src/runtime/contrib/beside.h", ampere * tests_it)
    project.configure(features=["cuda", "thrust"], cuda={"architectures": [75, 80]})
    project.build()
    commands = (project.workspace / "build/compile_commands.json").read_text()
    assert ("arch=compute_80,code=sm_80" in commands) == tests_it
    assert ("arch=compute_75,code=sm_80" in commands) != tests_it

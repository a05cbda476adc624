import pytest

from forge.relay.protected_files import gate_globs
from forge.text.globs import governs

TRACKED = {"check.sh", "ci/run tests.sh", "tests/test_a.py", "app.py", "web/Makefile", "tools/verify.py", "web/t.sh"}


@pytest.mark.parametrize(
    ("command", "kept", "free"),
    [
        (["./check.sh"], "check.sh", "app.py"),
        (["sh", "ci/run tests.sh"], "ci/run tests.sh", "check.sh"),
        (["sh", "-c", "ruff check app.py && bash ./check.sh"], "check.sh", "app.py"),
        (["sh", "-c", "cd web && sh t.sh"], "web/t.sh", "app.py"),
        (["sh", "-c", "cd web && make"], "web/Makefile", "app.py"),
        (["pytest", "tests/test_a.py::test_one"], "tests/test_a.py", "tests/test_b.py"),
        (["pytest", "tests"], "pytest.ini", "tests/test_a.py"),
        (["python", "-m", "pytest"], "pytest/__main__.py", "app.py"),
        (["python", "-m", "tools.verify"], "tools/verify.py", "tools/other.py"),
        (["make", "test"], "GNUmakefile", "web/Makefile"),
        (["make", "-C", "web", "test"], "web/Makefile", "app.py"),
    ],
)
def test_the_files_that_make_up_a_gate(command, kept, free):
    globs = gate_globs(command, TRACKED)
    assert any(governs(glob, kept) for glob in globs)
    assert not any(governs(glob, free) for glob in globs)

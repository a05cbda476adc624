import pytest

from forge.formats.transcripts.error_classes import classify


@pytest.mark.parametrize(
    ("output", "name"),
    [
        ("<tool_use_error>File has not been read yet.</tool_use_error>", "edit-before-read"),
        ("String to replace not found in file.", "edit-mismatch"),
        ("FAILED tests/test_a.py::test_timeout - Permission denied", "test-failure"),
        ("noise\n" * 5000 + "1 failed, 9 passed", "test-failure"),
        ("Exit code 1\n0 failed", "command-failed"),
        ("Command timed out after 2m", "timeout"),
        ("sh: 1: pnpm: not found", "command-not-found"),
        ("Traceback (most recent call last):\nModuleNotFoundError: No module named 'x'", "missing-dependency"),
        ("a.ts(1,2): error TS2322", "type-error"),
        ("CONFLICT (content): in a.py", "git-conflict"),
        ("curl: (6) Could not resolve host", "network-error"),
        ("connection to server at db, port 5432 failed: Connection refused", "network-error"),
        ("File does not exist.", "file-not-found"),
        ("ls: 无法访问 'x': 没有那个文件或目录", "file-not-found"),
        ("Something odd", "tool-error"),
    ],
)
def test_classes(output, name):
    assert classify(output).name == name

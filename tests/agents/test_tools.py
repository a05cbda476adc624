import json

import pytest

from forge.agents.tools import Tools

SECRET = "ghp_" + "a1B2" * 9


@pytest.fixture
def use(repo):
    tools = Tools(repo.root, None)
    return lambda tool, **arguments: tools.use(tool, json.dumps(arguments))


def test_no_tool_leaves_the_worktree(use, repo, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "notes").write_text("private")
    (repo.root / "folder").symlink_to(outside)
    (repo.root / "file").symlink_to(outside / "notes")
    paths = ["../outside/notes", str(outside / "notes"), "folder/notes", "folder/new", "file", "..\\outside\\notes"]
    for path in [*paths, ".git/config", ".GIT/config", ".git./config", "a/.git/config", "C:/notes", "", "a\0"]:
        results = [
            use("read_file", path=path),
            use("write_file", path=path, content="x"),
            use("delete_file", path=path),
        ]
        results.append(use("edit_file", path=path, old_text="private", new_text="x"))
        assert all(result.startswith("Error: Give a path") for result in results), path
    assert use("search", text="private") == "No matches."
    assert {file.name: file.read_text() for file in outside.iterdir()} == {"notes": "private"}


def test_listing_and_searching_skip_what_git_ignores(use, repo):
    for path, content in {
        ".gitignore": "build/",
        "build/a.py": "Limit",
        "src/告警.py": "\nLIMIT = 50",
        "b": b"\0",
    }.items():
        repo.write(path, content)
    assert use("delete_file", path="README.md") == "Deleted README.md."
    assert use("list_files", path=".").splitlines() == [".gitignore", "b", "src/告警.py"]
    assert use("list_files", path="src/") == use("list_files", path="*.py") == "src/告警.py"
    assert use("search", text="limit") == "src/告警.py:2: LIMIT = 50"
    assert "binary" in use("read_file", path="b")


def test_a_long_file_is_read_in_parts_with_nothing_lost(use, repo):
    lines = [f"line {number}" for number in range(4000)]
    repo.write("long", "\n".join(lines))
    *first, advice = use("read_file", path="long").splitlines()
    assert f"first_line={len(first) + 1}" in advice
    assert first + use("read_file", path="long", first_line=len(first) + 1).splitlines() == lines


def test_an_edit_needs_one_match_and_keeps_the_files_form(use, repo):
    script = repo.write("run.sh", b"\xef\xbb\xbfone\r\ntwo\r\ntwo\r\n")
    script.chmod(0o755)
    mode = script.stat().st_mode
    assert "2 times" in use("edit_file", path="run.sh", old_text="two", new_text="x")
    assert "not in the file" in use("edit_file", path="run.sh", old_text="", new_text="x")
    use("edit_file", path="./run.sh", old_text="one\ntwo", new_text="1\n2")
    assert (script.read_bytes(), script.stat().st_mode) == (b"\xef\xbb\xbf1\r\n2\r\ntwo\r\n", mode)


def test_a_secret_is_neither_shown_nor_overwritten_by_its_mask(use, repo):
    repo.write("settings", f"key {SECRET}\nlimit 40\n")
    shown = use("read_file", path="settings")
    assert SECRET not in shown + use("search", text="key")
    assert use("write_file", path="settings", content=shown.replace("40", "50")).startswith("Error")
    use("edit_file", path="settings", old_text="40", new_text="50")
    assert repo.read("settings") == f"key {SECRET}\nlimit 50\n"


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("read_file", {}),
        ("read_file", {"path": 3}),
        ("read_file", {"path": "README.md", "lines": 3}),
        ("read_file", {"path": "missing"}),
        ("write_file", {"path": "README.md/inner", "content": ""}),
        ("write_file", {"path": "\ud800", "content": ""}),
        ("delete_file", {"path": "missing"}),
        ("run_gate", {}),
    ],
)
def test_misuse_is_told_to_the_model(use, tool, arguments):
    assert use(tool, **arguments).startswith("Error: ")

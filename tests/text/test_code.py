import pytest

from forge.text.code import is_same_code


@pytest.mark.parametrize(
    ("path", "old", "new", "is_same"),
    [
        ("a.ts", "f('x', [1]) // old\n", 'f(\n  "x",\n  [1,],\n);\n', True),
        ("a.go", "// Sends.\nx := 1\n", "x  :=  1 /* once */\n", True),
        ("a.py", 'run(\n    """SELECT 1"""\n)\n', 'run(\n    """DROP TABLE a"""\n)\n', False),
        ("a.py", 'x = ("a",)\n', 'x = ("a")\n', False),
        ("a.sh", "echo '$HOME'\n", 'echo "$HOME"\n', False),
        ("a.go", "//go:build linux\n", "//go:build windows\n", False),
        ("a.c", "if(x);y();\n", "if(x) y();\n", False),
        ("a.yml", "a:\n  b: 1\n  c: 2\n", "a:\n  b: 1\nc: 2\n", False),
        ("a.yml", "a: 1  # one\n\nb: 2\n", "a: 1\nb: 2\n", True),
        ("a.sh", "rm -r /tmp/x\n", "rm -r / tmp/x\n", False),
        ("a.unknown", "a # b\n", "a # c\n", False),
    ],
)
def test_only_comments_and_formatting_are_ignored(path, old, new, is_same):
    assert is_same_code(path, old.encode(), new.encode()) == is_same


def test_strings_in_another_encoding_are_told_apart():
    assert not is_same_code("A.java", 'String a = "是";'.encode("gbk"), 'String a = "否";'.encode("gbk"))

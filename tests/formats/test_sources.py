"""What is read from manifests, commit messages and docs."""

import pytest

from forge.formats.commit_reasons import read_message
from forge.formats.dependencies import dependencies
from forge.formats.markdown.doc_parts import doc_parts


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("requirements.txt", "redis \\\n    --hash=sha256:00"),
        ("Cargo.toml", '[package]\nversion = "1.0"\nedition = "2021"\n[dependencies]\nredis = "0.25"'),
        ("pyproject.toml", 'requires-python = ">=3.11"\nlicense = {text = "MIT"}\ndependencies = ["redis>=5"]'),
        ("package.json", '"version": "1.0.0",\n"description": "3D viewer",\n"test": "git diff",\n"redis": "^4"'),
    ],
)
def test_a_manifests_metadata_is_not_a_dependency(path, text):
    assert [found.name for found in dependencies(path, text.split("\n"))] == ["redis"]


@pytest.mark.parametrize(
    ("subject", "is_kept"),
    [("Merge tag and label tables", True), ("Merge branch 'a' into b", False), ("Merge pull request #1 from a", False)],
)
def test_only_a_merge_commits_subject_is_replaced(subject, is_kept):
    assert read_message(f"{subject}\n\nOne is enough").subject == (subject if is_kept else "One is enough")


def test_a_docs_headings():
    parts = doc_parts(["# Using C#", "```x``` is code.", "", "# Next ##", "Text."], "doc")
    assert [part.title for part in parts] == ["Using C#", "Using C# › Next"]

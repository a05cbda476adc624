import json
import shutil

import pytest

NYGARD = "# {number}. {title}\n\nDate: 2020-01-0{number}\n\n## Status\n\n{status}\n\n## Decision\n\nWe will.\n"
ODD = {
    "20230101-x.md": "# Dated\n\nStatus: Accepted\n",
    "0003-a.md": NYGARD.format(number=3, title="First three", status="Superceded by [it](0003-b.md)"),
    "0003-b.md": NYGARD.format(number=3, title="Second three", status="Accepted"),
    "sub/setext.md": "Setext title\n============\n\nStatus: proposed\n",
    "untitled.md": "## Context\n\nWidths.\n\n## Decision\n\nWe will use tabs.\n",
    "README.md": "# Decisions\n\n- [a](0003-a.md)\n",
}


def test_odd_records_are_all_read_in_place(repo):
    repo.commit(files={f"doc/adr/{name}": text for name, text in ODD.items()})
    result = repo.json("import", "adr", "doc/adr")
    assert [skipped["path"] for skipped in result["skipped"]] == ["doc/adr/README.md"]
    nodes = repo.json("node", "list")["nodes"]
    assert sorted(result["records"]) == [node["path"] for node in nodes]
    assert [(node["title"], node["status"]) for node in nodes] == [
        *(("First three", "superseded"), ("Second three", "accepted"), ("Dated", "accepted")),
        *(("Setext title", "proposed"), ("untitled", None)),
    ]
    assert nodes[1]["supersedes"] == ["doc/adr/0003-a.md"]
    assert repo.git("show", "--name-only", "--format=") == "forge.toml"
    assert repo.json("import", "adr", "doc/adr")["commit"] is None
    assert [problem["code"] for problem in repo.json("check")["problems"]] == ["duplicate-number"]


def test_a_folder_outside_is_copied_byte_for_byte_and_never_over_an_edit(repo, tmp_path):
    data = b"\xef\xbb\xbf# 1. Tabs  \r\n\r\nStatus: Accepted"
    (tmp_path / "adr").mkdir()
    (tmp_path / "adr/0001-tabs.md").write_bytes(data)
    (path,) = repo.json("import", "adr", "../adr")["records"]
    assert (repo.root / path).read_bytes() == data
    assert repo.json("import", "adr", "../adr")["records"] == [path]
    repo.commit(files={path: "# Edited\n"})
    assert "not overwritten" in repo.refused("import", "adr", "../adr")["message"]


def test_an_adopted_folder_gets_new_decisions_in_its_own_numbering_and_dialect(repo):
    settings = "\ufeff# ours\r\n[gates]\r\ntest = ['make']\r\n"
    repo.commit(
        files={"forge.toml": settings, "adr/0007-tabs.md": NYGARD.format(number=7, title="Tabs", status="Accepted")}
    )
    repo.json("import", "adr", "adr", "--adopt")
    assert repo.read("forge.toml").startswith(settings)
    made = repo.json("decide", "Spaces", "--because", "diffs", "--supersedes", "ADR-7")
    assert made["decision"] == "adr/0008-spaces.md"
    assert "# 8. Spaces\n" in repo.read(made["decision"])
    assert "## Status\n\nSuperseded by [" in repo.read("adr/0007-tabs.md")
    assert repo.json("artifact", "adr")["paths"] == [made["decision"]]
    assert repo.json("check", "--strict")["problems"] == []


@pytest.mark.parametrize("folder", ["missing", ".", ".git"])
def test_a_folder_that_cannot_hold_records_is_refused(repo, folder):
    repo.commit(files={"0001-a.md": "# 1. A\n\nStatus: Accepted\n"})
    assert repo.refused("import", "adr", folder)["code"] in ("not-a-folder", "bad-value", "no-records")


def test_real_folders_are_read_unchanged_through_the_commands(repo, sample_data):
    truth = [json.loads(line) for line in (sample_data / "adr/truth.jsonl").read_text("utf-8").splitlines()]
    shutil.copytree(sample_data / "adr", repo.root / "adr")
    repo.commit()
    for name in {item["set"] for item in truth}:
        repo.json("import", "adr", f"adr/{name}")
    nodes = {node["path"]: node for node in repo.json("node", "list")["nodes"]}
    pairs = [(item, nodes.get(f"adr/{item['set']}/{item['file']}")) for item in truth]
    assert sum(item["is_record"] == bool(node) for item, node in pairs) >= 0.98 * len(pairs)
    records = [(item, node) for item, node in pairs if node and item["is_record"]]
    for key in ("status", "date"):
        assert sum(item[key] == node[key] for item, node in records) >= 0.97 * len(records)
    assert repo.git("status", "--porcelain") == ""
    assert len(repo.git("log", "--oneline", "--", "adr").splitlines()) == 1

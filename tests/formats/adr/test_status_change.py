import pytest

from forge.formats.adr import set_status
from forge.model.node import DECISION_STATUSES
from forge.text.file import TextFile
from tests.formats.adr.layouts import LAYOUTS
from tests.formats.adr.records import linked, read, sample_folders

TODAY = "2027-01-02"
SUCCESSOR = ("0099-new (2) 队列.md", "Only a [part]; was | rejected。2020-01-01")


def assert_round_trips(file, path="docs/adr/0007-queue.md", statuses=DECISION_STATUSES):
    before = read(file.raw, path)
    for status in statuses:
        changed = set_status(file, status, TODAY)
        after = read(changed.raw, path)
        blank = {"links": (), "substance": "", "problems": ()}
        assert after._replace(**blank) == before._replace(**blank, status=status), changed.raw
    for status in ("deprecated", "superseded"):
        changed = set_status(file, status, TODAY, SUCCESSOR)
        after = read(changed.raw, path)
        assert (after.status, after.date, after.title) == (status, before.date, before.title), changed.raw
        assert (SUCCESSOR[0], True) in [(x.target, x.href) for x in after.links if x.relation == "superseded_by"]
        assert set_status(changed, status, TODAY, SUCCESSOR) == changed
    assert len(set(file.lines) - set(changed.lines)) <= 1
    restored = read(set_status(changed, "accepted", TODAY).raw, path)
    assert (restored.status, linked(restored, "superseded_by")) == ("accepted", []), changed.raw


@pytest.mark.parametrize(
    "text", [*LAYOUTS, "# Queue\n", "No title.\n", "# Queue\nText.\n", "# Queue\n\n## Status\n\n## Context\n"]
)
def test_every_layout_round_trips(text):
    assert_round_trips(TextFile(text))


def test_real_records_round_trip(sample_data):
    for records in sample_folders(sample_data):
        for path, document in records.items():
            assert_round_trips(document.file, path, ["rejected"])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("## Status\n\nAccepted\n", "## Status\n\nSuperseded by [New](9.md)\n"),
        ("* Status: accepted <!-- optional -->\n", "* Status: superseded by [New](9.md) <!-- optional -->\n"),
        ("|Status|**Approved**|\n|-|-|\n", "|Status|**Superseded by [New](9.md)**|\n|-|-|\n"),
        ("## 状态\n\n2024/03/15 通过\n", "## 状态\n\n2024/03/15 通过\n\n2027/01/02 已被 [New](9.md) 取代\n"),
        (
            "- 狀態：已接受（2024-03-15）\n",
            "- 狀態：已被 [New](9.md) 取代（2027-01-02）；原為 已接受（2024-03-15）\n",
        ),
        ("状態: 採用\n", "状態: [New](9.md) により置換済み\n"),
        ("## 背景\n", "状态：已被 [New](9.md) 取代\n\n## 背景\n"),
        ("## Status\n\n## Context\n", "## Status\n\nSuperseded by [New](9.md)\n\n## Context\n"),
    ],
)
def test_the_change_is_in_the_records_own_words(before, after):
    changed = set_status(TextFile(f"# Queue\n\n{before}"), "superseded", TODAY, ("9.md", "New"))
    assert changed.raw == f"# Queue\n\n{after}"


def test_frontmatter_keeps_its_comments_bom_and_line_ends():
    file = TextFile.decode(b'\xef\xbb\xbf---\r\nStatus: "accepted" # now\r\n---\r\n# Queue\r\n')
    changed = set_status(file, "superseded", TODAY, ("9.md", "New"))
    assert (
        changed.encode()
        == b'\xef\xbb\xbf---\r\nStatus: "superseded" # now\r\nsuperseded-by: 9.md\r\n---\r\n# Queue\r\n'
    )
    assert set_status(changed, "accepted", TODAY) == file


def test_a_second_successor_joins_the_first():
    for text in ("# Queue\n\nStatus: Accepted\n", "---\nstatus: accepted\n---\n# Queue\n"):
        file = set_status(TextFile(text), "superseded", TODAY, ("8.md", "One"))
        file = set_status(file, "superseded", TODAY, ("9.md", "Two"))
        assert sorted(linked(read(file.raw), "superseded_by")) == ["8.md", "9.md"]

import pytest

from tests.formats.adr.layouts import LAYOUTS
from tests.formats.adr.records import linked, read


@pytest.mark.parametrize("text", LAYOUTS)
def test_every_layout_gives_the_same_answers(text):
    node = read(text)
    assert (node.title, node.status, node.date, node.number) == ("Queue", "accepted", "2024-03-15", 7)


WORDINGS = {
    "proposed": ["Draft", "In review", "Pending", "提议中（简报）", "待審核", "提案中", "承認待ち"],
    "accepted": [
        *(
            "Partially Implemented",
            "~~Proposed~~ Accepted",
            "Proposed → Accepted",
            "Active",
            "已落地",
            "採用",
        ),
        *(
            "Accepted (partly superseded by ADR-9)",
            "Accepted; storage superseded by ADR-9",
            ":tada: Accepted",
        ),
        *(
            "Proposed | **Accepted** | Rejected",
            "Accepted\n\nSuperseded by: none",
            "已接受（§3 被 ADR-9 取代）",
        ),
        "Accepted\n\nAmended by [9. Other](0009-other.md)\n\nSupersedes [3. Old](0003-old.md)",
        "Accepted\n\n- Proposed: being discussed\n- Rejected: turned down\n- Deprecated: no longer advised",
    ],
    "rejected": ["REJECTED", "Declined", "已否决", "不採用", "却下"],
    "deprecated": [
        "Deprecated",
        "Obsolete",
        "已廢棄",
        "非推奨",
        "[ADR-9](9.md) により廃止",
        "![Deprecated](x.svg)",
    ],
    "superseded": [
        *("Superceded by ADR-9", "Accepted\n\nSuperseded by ADR-9", "Accepted, superseded by ADR-9"),
        *(
            "已被 ADR-9 取代",
            "已取代",
            "廃止（ADR-9 で置換）",
            "置き換え済み",
            "Superseded by [Read-only part](9.md)",
        ),
    ],
    None: [
        *(
            "Not yet accepted",
            "TBD",
        ),
        *(
            "[Proposed | Accepted | Superseded by ADR-XXX]",
            "提议 / 采纳 / 废弃",
            "Supersedes ADR-3",
            "Accepted?",
        ),
        *("Active connections are listed here.", "Parked\n\nProposed by the PM", "未承認"),
        "- Proposed: being discussed\n- Accepted: we follow it\n- Deprecated: no longer advised",
    ],
}


@pytest.mark.parametrize(
    ("written", "status"),
    [(written, status) for status, wordings in WORDINGS.items() for written in wordings],
)
def test_status_wordings(written, status):
    assert read(f"# Queue\n\n## Status\n\n{written}\n\n## Context\n").status == status


@pytest.mark.parametrize(
    "example",
    [
        "```\n# x\nStatus: rejected\nSupersedes [[X]]\n```",
        "    # x\n    Status: rejected",
        "`Status: rejected`\n\n`# x` and `[[X]]`",
        "<!--\n# x\nStatus: rejected\nSuperseded by [[X]]\n-->",
    ],
)
def test_code_and_comments_state_nothing(example):
    node = read(f"{example}\n\n# Queue\n\n{example}\n")
    assert (node.title, node.status, node.links) == ("Queue", None, ())


@pytest.mark.parametrize(
    "title", ["2026-04-11", "1234e56", "3 replicas", "2FA", "2024: the plan", "ADR format", "1.5 GB"]
)
def test_titles_that_only_look_numbered_are_whole(title):
    assert read(f"# {title}\n", "docs/adr/0003-x.md").title == title
    assert read(f'---\ntitle: "{title}"\ncontent: a\nhandler: b\n---\n# Other\n').title == title


def test_unquoted_frontmatter_titles_are_strings():
    assert [read(f"---\ntitle: {title}\n---\n").title for title in ("2026-04-11", "1234e56")] == [
        "2026-04-11",
        "1234e56",
    ]


@pytest.mark.parametrize(
    "heading",
    [
        *("7 Use `x`", "0007 - Use `x`", "ODH-ADR-0007 - Use `x`", "ADR: Use `x`", "**ADR-7: Use `x`**"),
        *(
            "Architecture Decision Record: 7. Use `x`",
            "Decision 7: Use `x`",
            "Use [`x`](http://x) (ADR-0007)",
        ),
        *("【ADR-007】Use `x`", "7、Use `x`", "[ADR] Use `x`", "ADR #7 Use `x` #"),
    ],
)
def test_numbers_and_labels_leave_the_title(heading):
    assert read(f"# {heading}\n").title == "Use `x`"


def test_no_title_is_the_file_name():
    assert read("## Context\n\nText.\n").title == "0007-queue"


@pytest.mark.parametrize(
    ("path", "number"),
    [
        ("adr/0003-a.md", 3),
        ("adr/old/3-b.md", 3),
        ("adr/ADR-3.md", 3),
        ("adr/adr003_a.md", 3),
        ("adr/0003-a/README.md", 3),
        ("adr/0003队列.md", 3),
        ("adr/20230101-x.md", None),
        ("adr/2023-01-01-x.md", None),
        ("adr/S3-buckets.md", None),
        ("ontology/Decision/3-replicas-7q2m.md", None),
        ("ontology/Decision/0003-use-nats.md", 3),
    ],
)
def test_numbers(path, number):
    assert read("# Queue\n", path).number == number


def test_a_date_in_the_name_stands_in_for_a_missing_one():
    text = "# Queue\n\n- Status: superseded by [20240505-y](20240505-y.md)\n"
    assert read(text, "adr/20230101-x.md").date == "2023-01-01"


@pytest.mark.parametrize(
    ("text", "older", "newer"),
    [
        ("## Status\n\nSuperceded by [9. New](0009-new%20one.md#top)", [], ["0009-new one.md"]),
        ("## Status\n\nAccepted\n\nSupercedes [3](3.md)\nSupersedes [4](4.md)", ["3.md", "4.md"], []),
        ("## Status\n\nSuperseded by\n[New](9.md) and ADR 10", [], ["9.md", "ADR-10"]),
        ("Status: Accepted (supersedes ADR-0003, ADR-0004)", ["ADR-3", "ADR-4"], []),
        ("Status: Superseded (see ADR-9)", [], ["ADR-9"]),
        ("- **Supersedes:** 3 (the old queue), [[old]]\n- **Superseded by:** N/A", ["ADR-3", "old"], []),
        ("Status: Superseded by [ADR 9. New](0009-new.html)", [], ["ADR-9"]),
        ("> This ADR has been superseded by [New](9.md).", [], ["9.md"]),
        ("## Links\n\n* Superseded by [New](9.md)\n* ADR-2 is superseded by ADR-5", [], ["9.md"]),
        ("## Decision\n\nThis decision replaces ADR-3.\n\n- Replaces `NOTES.md`", ["ADR-3"], []),
        ("- 状态：已被 [ADR-9](9.md) 替代（2024-01-01）\n- 取代：[ADR-3](3.md)", ["3.md"], ["9.md"]),
        ("- 状态：已取代（见 [ADR-9](9.md)）", [], ["9.md"]),
        ("## ステータス\n\n廃止（ADR-9により置換）", [], ["ADR-9"]),
        ("## ステータス\n\n承認\n\n[ADR-3](3.md) を置き換える", ["3.md"], []),
        ("Supersedes: ADR-3 §1\n\nSupersedes: ADR-4 (one clause only)\n\nSupersedes: ADR-5 Phase 2", [], []),
        ("## Status\n\nPartly superseded by ADR-9\n\nAmends ADR-3", [], []),
        ("## Decision\n\nThese ranges have been superseded by [New](9.md).", [], []),
    ],
)
def test_supersession(text, older, newer):
    node = read(f"# Queue\n\n{text}\n")
    assert (linked(node, "supersedes"), linked(node, "superseded_by")) == (older, newer)
    assert (node.status == "superseded") == bool(newer)
    assert all(link.href == link.target.endswith(".md") for link in node.links if link.relation != "mentions")


def test_supersession_in_frontmatter_is_linked_once():
    node = read("---\nstatus: superseded by ADR-0009\nsupersedes: old\nSuperseded-By: 0010-x\n---\n# Queue\n")
    assert (linked(node, "supersedes"), linked(node, "superseded_by")) == (["old"], ["0010-x", "ADR-9"])


@pytest.mark.parametrize("unit", ["x", " ", "*a ", "[", "被", "| ", "1-", "because ", "(", "_a ", "Status: "])
def test_a_very_long_line_in_every_place(unit):
    line = "a" + unit * (200_000 // len(unit))
    text = f"# {line}\n\nStatus: Accepted {line}\n\n## Decision\n\n{line}\n\n## Alternatives\n\n- {line}\n"
    assert read(text).status == "accepted"

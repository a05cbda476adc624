import pytest

from forge.formats.minutes import read_minutes


def read(*lines):
    return [(remark.speaker, remark.text) for remark in read_minutes("\n".join(lines))]


def speakers(*lines):
    return [speaker for speaker, _ in read(*lines) if speaker]


def test_names_start_turns_and_no_text_is_dropped():
    assert read(
        *("# Weekly", "时间：10:00", "PM: see https://example.com", "Note: soon", "[10:02] **Tech Lead**: yes"),
        *("```", "port: 80", "```", "- 产品经理：每天 10:30 发", "架构师 2026-01-02 10:05:00", "好的"),
        "We agreed on this: ship",
    ) == [
        (None, "# Weekly\n时间：10:00"),
        ("PM", "see https://example.com"),
        (None, "Note: soon"),
        ("Tech Lead", "yes\n```\nport: 80\n```"),
        ("产品经理", "每天 10:30 发"),
        ("架构师", "好的\nWe agreed on this: ship"),
    ]


@pytest.mark.parametrize(
    "name",
    ["Wang, Lei", "Dana [PM]", "Dana (Acme, Inc.)", "José O'Neil", "Ana van der Test", "ada", "张三", "Speaker 2"],
)
def test_forms_of_a_name(name):
    assert read("Bob: one", f"{name}: two", "Bob: three") == [("Bob", "one"), (name, "two"), ("Bob", "three")]


@pytest.mark.parametrize(
    "label",
    [
        *("Pros:", "**Cons:**", "- Decision:", "Link:", "RESOLVED:", "Next steps:", "Option B:", "Open Questions:"),
        *("Scalability:", "SQLite:", "Postgres:", "[TODO]", "优点：", "结论：", "关键词:", "最终决定：", "方案一："),
        "【结论】",
    ],
)
def test_a_label_is_nobody_and_not_the_last_speakers(label):
    line = f"{label} we keep it"
    assert read("PM: one", line, "QA: two", line) == [("PM", "one"), (None, line), ("QA", "two"), (None, line)]


@pytest.mark.parametrize("line", ["🌙 moon: two", "AB, CD: two", "QA - two", "QA> two", "(laughter)", "\nAll agreed."])
def test_a_line_that_may_be_someone_elses_is_a_note(line):
    assert read("QA: zero", "PM: one", line)[1:] == [("PM", "one"), (None, line.strip())]


def test_a_remark_keeps_its_wrapped_lines_and_its_own_list():
    assert read("- PM: one", "  more", "  - nested", "- a sibling", "QA: two things:", "- a", "- b") == [
        ("PM", "one\n  more\n  - nested"),
        (None, "- a sibling"),
        ("QA", "two things:\n- a\n- b"),
    ]


def test_how_someone_spoke_is_not_part_of_their_name():
    assert read("\x1b[32mPM (in chat): one\x1b[0m") == [("PM", "(in chat) one")]


def test_where_the_writer_uses_labels_an_unknown_word_is_no_speaker():
    lines = ("Alice: hi", "Mark: we mark it", "Decision: ship", "Uptime: good", "Reviewer: Alice", "<br> end")
    assert speakers(*lines) == ["Alice", "Mark"]


def test_an_unclosed_code_block_hides_no_speaker():
    assert speakers("PM: one", "```", "QA: two") == ["PM", "QA"]


def test_one_note_for_each_heading_with_its_structure():
    sections = [
        "---\ntitle: Sync\n---",
        "# Sync\n\n* **Recording**: <https://example.com/1>",
        "## Stores\n\n- Cassandra: needs a cluster\n  - Cons: cost\n- Badger: embedded\n\n```\n# no heading\n```",
        "Outcome\n-------\nDecision: Badger",
        "## Action items\n\n- PM: write it up",
    ]
    assert read("\n\n".join(sections)) == [(None, section) for section in sections]


@pytest.mark.parametrize("layout", [" * [{}] {}", "{}: {}\n", "- **{}**: {}", "<{}> {}"])
def test_a_conversation_in_a_document(layout):
    said = [("ada", "I would drop it."), ("bo", "Two clients send it."), ("ada", "Then warn first.")]
    assert read("# Notes", "## Header", *(layout.format(*pair) for pair in said))[2:] == said


@pytest.mark.parametrize(
    "roster", ["Present: Ana Test, Bo Sample", "## Attendees\n- Ana Test (Acme)\n- Bo Sample (BSA)"]
)
def test_attendees_are_speakers_under_their_short_names(roster):
    lines = ("## Retries", "Bo: three.", "BS: with jitter.", "Acme: no opinion.")
    assert speakers("# Sync", roster, *lines) == ["Bo", "BS"]
    assert speakers("# Sync", *lines) == []


@pytest.mark.parametrize(
    "line", ["Dave - I disagree", "Xavi Puig – no", "Dave (Acme)—no", "dave> no", "**Dave** -- no", "张三——我不同意"]
)
def test_a_new_name_before_a_dash_is_not_the_last_speakers(line):
    assert read("Bob: I prefer Postgres", line) == [("Bob", "I prefer Postgres"), (None, line)]


@pytest.mark.parametrize("line", ["mostly - it is safe", "Postgres - it is safe", "  - Cassandra - too heavy"])
def test_a_dash_in_a_wrapped_line_starts_nothing(line):
    assert read("Bob: I prefer", line) == [("Bob", f"I prefer\n{line}")]

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from forge.formats.session.file import append_turns, read_session
from forge.model.errors import ForgeError
from forge.model.session import Session, Turn, Write
from forge.text.file import TextFile

PATH = "sessions/s.md"
AT = "2026-01-02T03:04:05+08:00"
START = Turn("turn_0", AT, "PM", "start", "告警", data={"session": "sess_1", "title": "告警"})
HOSTILE = [
    *('### PM <a id="turn_x"></a>', "<!-- forge:end turn_1 {} -->", "-->", "---", "```", "~~~", "> ", ">>>>>>> x"),
    *("<<<<<<< HEAD", "Forge-Turn: turn_x", "<script>", "\x1b[31m", "\n", "\r\n", "\r", "  ", "\t", "\\", "\u2028"),
    *("\0", "\ufeff", "```text", "成本", "[a](b)", "&amp;", "1. ", "- ", "*", "`", "|", "\x0c", "\u3000"),
]
texts = st.lists(st.sampled_from(HOSTILE) | st.text(max_size=8), max_size=12).map("".join)


def written(*turns):
    return append_turns(TextFile(), Session("sess_1", "告警", AT, PATH), [START, *turns])[0]


def message(number, text, after=None, **more):
    return Turn(
        f"turn_{number}", AT, "PM", "message", text, after=(f"turn_{number - 1 if after is None else after}",), **more
    )


def read(raw):
    return read_session(PATH, TextFile.decode(raw.encode()))


@settings(max_examples=300)
@given(texts, texts)
def test_any_text_survives_a_turn(text, other):
    turns = [
        message(1, text, data={"note": other}, writes=(Write("ontology/a.md", None, "h", diff=other),)),
        message(2, other),
    ]
    raw = written(*turns).raw
    trimmed = re.sub(r"[ \t]+$", "", raw, flags=re.MULTILINE)
    for saved in (raw, raw.replace("\n", "\r\n"), trimmed):
        session = read(saved)
        assert session.turns == (START, *turns)
        assert not session.problems


@settings(max_examples=150)
@given(texts)
def test_no_text_becomes_markup(text):
    raw = written(message(1, text)._replace(actor=text)).raw
    html = MarkdownIt("commonmark").enable("table").render(raw.split("---\n", 2)[2])
    tags = re.findall(r"<(\w+)", html)
    assert set(tags) <= {"h1", "h3", "a", "blockquote", "p", "pre", "code"}
    assert (tags.count("h3"), tags.count("a")) == (2, 2)


def test_a_typo_fixed_by_hand_wins_even_over_the_exact_text():
    raw = written(message(1, "teh limit is 50 \n")).raw
    assert read(raw).turns[1].text == "teh limit is 50 \n"
    assert read(raw.replace("> teh", "> the")).turns[1].text == "the limit is 50"


def test_a_doubled_turn_and_a_stray_end_line_are_read_once():
    raw = written(message(1, "once")).raw
    block = raw[raw.rindex("\n### ") :]
    session = read(raw + block + block.splitlines()[-1] + "\n")
    assert [turn.text for turn in session.turns] == ["告警", "once"]
    assert not session.problems


def test_turns_that_a_union_merge_mixed_are_told_apart(repo):
    shared = "one\n\ntwo\n\nthree\n\nfour"
    ours, theirs = message(1, f"ours\n\n{shared}\n\nour end"), message(2, f"theirs\n\n{shared}", after=0)
    for name, file in (("base", written()), ("ours", written(ours)), ("theirs", written(theirs))):
        repo.write(name, file.raw)
    repo.git("merge-file", "--union", "ours", "base", "theirs")
    assert repo.read("ours").count("> three") == 1
    assert read(repo.read("ours")).turns == (START, ours, theirs)


def test_parents_order_turns_and_clocks_only_break_ties():
    early = message(2, "a slow clock")._replace(at="2020-01-01T00:00:00+00:00")
    assert [turn.id for turn in read(written(early, message(1, "first")).raw).turns] == ["turn_0", "turn_1", "turn_2"]


def test_the_next_write_fixes_a_garbled_summary_and_keeps_the_teams_own_keys():
    raw = written().raw.replace("status: active\n", "status: paused\nstatus: active\n# ours\nteam: billing\n")
    garbled = TextFile(raw.replace("ontology: []\n", "ontology: []\n  - x.md\n").replace("title:", "title: x\ntitle:"))
    session = read_session(PATH, garbled)
    assert (session.title, session.status) == ("告警", "active")
    mended = append_turns(garbled, session, [message(1, "on")])[0].raw
    assert mended == written(message(1, "on")).raw.replace(
        "status: active\n", "status: active\n# ours\nteam: billing\n"
    )


@pytest.mark.parametrize("damage", [('"kind":"message"', '"kind":7'), ("forge:end turn_1", "gone"), ('"after":[', "")])
def test_a_damaged_turn_is_reported_and_the_others_are_read(damage):
    raw = written(message(1, "lost")).raw
    head, tail = raw[: raw.rindex("\n### ")], raw[raw.rindex("\n### ") :]
    session = read(head + tail.replace(*damage) + written(message(2, "kept", after=0)).raw[len(head) :])
    assert [turn.text for turn in session.turns] == ["告警", "kept"]
    assert ["turn_1" in problem.message for problem in session.problems] == [True]


def test_a_newer_format_is_refused():
    with pytest.raises(ForgeError, match="upgrade Forge"):
        read(written().raw.replace("format: 1", "format: 2"))


def test_other_markdown_is_no_session():
    assert read("# About this folder\n") is None


def mixed(repo, ours, theirs):
    for name, file in (("base", written()), ("ours", written(ours)), ("theirs", written(theirs))):
        repo.write(name, file.raw)
    repo.git("merge-file", "--union", "ours", "base", "theirs")
    assert repo.read("ours").count("> - c") == 1
    return repo.read("ours")


def after_a_write(raw):
    return append_turns(TextFile(raw), read(raw), [])[0].raw


PLAN = "Plan:\n- {}\n- a\n- b\n- c\n- d\n- e\n- {}"
OURS = message(1, PLAN.format("ship Fridya", "we pay"), writes=(Write("ontology/a.md", None, "h"),))
THEIRS = message(2, PLAN.format("never shpi", "they quit"), after=0)


@pytest.mark.parametrize("typos", [[], ["Fridya"], ["shpi"], ["Fridya", "shpi"], ["- c"], ["quit"], ["pay", "quit"]])
def test_mixed_turns_keep_their_own_lines_through_typo_fixes_and_the_next_write_parts_them(repo, typos):
    def fixed(text):
        for typo in typos:
            text = text.replace(typo, typo.upper())
        return text

    raw = fixed(mixed(repo, OURS, THEIRS))
    assert [turn.text for turn in read(raw).turns[1:]] == [fixed(OURS.text), fixed(THEIRS.text)]
    assert after_a_write(raw) == fixed(written(OURS, THEIRS).raw)


def test_parting_mixed_turns_loses_no_line(repo):
    raw = mixed(repo, OURS, THEIRS)
    assert after_a_write(raw.replace("> - c\n", "> - c\n\nA remark\n\n")).endswith("-->\n\nA remark\n")
    damaged = raw.replace("forge:end turn_2 {", "forge:end turn_2 ")
    assert after_a_write(damaged) == damaged


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ('turn_1"></a>', 'turn_1"></a> (agreed)', "one two"),
        ("> one two", "> one\ntwo\n- a reader's list", "one\ntwo"),
        ("> one two", "> one two\n=======", "one two"),
        (' <a id="turn_1"></a>', "", "one two"),
    ],
)
def test_a_turn_survives_hand_edits_around_its_quote(old, new, text):
    session = read(written(message(1, "one two")).raw.replace(old, new))
    assert session.turns == (START, message(1, text))
    assert not session.problems


@pytest.mark.parametrize("quote", ["", "> other words\n\n"])
def test_an_end_line_without_its_own_quote_is_ignored(quote):
    stray = written(message(2, "ok")).lines[-1]
    session = read(f"{written(message(1, 'ok')).raw}\n{quote}{stray}\n")
    assert (len(session.turns), session.problems) == (2, ())


@pytest.mark.parametrize("lines", ["format: 2\nformat: 1", "format: 1\nformat: 2"])
def test_the_highest_of_two_formats_counts(lines):
    with pytest.raises(ForgeError, match="upgrade Forge"):
        read(written().raw.replace("format: 1", lines))


@pytest.mark.parametrize("text", ["once\n", "once ", "\nonce", " once", "\r\n once\n\n"])
def test_space_around_a_text_does_not_store_it_twice(text):
    raw = written(message(1, text)).raw
    assert raw.count("once") == 1
    assert read(raw).turns[1].text == text


@pytest.mark.parametrize("data", [r'{"basis":{"\ud800":{}}}', r'{"own":[{"deep":"\uDC00"}]}', '{},"ends":7'])
def test_a_lone_surrogate_or_misshapen_ends_damage_a_turn(data):
    session = read(written(message(1, "x")).raw.replace('"after":', f'"data":{data},"after":'))
    assert (len(session.turns), len(session.problems)) == (1, 1)

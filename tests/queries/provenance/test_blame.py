"""Files of every kind, under Git settings of every kind."""

import codecs
import shutil

import pytest

from tests.queries.provenance.shortcuts import BODY, NODE, by_hand, last, names, revisions, save, text, write_code

CODE = "src/app.py"


def test_uncommitted_lines_are_nobodys(talking):
    turn = save(talking, BODY)
    talking.write(NODE, text(["# Auth", "Not saved.", *BODY[1:], ""]))
    assert names(talking) == [turn, None] + [turn] * 4 + [None]
    assert talking.workspace.who_wrote(NODE).uncommitted


def test_blank_lines_between_edited_paragraphs_keep_their_turn(talking):
    turn = save(talking, ["# Auth", "", "One.", "", "Two.", "", "Three."])
    by_hand(talking, ["# Auth", "", "Uno.", "", "Dos.", "", "Three."], "PM")
    assert names(talking) == [turn, turn, "PM", turn, "PM", turn, turn]


def test_a_decision_is_named_where_it_is_now(talking):
    talking.workspace.decide("Sign tokens", "Stateless.", nodes=[NODE], section="Tokens", text="Tokens are signed.")
    decision = talking.workspace.who_wrote(NODE).decision
    talking.git("mv", decision, "ontology/Decision/signing.md")
    talking.commit()
    line = next(line for line in talking.workspace.blame(NODE).lines if line.text == "Tokens are signed.")
    assert line.decision == talking.workspace.who_wrote(NODE).decision == "ontology/Decision/signing.md"


def test_code_written_by_turns(talking):
    made = write_code(talking, {CODE: b"a = 1\nb = 2\n"})
    talking.commit(files={CODE: "a = 1\nb = 2\nc = 3\n"}, author="PM")
    assert last(talking, CODE) == (made, ["PM"])
    changed = write_code(talking, {CODE: b"a = 0\nb = 2\nc = 3\n"})
    assert (names(talking, CODE), revisions(talking, CODE)) == ([changed, made, "PM"], [changed, "PM", made])
    replayed = talking.workspace.replay(until=made)
    assert (replayed.texts, replayed.turns[-1].diffs) == ({CODE: "a = 1\nb = 2\n"}, {CODE: None})


def test_squashed_code_keeps_its_last_turn_and_loses_its_lines(talking):
    talking.git("switch", "--quiet", "-c", "topic")
    made = write_code(talking, {CODE: b"a = 1\n", "logo.png": b"\x89PNG\0"})
    changed = write_code(talking, {CODE: b"a = 1\nb = 2\n"})
    talking.squash("topic")
    assert (last(talking, CODE), names(talking, CODE)) == ((changed, []), [None, None])
    assert last(talking, "logo.png") == (made, [])
    assert talking.workspace.replay(until=made).texts == {CODE: None, "logo.png": None}
    assert "logo.png" in talking.refused("blame", "logo.png")["message"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16(talking, encoding):
    def encoded(lines):
        return ("\ufeff" + text(lines)).encode(encoding)

    lines = ["# 登录", "线上服务使用令牌。", "以上每周轮换。"]  # 上 holds the byte of a line feed
    talking.write(NODE, encoded(lines))
    turn = talking.workspace.save().turn
    talking.commit(files={NODE: encoded([*lines, "马上生效。"])}, author="产品经理")
    assert names(talking) == [turn] * 3 + ["产品经理"]
    assert last(talking) == (turn, ["产品经理"])
    assert talking.workspace.replay().texts == {NODE: text(lines)}


@pytest.mark.parametrize(
    "saved",
    [codecs.BOM_UTF8 + text(BODY).encode(), text(BODY).encode("utf-16"), "\r\n".join(BODY), "\r".join(BODY)],
    ids=["BOM", "UTF-16", "CRLF", "CR"],
)
def test_saving_in_another_form_takes_no_credit(talking, saved):
    turn = save(talking, BODY)
    talking.commit(files={NODE: saved}, author="PM")
    assert names(talking) == [turn] * 5


def test_the_mailmap_renames_authors_as_soon_as_it_is_there(repo):
    by_hand(repo, BODY, "pm")
    assert names(repo) == ["pm"] * 5
    repo.write(".mailmap", "产品经理 <someone@example.com>\n")
    assert (names(repo), revisions(repo), last(repo)) == (["产品经理"] * 5, ["产品经理"], (None, ["产品经理"]))


def test_git_settings_change_no_answer_and_run_no_command(talking, tmp_path):
    save(talking, BODY, old := "ontology/Architecture/old.md")
    edit = by_hand(talking, [*BODY, "By hand."], "PM", old)
    talking.git("mv", old, NODE)
    talking.commit(files={".gitattributes": "*.md diff=spy filter=spy\n"})
    talking.git("switch", "--quiet", "-c", "topic")
    save(talking, [*BODY, "By hand.", "Later."], session="Topic")
    talking.squash("topic")
    header, message = talking.git("cat-file", "commit", "HEAD").split("\n\n", 1)
    signature = "gpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----"
    signed = talking.write(".git/signed", f"{header}\n{signature}\n\n{message}\n")
    talking.git("update-ref", "HEAD", talking.git("hash-object", "-w", "-t", "commit", str(signed)))
    asked = [("who-wrote", NODE), ("blame", NODE), ("history", NODE), ("replay", "Topic")]
    answers = [talking.json(*command) for command in asked]

    talking.hook("spy", f"touch '{tmp_path.as_posix()}/ran'")
    spy = (talking.root / ".git/hooks/spy").as_posix()
    commands = ("diff.spy.textconv", "diff.spy.command", "diff.external", "filter.spy.clean", "filter.spy.smudge")
    settings = dict.fromkeys((*commands, "gpg.program", "core.pager", "core.fsmonitor"), spy)
    settings |= dict.fromkeys(("diff.noprefix", "log.showSignature", "log.follow", "blame.blankBoundary"), "true")
    settings |= dict.fromkeys(("color.ui", "color.diff"), "always")
    settings |= {"diff.renames": "false", "log.showRoot": "false", "diff.renameLimit": "1", "log.date": "relative"}
    settings |= {"format.pretty": "oneline", "i18n.logOutputEncoding": "UTF-16", "diff.algorithm": "patience"}
    settings["mailmap.file"] = str(talking.write(".git/names", "Other <someone@example.com>\n"))
    for name, value in settings.items():
        talking.git("config", name, value)
    for ignored in (talking.write(".git/ignored", f"{edit}\n"), "missing"):
        talking.git("config", "blame.ignoreRevsFile", str(ignored))
        shutil.rmtree(talking.root / ".git/forge/cache")
        assert [talking.json(*command) for command in asked] == answers
    assert not (tmp_path / "ran").exists()


def test_a_plain_commit_that_only_changes_indentation_leaves_no_line_unknown(talking):
    def paragraphs(*names, indent="\t"):
        return [line for name in names for line in (f"{indent}{name}", "")]

    first = save(talking, [*paragraphs("a", "b", "c"), "End"])
    by_hand(talking, [*paragraphs("a", "x", "b", "c"), "End"], "PM")
    by_hand(talking, [*paragraphs("a", "x", "b", "c", indent="    "), "End"], "Formatter")
    last_turn = save(talking, [*paragraphs("a", "x", "b", "c", indent="    "), "End", "More"])
    assert names(talking) == [first] * 2 + ["PM"] * 2 + [first] * 5 + [last_turn]


def test_a_move_that_git_cannot_follow_takes_no_credit(talking):
    by_hand(talking, ["We use Kafka.", *(f"[{n}](a-rather-long-name-for-a-link-{n}.md)" for n in range(3))], "PM")
    moved = talking.workspace.move_node(NODE, "TechStack/bus.md")
    assert names(talking, moved.writes[0])[0] in ("PM", None)

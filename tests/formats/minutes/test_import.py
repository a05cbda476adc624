import json
import shutil

import pytest

from forge.text.redaction import MASK

MINUTES = "# Sync\n\n## Stores\nBadger: embedded\nDecision: keep it\n\nPM: Ship it\nQA: After the tests\n"


def turns(repo, count):
    return [(turn.kind, turn.actor, turn.text) for turn in repo.workspace.session().turns[-count:]]


@pytest.fixture
def export(tmp_path):
    files = {
        "users.json": [{"id": "U1", "name": "pm", "profile": {"real_name": "PM"}}, {"id": "U2", "name": "qa"}],
        "billing/2026-03-03.json": [{"ts": "2", "user": "U2", "text": "Yes, <@U1>"}],
        "billing/2026-03-02.json": [{"ts": "1", "user": "U1", "text": "Cents?"}],
        "random/2026-03-02.json": [{"ts": "1", "user": "U1", "text": "Lunch?"}],
    }
    for name, rows in files.items():
        (tmp_path / "export" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "export" / name).write_text(json.dumps(rows))
    shutil.make_archive(str(tmp_path / "export"), "zip", tmp_path, "export")
    return tmp_path / "export"


def test_text_with_no_speaker_is_a_note_and_a_notice_says_so(talking):
    done = talking.forge("import", "minutes", "-", stdin=MINUTES)
    assert "2 notes. Not taken as speakers: Badger." in " ".join(done.err.split())
    assert [(kind, text) for kind, _, text in turns(talking, 3)] == [
        ("note", "## Stores\nBadger: embedded\nDecision: keep it"),
        ("message", "Ship it"),
        ("message", "After the tests"),
    ]


@pytest.mark.parametrize("text", [MINUTES, "# Only a note\n"])
def test_minutes_are_imported_once_until_every_turn_is_undone(talking, text):
    for turn in talking.workspace.import_minutes(text).turns:
        resaved = text.replace("\n", " \r\n") + "\r\n"
        assert talking.refused("import", "minutes", "-", stdin=resaved)["code"] == "already-imported"
        talking.workspace.undo(turn)
    assert talking.workspace.import_minutes(text).turns


def test_the_speaker_of_an_undone_turn_is_no_participant(talking):
    talking.workspace.import_minutes("PM: Ship it\nDesigner: Not yet")
    undone = talking.workspace.undo()
    session = talking.workspace.session()
    assert "Designer" not in session.participants
    assert "Designer" not in talking.read(session.path).split("\n---")[0]
    talking.json("artifact", "prd")
    assert "Designer" not in talking.read(talking.workspace.session().artifacts[0].ref)
    talking.workspace.undo(undone.turn)
    assert "Designer" in talking.workspace.session().participants


@pytest.mark.parametrize("text", ["PM: a\n{}", '[{{"ts": "1", "user": "PM", "text": "{}"}}]'])
def test_a_secret_is_masked(talking, text):
    talking.workspace.import_minutes(text.format("password: x9Kq2mVt7Lp4"))
    assert turns(talking, 1)[0][2] == f"password: {MASK}"


@pytest.mark.parametrize("args", [("", "--channel", "#billing"), (".zip", "--channel", "billing"), ("/billing",)])
def test_one_channel_of_a_slack_export(talking, export, args):
    talking.json("import", "minutes", f"{export}{args[0]}", *args[1:])
    assert turns(talking, 2) == [("message", "PM", "Cents?"), ("message", "qa", "Yes, @PM")]


def test_what_is_wrong_with_an_export(talking, export):
    def refused(path, *args):
        return talking.refused("import", "minutes", str(path), *args)

    assert "billing, random" in refused(export)["hint"]
    assert "no channel “sales”" in refused(export, "--channel", "sales")["message"]
    assert refused(export / "users.json", "--channel", "billing")["code"] == "usage"
    assert refused(export / "missing.zip")["code"] == "no-such-file"
    (export / "empty").mkdir()
    assert refused(export / "empty")["code"] == "no-minutes"
    for name in ("random/2026-03-02.json", "cut.zip"):
        (export / name).write_text("[{")
    assert "2026-03-02.json" in refused(export / "random")["message"]
    assert "not a ZIP" in refused(export / "cut.zip")["message"]

import pytest

from tests.secrets import SECRETS

BUS = "ontology/Architecture/bus.md"
TEXT = "# Bus\n\n## Transport\n\nUndecided.\n\n## Limits\n\nNone.\n"


@pytest.fixture
def bus(talking):
    talking.commit(files={BUS: TEXT})
    return talking


def rewrite(repo, section, text, *options):
    return repo.json("node", "write", BUS, "--section", section, "--text", text, *options)


def test_two_edits_from_one_base_are_merged_or_refused(bus):
    base = ("--base", bus.json("node", "show", BUS)["revision"])
    rewrite(bus, "Transport", "NATS.", *base)
    assert (
        bus.refused("node", "write", BUS, "--section", "Transport", "--text", "Kafka.", *base)["code"] == "stale-edit"
    )
    bus.json("node", "write", BUS, "--text", TEXT.replace("None.", "1 MB."), *base)
    assert bus.read(BUS) == TEXT.replace("Undecided.", "NATS.").replace("None.", "1 MB.")


def test_save_takes_new_changed_moved_and_deleted_nodes_and_nothing_else(bus):
    bus.commit(files={"ontology/Risk/gone.md": "# Gone\n", "ontology/Risk/old.md": "# Old\n\nA long enough line.\n"})
    (bus.root / "ontology/Risk/gone.md").unlink()
    bus.git("mv", "ontology/Risk/old.md", "ontology/Risk/new.md")
    for path in (BUS, "ontology/Risk/added.md", "app.py"):
        bus.write(path, f"{path}\n")
    assert len(bus.json("save", "-m", "tidy")["writes"]) == 4
    assert bus.git("status", "--porcelain") == "?? app.py"
    assert {line["author"] for line in bus.json("blame", "Risk/new")["lines"]} == {"Developer"}
    assert bus.refused("save")["code"] == "nothing-to-save"


def test_mv_fixes_every_kind_of_link_in_its_own_manner(bus):
    linking = (
        "---\ndepends_on: [Architecture/bus.md]  # why\n---\n[a](../Architecture/bus.md#limits) [[bus|it]] `[[bus]]`\n"
    )
    bus.commit(files={"ontology/Risk/r.md": linking, BUS: f"{TEXT}\n[r](../Risk/r.md) [readme](../../README.md)\n"})
    turn = rewrite(bus, "Transport", "NATS.")["turn"]
    bus.json("node", "mv", BUS, "TechStack/core/事件 总线.md")
    assert bus.read("ontology/Risk/r.md") == (
        "---\ndepends_on: [TechStack/core/事件 总线.md]  # why\n---\n"
        "[a](../TechStack/core/事件%20总线.md#limits) [[事件 总线|it]] `[[bus]]`\n"
    )
    assert bus.json("check", "--strict")["problems"] == []
    assert bus.json("blame", "事件 总线")["lines"][4]["turn"] == turn
    assert "It has moved to" in bus.refused("node", "show", BUS)["hint"]
    assert bus.refused("node", "mv", "Risk/r", "TechStack/core/事件 总线")["code"] == "already-exists"
    bus.json("undo")
    assert bus.read("ontology/Risk/r.md") == linking
    assert bus.json("check", "--strict")["problems"] == []


def test_rm_keeps_an_unsaved_edit_on_record_and_undo_brings_it_back(bus):
    bus.write(BUS, f"{TEXT}unsaved")
    bus.json("node", "rm", BUS)
    assert bus.json("node", "list")["nodes"] == []
    bus.json("undo")
    assert bus.read(BUS) == f"{TEXT}unsaved\n"


def test_undo_takes_back_a_decision_and_what_it_superseded(bus):
    first = bus.json("decide", "NATS", "--because", "x", "--node", BUS, "--section", "Transport", "--text", "NATS.")
    before = {path: bus.read(path) for path in first["writes"]}
    second = bus.json("decide", "Kafka", "--because", "y", "--supersedes", first["decision"], "--node", BUS)
    undo = bus.json("undo")
    assert {path: bus.read(path) for path in before} == before
    assert not (bus.root / second["decision"]).exists()
    assert bus.refused("undo", second["turn"])["code"] == "already-undone"
    bus.json("undo", undo["turn"])
    assert bus.json("node", "show", first["decision"])["superseded_by"] == [second["decision"]]


def test_undo_keeps_later_edits_elsewhere_and_refuses_overlapping_ones(bus):
    bus.git("switch", "-c", "topic")
    first, second = rewrite(bus, "Transport", "NATS."), rewrite(bus, "Limits", "1 MB.")
    rewrite(bus, "Limits", "2 MB.")
    bus.squash("topic")
    assert bus.refused("undo", second["turn"])["code"] == "undo-overlap"
    bus.json("undo", first["turn"])
    assert bus.read(BUS) == TEXT.replace("None.", "2 MB.")


def test_a_pasted_secret_is_in_no_git_object(bus):
    pasted = "\n".join(SECRETS)
    outcomes = [
        bus.forge("session", "new", pasted),
        bus.forge("say", pasted),
        bus.forge(
            "decide",
            pasted,
            "--because",
            pasted,
            "--over",
            f"x: {pasted}",
            "--node",
            BUS,
            "--section",
            "S",
            "--text",
            pasted,
        ),
        bus.forge("node", "write", BUS, "--set", f"env={pasted}", "--set", "DB_PASSWORD=opensesame1"),
        bus.forge("artifact", "link", "postgres://u:pw9x@h/db"),
        bus.forge("artifact", "prd"),
    ]
    assert [(outcome.code, "redacted" in outcome.err) for outcome in outcomes] == [(0, True)] * 5 + [(0, False)]
    objects = bus.git("cat-file", "--batch-all-objects", "--batch").lower()
    assert [secret for secret in SECRETS.values() if secret.lower() in objects] == []


def test_save_refuses_a_secret_by_line_and_never_copies_one_into_a_session(bus):
    line, secret = next(iter(SECRETS.items()))
    bus.write(BUS, f"{TEXT}{line}\n")
    assert f"{BUS}:10" in bus.refused("save")["message"]
    assert bus.refused("node", "write", BUS, "--set", "status=final")["code"] == "secret"
    bus.json("save", "--allow-secrets")
    rewrite(bus, "Limits", "None.")
    assert secret not in bus.git("log", "-p", "--", "sessions")


def test_mv_overwrites_no_file_and_may_change_only_the_case(bus):
    record = "docs/adr/0001-x.md"
    bus.commit(files={record: "# 1. X\n\nStatus: Accepted\n"})
    bus.json("import", "adr", "docs/adr")
    bus.write("docs/adr/README.md", "my notes\n")
    assert bus.refused("node", "mv", record, "README.md")["code"] == "already-exists"
    assert bus.json("node", "mv", BUS, "Bus.md")["writes"] == [BUS.replace("bus", "Bus")]


@pytest.mark.parametrize("by_hand", [False, True])
def test_undo_follows_the_file_and_not_its_name(bus, by_hand):
    moved = BUS.replace("bus", "moved")
    turn = rewrite(bus, "Transport", "NATS.")["turn"]
    written = bus.read(BUS)
    if by_hand:
        bus.git("mv", BUS, moved)
        bus.commit()
    else:
        bus.json("node", "mv", BUS, moved)
    bus.write(BUS, written)
    bus.json("save")
    bus.json("undo", turn)
    assert (bus.read(moved), bus.read(BUS)) == (TEXT, written)


def test_rm_leaves_the_types_folder_and_the_current_one(bus):
    bus.commit(files={"ontology/Risk/deep/a.md": "# A\n", "ontology/TechStack/here/b.md": "# B\n"})
    bus.json("node", "rm", "Risk/deep/a")
    bus.json("node", "rm", "b.md", folder="ontology/TechStack/here")
    assert list((bus.root / "ontology/Risk").iterdir()) == []
    assert (bus.root / "ontology/TechStack/here").is_dir()


def test_save_points_out_a_name_that_windows_refuses(bus):
    bus.write("ontology/Risk/a:b.md", "# A\n")
    assert "a:b.md cannot be checked out on Windows" in bus.forge("save").err


def test_a_secret_is_masked_where_only_the_words_around_it_give_it_away(bus):
    minutes = bus.write(".git/minutes.txt", "PM: the login\npassword: hunter2abc99\n")
    outcomes = [
        bus.forge("import", "minutes", str(minutes)),
        bus.forge("decide", "SSO", "--because", "x", "--over", "password: hunter2abc99"),
        bus.forge("node", "write", BUS, "--set", "DB_PASSWORD=hunterhorse"),
        bus.forge("session", "new", "Bearer\thunter9Cdefghijklmnopqrstuvw1"),
    ]
    bus.workspace.write_node(BUS, fields={"API_KEY": ["hunterhorse"]})
    assert [(outcome.code, "redacted" in outcome.err) for outcome in outcomes] == [(0, True)] * 4
    assert "hunter" not in bus.git("cat-file", "--batch-all-objects", "--batch")


def test_a_secret_pasted_into_the_session_or_the_settings_is_not_swept_in(bus):
    line, session = next(iter(SECRETS)), bus.json("session", "show")["path"]
    bus.commit(files={"docs/adr/0001-x.md": "# 1. X\n\nStatus: Accepted\n"})
    bus.write("forge.toml", f"# {line}\n")
    assert "forge.toml:1" in bus.refused("import", "adr", "docs/adr")["message"]
    bus.write(session, f"{bus.read(session)}\n{line}\n")
    assert bus.refused("say", "hello")["code"] == "secret"
    bus.commit()
    bus.write(session, f"{bus.read(session)}\nA harmless remark.\n")
    bus.json("say", "hello")


def test_with_no_current_session_an_undo_goes_to_the_turns_own(bus):
    written = rewrite(bus, "Limits", "1 MB.")
    clone = bus.clone("clone")
    assert clone.json("undo", written["turn"])["session"] == written["session"]
    assert clone.read(BUS) == TEXT

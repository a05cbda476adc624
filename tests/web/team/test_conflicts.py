import html

import pytest

from forge import Caller
from forge.store.remote import merging
from tests.web.pages.browsing import Visitor

PATH = "ontology/Architecture/bus.md"
TEXT = "# Bus\n\nTransport: {}\n\na\n\nb\n\nc\n\nLimit: {}\n"


@pytest.fixture
def session(repo, other_clone, pm):
    """Its node conflicts with the remote in one line, and has a change there that does not."""
    session = pm.post("sessions", title="Shared")["id"]
    pm.post("node/write", session=session, path=PATH, text=TEXT.format("none", "1 MiB"))
    pm.post("sync", session=session)
    other_clone.json("sync")
    other_clone.commit("Kafka", {PATH: other_clone.read(PATH).replace("none", "Kafka").replace("1 MiB", "8 MiB")})
    other_clone.json("sync")
    pm.post("node/write", session=session, path=PATH, text=TEXT.format("NATS", "1 MiB"))
    return session


def choose(api, keep, text="", file=None):
    file = file or api.get("conflicts")["conflicts"][0]["files"][0]
    choice = {"path": file["path"], "revision": file["revision"], "keep": keep, "text": text}
    return api.post("conflicts/settle", branch="main", files=[choice])


def sync_everything(api):
    return api.http.app.state.access.workspace.as_caller(Caller(access="owner")).sync_everything()


@pytest.mark.parametrize(("keep", "word"), [("here", "NATS"), ("there", "Kafka"), ("text", "both")])
def test_a_conflict_blocks_nobody_and_a_choice_keeps_the_other_changes(repo, other_clone, pm, session, keep, word):
    before = repo.snapshot()
    assert pm.post("sync", session=session)["conflicts"] == [PATH]
    assert repo.snapshot() == before
    pm.post("say", session=session, text="meanwhile")
    assert [item["kind"] for item in pm.get("inbox")["items"]] == ["conflict"]

    assert choose(pm, keep, TEXT.format("both", "8 MiB"))["conflicts"] == []
    assert repo.git("log", "-1", "--format=%an") == "PM"
    assert (pm.get("conflicts")["conflicts"], repo.git("status", "--porcelain")) == ([], "")
    assert len(repo.git("worktree", "list").splitlines()) == 1
    other_clone.json("sync")
    assert other_clone.read(PATH).endswith(TEXT.format(word, "8 MiB"))
    assert other_clone.git("grep", "-l", "meanwhile")


def test_a_choice_never_overwrites_what_was_written_after_it_was_shown(repo, pm, session):
    pm.post("sync", session=session)
    (shown,) = pm.get("conflicts")["conflicts"][0]["files"]
    pm.post("node/write", session=session, path=PATH, text=TEXT.format("NATS JetStream", "1 MiB"))
    assert choose(pm, "there", file=shown)["conflicts"] == [PATH]
    assert "JetStream" in repo.read(PATH)
    assert "JetStream" in pm.get("conflicts")["conflicts"][0]["files"][0]["here"]


@pytest.mark.parametrize("overlaps", [False, True])
def test_an_edited_text_never_erases_what_was_written_meanwhile(repo, pm, session, overlaps):
    def send(page, text, status, **more):
        fields = {f"{name} {PATH}": page.field(f"{name} {PATH}") for name in ("start", "revision")}
        fields |= {f"keep {PATH}": "text", f"text {PATH}": text} | {f"{name} {PATH}": v for name, v in more.items()}
        return web.post("/conflicts", status, branch="main", do="settle", **fields)

    web = Visitor(repo)
    pm.post("sync", session=session)
    page = web.get("/conflicts")
    mine = page.field(f"start {PATH}").replace("Transport: NATS\nTransport: Kafka", "Transport: both")
    theirs = TEXT.format("NATS 2", "1 MiB") if overlaps else TEXT.format("NATS", "1 MiB").replace("\nb\n", "\nb 2\n")
    pm.post("node/write", session=session, path=PATH, text=theirs)

    page = send(page, mine, 409)
    assert "What changed while you were editing" in page.text
    text = page.source.split('class="source">\n')[1].partition("</textarea>")[0]
    if overlaps:
        page = send(page, text, 409)
        send(page, text, 200, seen=page.field(f"seen {PATH}"))
    else:
        send(page, html.unescape(text), 200)
        assert "\nb 2\n" in repo.read(PATH)
    assert "Transport: both" in repo.read(PATH)


def test_markers_and_secrets_are_not_committed(repo, pm, session):
    pm.post("sync", session=session)
    head = repo.head
    (file,) = pm.get("conflicts")["conflicts"][0]["files"]
    choice = {"path": PATH, "revision": file["revision"], "keep": "text", "text": "ghp_" + "a1B2" * 9}
    assert pm.refused("conflicts/settle", branch="main", files=[choice]) == (422, "secret")
    choice["text"] = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n"
    assert pm.refused("conflicts/settle", branch="main", files=[choice]) == (409, "conflict-markers")
    assert pm.refused("conflicts/settle", branch="main", files=[]) == (422, "missing-choice")
    assert repo.head == head


def test_an_edited_text_never_writes_the_mask_over_a_secret(repo, pm, session):
    repo.commit("Add a test key", {PATH: repo.read(PATH) + "\nghp_" + "a1B2" * 9 + "\n"})
    pm.post("sync", session=session)
    (file,) = pm.get("conflicts")["conflicts"][0]["files"]
    choice = {"path": PATH, "revision": file["revision"], "keep": "text", "text": file["here"]}
    assert "[REDACTED]" in file["here"]
    assert pm.refused("conflicts/settle", branch="main", files=[choice]) == (422, "secret")


@pytest.mark.parametrize("keep", ["here", "there"])
def test_a_node_that_one_side_deleted(repo, pm, session, keep):
    pm.post("node/rm", session=session, path=PATH)
    pm.post("sync", session=session)
    assert pm.get("conflicts")["conflicts"][0]["files"][0]["deleted"] == "here"
    assert choose(pm, keep)["conflicts"] == []
    assert (repo.root / PATH).exists() == (keep == "there")


def test_only_the_owner_sees_and_settles_code(repo, other_clone, owner, pm):
    other_clone.commit("Theirs", {"sessions/store.py": "limit = 1\n"})
    other_clone.json("sync")
    repo.commit("Ours", {"sessions/store.py": "limit = 2\n"})
    sync_everything(owner)
    (file,) = pm.get("conflicts")["conflicts"][0]["files"]
    assert (file["may_settle"], file["here"], file["there"], file["both"]) == (False, None, None, None)
    choice = {"path": "sessions/store.py", "revision": file["revision"], "keep": "there"}
    assert pm.refused("conflicts/settle", branch="main", files=[choice]) == (403, "forbidden")
    choose(owner, "there")
    assert repo.read("sessions/store.py") == "limit = 1\n"


def test_an_abandoned_merge_returns_only_when_a_person_syncs(owner, pm, session):
    assert sync_everything(owner) == {}
    assert pm.get("conflicts")["conflicts"]
    pm.post("conflicts/abandon", branch="main")
    sync_everything(owner)
    assert pm.get("inbox")["items"] == []
    pm.post("sync", session=session)
    assert pm.get("conflicts")["conflicts"]


def test_the_periodic_sync_shares_session_branches_but_not_the_owners_or_a_deleted_one(repo, other_clone, owner, pm):
    def on_remote():
        return sorted(line.split("refs/heads/")[1] for line in repo.git("ls-remote", "--heads").splitlines())

    pm.post("sessions", title="Own", branch=True)
    repo.git("switch", "--quiet", "--create", "private")
    repo.json("session", "new", "Private")
    assert sync_everything(owner) == {}
    assert on_remote() == ["forge/own", "main"]
    other_clone.git("push", "--quiet", "origin", ":forge/own")
    pm.post("say", session="Own", text="later")
    assert sync_everything(owner)["forge/own"].code == "branch-deleted"
    assert on_remote() == ["main"]


def test_the_server_never_finishes_the_owners_own_merge(repo, pm, session):
    assert repo.json("sync", code=1)["conflicts"] == [PATH]
    repo.write(PATH, "# Bus\n\nhalf done\n")
    assert pm.refused("sync", session=session) == (503, "git-busy")


def test_a_switch_during_a_pull_does_not_move_the_other_branch(repo, other_clone, pm, monkeypatch):
    session = pm.post("sessions", title="Shared")["id"]
    pm.post("sync", session=session)
    repo.git("branch", "release")
    before, run = repo.head, merging._run
    other_clone.json("sync")
    other_clone.commit("More", {"app.py": "x"})
    other_clone.json("sync")

    def switch_first(*args, **options):
        monkeypatch.setattr(merging, "_run", run)
        repo.git("switch", "--quiet", "release")
        return run(*args, **options)

    monkeypatch.setattr(merging, "_run", switch_first)
    assert pm.post("sync", session=session)["pulled"] == 1
    assert (repo.head, repo.git("rev-parse", "main"), repo.git("status", "-s")) == (before, other_clone.head, "")

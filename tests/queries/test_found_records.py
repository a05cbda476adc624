"""ADRs that were never registered, and files that hold several decisions."""

import pytest

from forge import Caller, ForgeError
from tests.records import adr
from tests.secrets import SECRETS

LOG = "DECISIONS.md"
QUEUE, CACHE = f"{LOG}#adr-1-queue-jobs-in-beanstalk", f"{LOG}#adr-2-cache-pages-in-varnish"
TEXT = """# Decisions

## ADR-1: Queue jobs in Beanstalk

Status: Accepted

Decision: We use Beanstalk because it is small.

## ADR-2: Cache pages in Varnish

Status: Proposed

Decision: We use Varnish because pages rarely change.
"""


@pytest.fixture
def logged(talking):
    talking.commit(files={LOG: TEXT.replace("\n", "\r\n")})
    return talking


def test_each_decision_of_a_log_answers_on_its_own(logged):
    first = logged.workspace.why("why Varnish").results[0]
    assert (first.ref, first.status, first.line) == (CACHE, "proposed", 9)
    assert [answer.path for answer in logged.workspace.why(QUEUE).answers] == [QUEUE]
    assert "Varnish" not in logged.workspace.node("ADR-1").text
    assert logged.workspace.who_wrote(QUEUE).path == LOG
    assert QUEUE in logged.refused("node", "show", LOG)["hint"]


def test_superseding_one_changes_only_its_lines(logged):
    decided = logged.workspace.decide("Queue jobs in Postgres", "one server", supersedes=[QUEUE])
    old = logged.workspace.node(QUEUE)
    assert (decided.superseded, old.status, old.superseded_by) == ([QUEUE], "superseded", [decided.decision])
    assert logged.read(LOG).endswith(TEXT[TEXT.index("Decision: We use B") :].replace("\n", "\r\n"))
    assert logged.workspace.check().problems == []
    assert logged.workspace.diff("HEAD~1").decisions == [QUEUE, decided.decision]
    logged.workspace.undo()
    assert logged.workspace.node(QUEUE).status == "accepted"


@pytest.mark.parametrize("args", [("rm",), ("mv", "Decision/x"), ("confirm",), ("write", "--set", "status=rejected")])
def test_a_part_of_a_file_is_not_written_as_if_it_were_the_file(logged, args):
    assert logged.refused("node", args[0], QUEUE, *args[1:])["code"] == "part-of-a-file"


def test_a_status_that_is_not_understood_is_reported_and_not_in_force(repo):
    record = adr("Use Whoosh", "Whoosh", "Lucene", "Java", status="on hold", more="\nSee [this](gone.md).\n")
    repo.commit(files={"docs/adr/0001-x.md": record})
    assert [(problem.code, problem.line) for problem in repo.workspace.check().problems] == [("unknown-status", 3)]
    assert repo.workspace.guard("use Lucene").conflicts == repo.workspace.context().nodes == []
    assert "on hold" in repo.forge("import", "adr", "docs/adr").out
    assert "broken-link" in [problem.code for problem in repo.workspace.check().problems]


def test_import_lists_the_decisions_of_a_log_and_names_a_format_it_cannot_read(repo):
    repo.commit(files={f"notes/{LOG}": TEXT, "adr/0001-queue.adoc": "= Queue\n"})
    assert repo.json("import", "adr", "notes")["records"] == [f"notes/{QUEUE}", f"notes/{CACHE}"]
    assert "AsciiDoc" in repo.refused("import", "adr", "adr")["message"]


def test_ignored_files_and_secrets_in_a_found_folder_are_not_shown(repo):
    token = next(line for line in SECRETS if line.startswith("ghp_"))
    repo.commit(
        f"Rotate {token}", {"adr/0001-x.md": adr("Use Whoosh", f"Whoosh with {token}"), ".gitignore": "*private*\n"}
    )
    repo.write("adr/0002-private.md", adr("Buy a walrus", "A walrus"))
    repo.write("adr/0003-new.md", adr("Use NATS", "NATS"))
    assert [node.title for node in repo.workspace.nodes().nodes] == ["Use Whoosh", "Use NATS"]
    for args in (("why", "Whoosh"), ("context",), ("node", "show", "ADR-1"), ("blame", "ADR-1"), ("history", "ADR-1")):
        assert token not in repo.forge(*args, "--json").out


def test_a_found_record_refuses_no_decision_and_only_its_owner_can_change_it(talking):
    talking.commit(files={"adr/0001-x.md": "---\ngoverns: src/\n---\n" + adr("Use Whoosh", "Whoosh", "Lucene", "Java")})
    assert talking.workspace.decide("Use Lucene", "fast", chose="Lucene", governs=["src/"]).conflicts
    teammate = talking.workspace.as_caller(Caller("PM", access="teammate"))
    with pytest.raises(ForgeError, match="Only the owner"):
        teammate.write_node("ADR-1", text="Gone.")

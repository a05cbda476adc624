"""ADRs that were never registered, and files that hold several decisions."""

import pytest

from tests.records import adr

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

import pytest

from forge.formats.adr import records_in, set_status, skip_reason
from forge.text.file import TextFile
from tests.formats.adr.records import document, linked, read, rejected

LOG = """# Decision log

Newest last.

## ADR-XXX: Title

- **Status:** Proposed
- **Decision:** What we do.

## ADR-001: Queue jobs in Redis

- **Date:** 2024-02-01
- **Status:** Superseded by [the next one](#adr-002-queue-jobs-in-nats)
- **Decision:** We will use Redis.
- **Reason:** It already runs.

---

## ADR-002: Queue jobs in NATS

### Status

Accepted (2024-05-06). Supersedes ADR-001.

### Decision

We will use NATS, because it replays.

### Alternatives

- Kafka: too heavy

## ADR-003: Keep logs for a week

Disks are small.
"""
CHANGE = "openspec/changes/archive/2024-07-09-retry-uploads"


def texts(text, path):
    lines = text.splitlines(keepends=True)
    parts = records_in(path, document(text))
    return {f"{path}#{part.slug}": "\n" * part.start + "".join(lines[part.start : part.end]) for part in parts}


def entries(text, path="docs/DECISIONS.md"):
    found = texts(text, path)
    assert not any(skip_reason(name, document(part)) for name, part in found.items())
    return [read(part, name) for name, part in found.items()]


def test_each_entry_of_a_log_is_read_alone():
    first, second, third = entries(LOG)
    assert first.path == "docs/DECISIONS.md#adr-001-queue-jobs-in-redis"
    assert (first.title, first.number, first.status, first.date) == (
        "Queue jobs in Redis",
        1,
        "superseded",
        "2024-02-01",
    )
    assert (first.chose, first.because) == ("Redis", "It already runs.")
    assert [(link.target, link.line) for link in first.links] == [("DECISIONS.md#adr-002-queue-jobs-in-nats", 13)]
    assert (second.status, second.date, linked(second, "supersedes")) == ("accepted", "2024-05-06", ["ADR-1"])
    assert rejected(second) == [("Kafka", "too heavy")]
    assert (third.number, third.status, third.problems) == (3, None, ())


@pytest.mark.parametrize("name", list(texts(LOG, "DECISIONS.md")))
def test_a_status_changes_inside_its_entry(name):
    before = texts(LOG, "DECISIONS.md")[name]
    after = set_status(TextFile(before), "superseded", "2025-01-01", ("DECISIONS.md#use-sqs", "Use SQS")).raw
    assert after.startswith(before[: before.index("\n", before.index("#"))])
    assert "(DECISIONS.md#use-sqs)" in after
    node = read(after, name)
    assert node.status == "superseded"
    assert "DECISIONS.md#use-sqs" in linked(node, "superseded_by")


@pytest.mark.parametrize(
    "text",
    [
        "# Log\n\n## 2024-02-01 — Cache\n\nIn memory.\n\n## Queue (2024-03-01)\n\nIn NATS.\n",
        "# Log\n\n## Data\n\n### D-1: Cache\n\nDate: 2024-02-01\n\n## Events\n\n### D-2: Queue\n\nDate: 2024-03-01\n",
        "# ADR 1: Cache\n\nDate: 2024-02-01\n\n## Decision\n\nA.\n\n# ADR 2: Queue\n\nDate: 2024-03-01\n",
        "## Cache\n\n日期：2024-02-01\n\n决策：内存\n\n## Queue\n\n日期：2024-03-01\n\n决策：NATS\n",
    ],
)
def test_layouts_of_a_log(text):
    assert [(node.title, node.date) for node in entries(text)] == [("Cache", "2024-02-01"), ("Queue", "2024-03-01")]


def test_repeated_headings_get_distinct_slugs():
    parts = records_in("ADR.md", document("## Use `x`!\n\nDecision: a\n\n## Use x\n\nDecision: b\n"))
    assert parts == [("use-x", 0, 4), ("use-x-1", 4, 7)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("0004-queue.md", "# Queue\n\n## Decision 1: A\n\nDecision: a\n\n## Decision 2: B\n\nDecision: b\n"),
        ("queue.md", "# Queue\n\nStatus: Accepted\n\n## A\n\nDecision: a\n\n## B\n\nDecision: b\n"),
        ("ADR.md", "# Queue\n\n## Context\n\nJobs.\n\n## Decision\n\nNATS, because it replays.\n"),
        ("decisions.md", "# Decisions\n\n## ADR-1: Cache\n\nSee [the record](adr/0001-cache.md).\n"),
        ("decisions.md", "# Decisions\n\n## Rejected decisions\n\n### ADR-1: Cache\n\nDecision: cache it all\n"),
        ("specs/002-sync/research.md", "# Research\n\n## Prior work\n\nMany tools exist.\n"),
    ],
)
def test_files_that_are_not_split(name, text):
    assert records_in(f"docs/{name}", document(text)) == []


@pytest.mark.parametrize(
    "section",
    [
        "## 1. Transport\n\n**Decision**: Use gRPC\n\n**Rationale**: It streams.\n\n"
        "**Alternatives considered**:\n- REST: it polls\n",
        "## Transport\n\n### Decision\n\nUse gRPC\n\n### Rationale\n\nIt streams.\n\n"
        "### Alternatives Considered\n\n- REST: it polls\n",
    ],
)
def test_spec_kit_research(section):
    (node,) = entries(f"# Research: Sync\n\n{section}\n## Summary\n\nDone.\n", "specs/002-sync/research.md")
    assert (node.title, node.number, node.chose, node.because) == ("Transport", None, "gRPC", "It streams.")
    assert rejected(node) == [("REST", "it polls")]


def test_an_openspec_change_is_named_and_dated_by_its_folder():
    proposal = "## Why\n\nUploads fail on trains.\n\n## What Changes\n\n- Retry.\n"
    node = read(proposal, f"{CHANGE}/proposal.md")
    assert skip_reason(node.path, document(proposal)) is None
    assert (node.title, node.date, node.because) == ("Retry uploads", "2024-07-09", "Uploads fail on trains.")
    design = "## Context\n\nTrains.\n\n## Decisions\n\n### 1. Back off\n\nDouble it.\n\n## Risks\n\n### Load\n\nMore.\n"
    (node,) = entries(design, f"{CHANGE}/design.md")
    assert (node.title, node.date, node.number) == ("Retry uploads: Back off", "2024-07-09", None)


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        (f"{CHANGE}/tasks.md", "a checklist"),
        (f"{CHANGE}/specs/uploads/spec.md", "a specification"),
        (f"{CHANGE}/design.md", "a design with no decisions"),
        ("specs/002-sync/spec.md", "a specification"),
        ("specs/002-sync/plan.md", "an implementation plan"),
        ("specs/002-sync/checklists/requirements.md", "a checklist"),
        ("adr/0001-x.adoc", "AsciiDoc, which Forge cannot read"),
        ("adr/0001-x.RST", "reStructuredText, which Forge cannot read"),
    ],
)
def test_files_that_are_not_decisions(path, reason):
    assert skip_reason(path, document("# 1. Sync\n\n**Status**: Draft\n")) == reason

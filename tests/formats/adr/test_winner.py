import pytest

from tests.formats.adr.records import read

STORES = "1. Flat files\n2. SQLite with Litestream\n3. SQLite"


def losers(decision, options=STORES, title="Storage"):
    node = read(f"# {title}\n\n## Considered Options\n\n{options}\n\n## Decision\n\n{decision}\n")
    return [item.option for item in node.over]


@pytest.mark.parametrize(
    "decision",
    [
        'Chosen option: "SQLite + Litestream", because it is backed up.',
        "Chosen option: Option 2. SQLite and Litestream, because it is backed up.",
        "Chosen **Option 2 - SQLite & Litestream**, because it is backed up.",
        "Chosen option: 'Using SQLite, replicated by Litestream', because it is backed up.",
        "**SQLite plus Litestream** it is.",
        "We will use SQLite with Litestream.",
        "We chose the second option.",
        "Flat files were too slow. We will use SQLite and Litestream.",
        "Rather than flat files, we use SQLite and Litestream.",
        "Replace flat files with SQLite and Litestream.",
    ],
)
def test_a_name_that_extends_another(decision):
    assert losers(decision, title="Use SQLite") == ["Flat files", "SQLite"]


@pytest.mark.parametrize(
    "decision",
    ["Chosen option: SQLite", "We will use SQLite without Litestream.", "Use SQLite, because Litestream costs more."],
)
def test_a_name_that_another_extends(decision):
    assert losers(decision) == ["Flat files", "SQLite with Litestream"]


@pytest.mark.parametrize(
    ("decision", "options", "expected"),
    [
        ("Chosen option: C++", "- C\n- C++\n- C#", ["C", "C#"]),
        ("Chosen option: We don't cache pages", "- Cache pages\n- Do not cache pages", ["Cache pages"]),
        ("Chosen option: Caching the pages", "- Cache pages\n- Do not cache pages", ["Do not cache pages"]),
        ("Chosen option: Postgres", "- MySQL 8\n- PostgreSQL on our own hosts", ["MySQL 8"]),
        ("采用方案二。", "### 方案一：轮询\n\n### 方案二：推送", ["方案一：轮询"]),
    ],
)
def test_wording_that_differs_from_the_list(decision, options, expected):
    assert losers(decision, options) == expected


@pytest.mark.parametrize(
    ("title", "decision"),
    [
        ("Flat files or a database", "The second is safer."),
        ("Use flat files", "We will not use flat files."),
        ("Storage", "Flat files were rejected."),
        ("Storage", "Chosen option: Option 1, SQLite with Litestream"),
        ("Use SQLite", "Chosen option: a hosted database"),
    ],
)
def test_no_winner_when_in_doubt(title, decision):
    assert losers(decision, title=title) in ([], ["Flat files"])


def test_a_number_or_a_cut_name_is_completed_from_the_list():
    text = f"# Storage\n\n## Options\n\n{STORES}\n\n## Decision\n\nUse SQLite with Litestream.\n"
    assert read(text).chose == "SQLite with Litestream"
    assert read(f"# Storage\n\n## Options\n\n{STORES}\n\n## Decision\n\nChosen option: Option 3\n").chose == "SQLite"


@pytest.mark.parametrize(
    "text",
    [
        "## Context\n\nWe used FTP, because partners had it.\n\n## Decision\n\nUse SFTP.",
        "## Context\n\n### Why\n\nPartners had FTP.\n\n## Decision\n\nUse SFTP.",
        "## Decision\n\nWe used FTP, because partners had it. Now it is SFTP.",
        "## Decision\n\nUse SFTP. FTP was rejected because it is in the clear.",
        "Decision: Use SFTP.\n\nContext: FTP came first because partners had it.",
    ],
)
def test_the_reason_for_another_option_is_not_the_decisions(text):
    assert read(f"# Transfers\n\n{text}\n").because is None

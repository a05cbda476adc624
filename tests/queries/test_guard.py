import pytest

from forge import ForgeError
from tests.records import adr

SEARCH, TABLES = "docs/adr/0001-search.md", "docs/adr/0002-tables.md"


@pytest.fixture
def ruled(repo):
    repo.commit(
        files={
            SEARCH: adr("Use Whoosh for search", "Whoosh", "Option 2: Fuse.js", "it loads the whole index"),
            TABLES: adr("Read tables with Polars", "Polars", "pandas", "it needs too much memory"),
            "docs/adr/0003-alerts.md": adr("告警走邮件", "邮件", "短信", "太贵"),
            "docs/adr/0004-dates.md": "# Do not use Moment\n\n## Status\n\nAccepted\n",
            "docs/adr/0005-bus.md": adr("Use NATS for the event bus", "NATS", "Apache Kafka", "too heavy"),
            "old.py": "import pandas\n",
        }
    )
    repo.git("switch", "--quiet", "-c", "topic")
    return repo


@pytest.mark.parametrize(
    ("plan", "number"),
    [
        ("let's switch search to Fuse.js", "0001"),
        ("Replace Whoosh with fuse", "0001"),
        ("Do not keep Polars. I'll read the tables with pandas instead.", "0002"),
        ("Use pandas rather than Polars", "0002"),
        ("改用短信发送告警", "0003"),
        ("把搜索从 Whoosh 换成 Fuse.js", "0001"),
        ("Add moment", "0004"),
        ("Don't use NATS, use Kafka", "0005"),
        ("Move the event bus to Kafka", "0005"),
    ],
)
def test_a_plan_that_brings_back_a_rejected_option_is_a_conflict(ruled, plan, number):
    (conflict,) = ruled.json("guard", plan, code=1)["conflicts"]
    assert number in conflict["decision"] and conflict["quote"] in plan


@pytest.mark.parametrize(
    "plan",
    [
        "Remove the last use of Fuse.js from search",
        "Replace pandas with Polars",
        "Migrate the tables from pandas to Polars",
        "Use Polars for tables instead of pandas",
        "We won't use pandas",
        "Write a page that explains why we dropped Fuse.js",
        "Add a lint rule that forbids pandas",
        "Add monitoring to Kafka",
        "Upgrade pandas to 2.2",
        "告警不用短信",
        "把短信告警改成邮件",
        "Ship access logs to the customer's Kafka",
    ],
)
def test_a_plan_that_only_mentions_it_is_not(ruled, plan):
    found = ruled.json("guard", plan)
    assert found["conflicts"] == [] and found["related"]


def test_a_conflict_quotes_the_reason_and_ends_with_its_decision(ruled):
    assert "it loads the whole index" in ruled.forge("guard", "use Fuse.js").out
    ruled.workspace.decide("Search in the browser", "offline", chose="Fuse.js", supersedes=["ADR-1"])
    assert ruled.json("guard", "use Fuse.js")["conflicts"] == []


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("new.py", "import os, pandas as pd"),
        ("new.py", "from pandas.io import json"),
        ("requirements-dev.txt", "pandas>=2 # tables"),
        ("pyproject.toml", 'dependencies = ["numpy", "pandas[all]>=2"]'),
        ("web/a.tsx", "import Fuse from 'fuse.js/basic';"),
        ("web/a.cjs", 'const moment = require("moment");'),
        ("package.json", '"fuse.js": "^7.0.0",'),
        ("new.py", "from confluent_kafka import Producer"),
        ("A.java", "import org.apache.kafka.clients.Producer;"),
        ("go.mod", "require github.com/segmentio/kafka-go v0.4.1"),
        ("compose.yaml", "  image: bitnami/kafka:3"),
    ],
)
def test_an_added_dependency_is_a_conflict(ruled, path, line):
    ruled.commit(files={path: f"\r\n{line}\r\n"})
    (conflict,) = ruled.json("guard", "--base", "main", code=1)["conflicts"]
    assert (conflict["path"], conflict["line"], conflict["quote"]) == (path, 2, line.strip())


def test_what_a_file_already_held_or_only_mentions_is_not(ruled):
    ruled.git("mv", "old.py", "moved.py")
    ruled.commit(
        files={"a.py": "# import pandas\nimport pandasql\nname = 'pandas'\n", "a.md": "# No\n\nimport pandas\n"}
    )
    ruled.write("moved.py", "import os\nimport pandas\n")
    assert ruled.json("guard", "--base", "main")["conflicts"] == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.js", '/*\nimport moment from "moment"\n*/\nimport x from "@/kafka"\n'),
        ("a.py", '"""\nimport pandas\n"""\n'),
        ("pyproject.toml", 'keywords = ["pandas", "csv"]\n# "pandas",\n'),
        ("a.go", 'return "kafka"\n'),
    ],
)
def test_text_that_only_looks_like_a_dependency(ruled, path, text):
    ruled.write(path, text)
    assert ruled.json("guard", "--base", "main")["conflicts"] == []


def test_deleting_one_user_of_a_library_does_not_excuse_another(ruled):
    ruled.git("rm", "--quiet", "old.py")
    ruled.write("README.py", "import os\nimport sys\nimport pandas\n")
    assert ruled.json("guard", "--base", "main", code=1)["conflicts"]


@pytest.mark.parametrize(
    ("chose", "rejected", "harmless", "conflicting"),
    [
        ("Off-the-shelf Auth0", "Bandit", "Use Auth0", "Use Bandit"),
        ("Dropwizard with Jersey", "Go", "Go ahead and use Jersey as we go", "Rewrite it in Go"),
        ("httpx", "requests", "Rate-limit incoming requests", "Use requests"),
        ("不可变镜像 Packer", "Ansible", "用 Packer", "分别用 Ansible 作为 tool"),
    ],
)
def test_a_name_that_looks_like_an_ordinary_word(talking, chose, rejected, harmless, conflicting):
    talking.workspace.decide("Pick a tool", "it works", chose=chose, over=[rejected])
    assert [len(talking.workspace.guard(plan).conflicts) for plan in (harmless, conflicting)] == [0, 1]


def test_staged_sees_the_index_and_base_sees_the_worktree(ruled):
    ruled.write("new.py", "import pandas\n")
    assert ruled.json("guard", "--staged")["conflicts"] == []
    assert ruled.json("guard", "--base", "main", code=1)["conflicts"]
    ruled.git("add", "new.py")
    ruled.write("new.py", "")
    assert ruled.json("guard", "--staged", code=1)["conflicts"][0]["decision"] == TABLES


def test_outside_its_scope_a_decision_is_only_related(ruled):
    scoped = ruled.workspace.decide("Use httpx", "async", over=["requests: blocks"], governs=["api/"]).decision
    ruled.commit(files={"tools/a.py": "import requests\n"})
    assert ruled.json("guard", "--base", "main")["related"][0]["decision"] == scoped
    ruled.commit(files={"api/a.py": "import requests\n"})
    assert [c["path"] for c in ruled.json("guard", "--base", "main", code=1)["conflicts"]] == ["api/a.py"]


@pytest.mark.parametrize("args", [(), ("use x", "--staged"), (" ",), ("--base", "nowhere"), ("x" * 100_001,)])
def test_bad_arguments_are_refused(ruled, args):
    assert ruled.refused("guard", *args)["code"] in ("usage", "empty-text", "no-such-revision", "too-large")


@pytest.mark.parametrize(
    ("over", "title", "chose"), [("NFS:slow", "Share files", "NFS"), ("Option 1: NFS: slow", "Share files", "NFS")]
)
def test_a_label_or_a_missing_space_does_not_hide_a_contradiction(talking, over, title, chose):
    talking.json("decide", "Keep files in S3", "--because", "cheap", "--over", over, "--node", "Risk/a")
    error = talking.refused("decide", title, "--because", "x", "--chose", chose, "--node", "Risk/a")
    assert error["code"] == "contradiction"


def test_decide_reports_what_it_does_not_refuse(ruled):
    found = ruled.json("decide", "改用短信发送告警", "--because", "更快")
    assert [conflict["option"] for conflict in found["conflicts"]] == ["短信"]
    found = ruled.json("decide", "Whoosh or Fuse.js for search", "--chose", "Whoosh", "--because", "it works")
    assert (found["conflicts"], found["related"][0]["decision"]) == ([], SEARCH)
    assert ruled.json("decide", "Paint the door", "--because", "rust")["related"] == []


def test_decide_asks_before_it_writes(ruled):
    before, asked = ruled.snapshot(), []
    with pytest.raises(ForgeError, match="not recorded"):
        ruled.workspace.decide("Use pandas", "familiar", confirm=asked.append)
    assert (asked[0].conflicts[0].decision, ruled.snapshot()) == (TABLES, before)
    assert ruled.workspace.decide("Use pandas", "familiar", confirm=bool).conflicts == asked[0].conflicts


def test_the_option_that_the_plan_names_is_reported_among_similar_ones(repo):
    over = ["Git notes: not fetched", "Git blame alone: lost in a squash"]
    repo.workspace.decide("Keep provenance in files", "they survive", chose="Diffs", over=over)
    assert [found.option for found in repo.workspace.guard("use Git notes for provenance").conflicts] == ["Git notes"]

"""`why`, `context` and `diff` for files, folders and lines."""

import pytest

from tests.queries.provenance.shortcuts import write_code
from tests.records import adr

SEARCH, TABLES = "docs/adr/0001-search.md", "docs/adr/0002-tables.md"


def links(repo, path):
    return {r.ref: (r.link, r.evidence) for r in repo.workspace.why(path, kinds=["decision"]).results}


@pytest.mark.parametrize("place", ["ops/chart.tf:3", "ops/chart.tf:3-3", "ops/chart.tf:3:7", "ops/chart.tf#L3"])
def test_a_line_leads_to_its_reason_past_reformatting_and_moves(product, place):
    product.commit("Align values", {"deploy/helm.tf": "name    = 'web'\ntimeout = '1200';\n"})
    (product.root / "ops").mkdir()
    product.git("mv", "deploy/helm.tf", "ops/chart.tf")
    product.commit("Reorganise")
    product.write("ops/chart.tf", "# not committed\n" + product.read("ops/chart.tf"))
    found = product.workspace.why(place)
    assert (found.answered, found.results[0].ref) == (True, product.timeout)


def test_a_rename_comes_after_the_commit_with_the_reason(product):
    renamed = product.commit("Rename the variable", {"deploy/helm.tf": 'name = "web"\nupgrade_timeout = 1200\n'})
    found = [result.ref for result in product.workspace.why("deploy/helm.tf:2").results]
    assert (found[0], renamed in found) == (product.timeout, True)


def test_lines_that_have_no_history_say_so(product):
    product.write("deploy/helm.tf", "new = true\n")
    assert "not committed yet" in product.forge("why", "deploy/helm.tf:1").err
    assert "has 1 line" in product.refused("why", "deploy/helm.tf:9")["message"]
    assert product.refused("why", "deploy/gone.tf:1")["code"] == "no-such-file"
    shallow = product.clone("shallow", "--depth=1").forge("why", "deploy/helm.tf:1", "--kind", "commit")
    assert (shallow.code, "--unshallow" in shallow.err) == (1, True)


def test_a_line_that_an_agent_wrote_leads_to_its_decision_story_and_session(talking):
    talking.workspace.write_node("UserStory/alert", text="I want an alert.")
    decided = talking.workspace.decide("Poll hourly", "bills lag")
    write_code(talking, {"src/poll.py": b"INTERVAL = 3600\n"})
    found = talking.workspace.why("src/poll.py:1")
    assert [(r.ref, r.session) for r in found.results] == [
        (decided.decision, decided.session),
        ("ontology/UserStory/alert.md", decided.session),
    ]
    assert found.answered


def test_stated_links(product):
    product.commit(
        files={
            "src/a.py": "import x\n# See ADR-0002.\n",
            "src/RowCache.java": "class RowCache {}\n",
            "src/b/c.py": "",
            "docs/adr/0003-x.md": adr("Keep rows", "Rows", more="\n`RowCache` and `src/b/` hold them.\n"),
        }
    )
    assert links(product, "src/a.py")[TABLES] == ("stated", "a reference to it at src/a.py:2")
    assert links(product, "src/RowCache.java")["docs/adr/0003-x.md"] == ("stated", "the record names `RowCache`")
    assert links(product, "src/b")["docs/adr/0003-x.md"] == ("stated", "the record names `src/b`")


def test_inferred_links_only_inform(product):
    web = "packages/web/docs/adr/0001-x.md"
    product.commit(files={web: adr("Render on the server", "Rendering"), **{f"lib/{n}.py": "" for n in range(12)}})
    product.git("switch", "--quiet", "-c", "topic")
    product.commit("Go faster, as ADR 2 asks", {"lib/fast.py": "", "packages/web/a.ts": "", "src/search/query.py": ""})
    assert links(product, "packages/web/a.ts")[web] == ("inferred", "its ADR folder is in packages/web")
    assert links(product, "lib/fast.py") == {
        TABLES: ("inferred", f"commit {product.head[:8]} changed this and cites it")
    }
    assert links(product, "src/search/query.py")[SEARCH] == ("inferred", "the record uses the path's words (search)")
    assert links(product, "lib/1.py") == {}
    found = product.workspace.why("src/search")
    assert (found.answered, found.confident, found.answers) == (False, False, [])
    context = product.workspace.context(["src/search"])
    assert SEARCH in context.inferred and "## Decisions that may apply (inferred)" in context.text
    diff = product.workspace.diff("main")
    assert (diff.governed, diff.inferred[0].decisions) == ([], [TABLES])
    assert product.workspace.check().problems == []


def test_a_repository_wide_rule_applies_everywhere_and_is_never_stale(product):
    wide = product.workspace.decide("Log in JSON", "one parser", governs=["**"]).decision
    narrow = product.workspace.decide("Pin charts", "drift", governs=["deploy/"]).decision
    product.commit(files={"src/new.py": "x = 1\n"})
    assert links(product, "src/new.py") == {wide: ("stated", "it governs the whole repository")}
    assert list(links(product, "deploy/helm.tf")) == [narrow, wide]
    assert product.workspace.check().problems == []


@pytest.mark.parametrize(
    ("edited", "is_stale"),
    [
        ('def send(a, b):\n    """Sends."""\n    return call(\n        "x", a, b,\n    )  # once\n', False),
        ("def send(a, b):\n    return call('y', a, b)\n", True),
        ("def send(a, b):\n    return call('x', a)  # , b\n", True),
    ],
)
@pytest.mark.parametrize("by_hand", [False, True])
def test_comments_and_formatting_do_not_make_a_node_stale(talking, edited, is_stale, by_hand):
    talking.commit(files={"src/send.py": "def send(a, b):\n    return call('x', a, b)\n"})
    if by_hand:
        talking.commit(files={"ontology/Architecture/send.md": "---\ngoverns: src/\n---\n# Sending\n"})
    else:
        talking.workspace.decide("Send once", "bills", governs=["src/"])
    talking.commit(files={"src/send.py": edited})
    assert [problem.code for problem in talking.workspace.check().problems] == ["stale"] * is_stale

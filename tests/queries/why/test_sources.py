"""Questions in words, answered from commits, docs and ADRs that were never registered."""

import pytest

from forge import Caller, ForgeError
from tests.records import adr
from tests.secrets import SECRETS

GITHUB_TOKEN = next(line for line in SECRETS if line.startswith("ghp_"))


def refs(repo, question, **options):
    return [result.ref for result in repo.workspace.why(question, **options).results]


def test_a_commit_answers_with_no_setup_and_nothing_is_written(product):
    before = product.snapshot()
    found = product.json("why", "why is the upgrade timeout 20 minutes", "--kind", "all")
    assert (found["answered"], found["confident"]) == (True, False)
    assert (
        found["results"][0].items()
        >= {
            "kind": "commit",
            "ref": product.timeout,
            "excerpt": "Large clusters roll slowly, so upgrades failed half way.",
            "author": "Operator",
            "date": "2024-03-05",
        }.items()
    )
    assert product.snapshot() == before


def test_the_exit_code_follows_answers_only_for_json_without_a_kind(product):
    assert product.forge("why", "why are upgrades slow").code == 0
    assert product.json("why", "why are upgrades slow", code=1)["results"]
    assert product.forge("why", "why zebras").code == 1


def test_a_doc_answers_with_the_line_of_its_passage(product):
    found = product.workspace.why("why do we buy certificates from the CDN")
    first = found.results[0]
    assert (found.answered, first.ref, first.line, first.title) == (
        True,
        "docs/deploy.md",
        7,
        "Deploying › Certificates",
    )


@pytest.mark.parametrize(
    "path",
    ["docs/adr/0003-x.md", "packages/web/decisions/0003-x.md", "notes/ADR-3.md", "rfcs/0003-x.md", "why/0003-x.md"],
)
def test_records_are_found_where_teams_keep_them(repo, path):
    repo.commit(files={path: adr("Queue jobs in Beanstalk", "Beanstalk"), ".adr-dir": "why\n"})
    assert [answer.path for answer in repo.workspace.why("why Beanstalk").answers] == [path]


@pytest.mark.parametrize(
    "path", ["vendor/x/docs/adr/0003-x.md", "tests/fixtures/adr/0003-x.md", "LICENSE.md", "gen/a.md"]
)
def test_other_peoples_and_generated_files_are_left_out(repo, path):
    repo.commit(
        files={path: adr("Queue jobs in Beanstalk", "Beanstalk"), ".gitattributes": "gen/* linguist-generated\n"}
    )
    assert refs(repo, "why Beanstalk") == []


@pytest.mark.parametrize(
    ("message", "author"),
    [
        ("Update marmot because it is old", "dependabot[bot]"),
        ("Bump marmot from 1.0 to 1.1", None),
        ("docs(forge): save marmot", None),
        ("Merge branch 'marmot'", None),
    ],
)
def test_commits_that_give_no_reason_are_left_out(repo, message, author):
    repo.commit(message, {"a.txt": "a"}, author)
    assert refs(repo, "why marmot") == []


def test_a_commit_is_found_by_the_files_it_changed(product):
    commit = product.commit("Retry twice\n\nThe bank drops connections.", {"src/PayoutSender.java": "x"})
    assert refs(product, "why does the payout sender retry")[0] == commit


def test_a_reverted_commit_is_shown_with_its_revert(product):
    product.git("revert", "--no-edit", product.timeout)
    results = product.workspace.why("why is the upgrade timeout 20 minutes").results
    assert {result.ref: result.reverted_by for result in results}[product.timeout] == product.head
    assert f"by {product.head[:12]}" in product.forge("why", "why do large clusters roll slowly").out


def test_secrets_in_old_text_are_masked_and_cannot_be_searched_for(repo):
    files = {"guide.md": f"# Bot\n\nThe mirror logs in with {GITHUB_TOKEN} because it must.\n", "a.txt": "a\n"}
    repo.commit(f"Fix the mirror login\n\nIt now uses {GITHUB_TOKEN} because the old one expired.", files)
    for question in ("why the mirror login", "a.txt:1", "a.txt"):
        shown = repo.forge("why", question, "--json").out
        assert "expired" in shown and GITHUB_TOKEN not in shown
    assert repo.workspace.search(GITHUB_TOKEN, kinds=["all"]).hits == []


def test_each_answer_follows_edits_rewrites_and_settings(product):
    question = "why certificates and the upgrade timeout and Whoosh"
    everything = {"docs/deploy.md", product.timeout, "docs/adr/0001-search.md"}
    assert set(refs(product, question, limit=9)) == everything
    for setting, gone in (("docs = false", "docs/deploy.md"), ('exclude = ["deploy/"]', product.timeout)):
        product.write("forge.toml", f"[sources]\n{setting}\n")
        assert set(refs(product, question, limit=9)) == everything - {gone}
    product.write("forge.toml", "[sources]\nadrs = false\ncommits = false\n")
    assert {result.kind for result in product.workspace.why(question).results} == {"doc"}
    assert "switched off" in product.refused("why", question, "--kind", "commit")["message"]
    (product.root / "forge.toml").unlink()
    product.git("commit", "--quiet", "--amend", "-m", "Wait for the upgrade")
    product.write("docs/deploy.md", "# Deploying\n")
    assert set(refs(product, question, limit=9)) == {product.head, "docs/adr/0001-search.md"}


def test_kinds_and_dates_filter_why_and_search(product):
    question = "why certificates and the upgrade timeout and Whoosh"
    assert refs(product, question, kinds=["doc"]) == ["docs/deploy.md"]
    assert (
        refs(product, question, since="2024")
        == refs(product, question, since="2024-03-05", until="2024-03")
        == [product.timeout]
    )
    assert product.timeout not in refs(product, question, until="2024-03-04")
    assert product.json("search", "timeout", code=1)["hits"] == []
    (hit,) = product.json("search", "timeout", "--kind", "commit", "--since", "2024/3/1")["hits"]
    assert (hit["kind"], hit["commit"], hit["path"]) == ("commit", product.timeout, None)
    assert product.json("search", "timeout", "--kind", "all", "--until", "2023", code=1)["hits"] == []
    for bad in (("--since", "soon"), ("--since", "2025", "--until", "2024"), ("--kind", "wiki")):
        assert product.refused("why", question, *bad)["code"] == "bad-value"


def test_a_translation_does_not_take_a_second_place(product):
    product.commit(files={"docs/adr/0001-search.ja.md": product.read("docs/adr/0001-search.md")})
    assert len(refs(product, "why Whoosh", kinds=["decision"])) == 1


def test_others_see_docs_and_commits_only_if_the_owner_allows_it(product):
    teammate = product.workspace.as_caller(Caller("PM", access="teammate"))
    for question in ("why the upgrade timeout and certificates", "deploy/helm.tf:2", "deploy"):
        assert teammate.why(question).results == []
    for refused in (
        lambda: teammate.search("timeout", kinds=["commit"]),
        lambda: teammate.guard(base="HEAD~1"),
        lambda: teammate.as_caller(Caller(access="teammate", all_sources=True)),
    ):
        with pytest.raises(ForgeError, match=r"owner|only the record"):
            refused()
    allowed = product.workspace.as_caller(Caller("PM", access="teammate", all_sources=True))
    assert allowed.why("deploy/helm.tf:2").results[0].ref == product.timeout


def test_a_date_is_not_evidence(repo):
    record = adr("Set a request timeout in minutes", "A timeout").replace("2023-01-20", "2025-10-20")
    repo.commit(files={"docs/adr/0001-timeout.md": record})
    found = repo.workspace.why("why is the timeout 20 minutes")
    assert (found.confident, found.answered, "2025" in found.results[0].excerpt) == (False, False, False)


def test_a_later_plain_commit_answers_for_the_value_that_it_changed(talking):
    node = "ontology/Architecture/auth.md"
    talking.workspace.decide("Expire tokens", "theft", nodes=[node], section="Expiry", text="Tokens last 60 minutes.")
    commit = talking.commit("Shorten this\n\nThe audit requires it.", {node: talking.read(node).replace("60", "10")})
    found = talking.workspace.why("why do tokens last 10 minutes")
    assert (found.results[0].ref, found.answered, found.confident) == (commit, True, False)


def test_only_talk_that_bears_on_a_decision_is_quoted(talking):
    for remark in ("Consumers must replay.", "Lunch is here.", "ok"):
        talking.workspace.say(remark)
    talking.workspace.decide("Use NATS", "it can replay")
    assert [said.text for said in talking.workspace.why("NATS").answers[0].discussion] == ["Consumers must replay."]


def test_a_rejected_record_reads_as_a_proposal_that_was_turned_down(repo):
    repo.commit(files={"docs/adr/0001-x.md": adr("Move to MongoDB", "MongoDB", "Postgres", "rigid", "rejected")})
    shown = repo.forge("why", "why MongoDB").out
    assert "Turned down    MongoDB" in shown and "Chose" not in shown and "Rejected " not in shown
    assert repo.workspace.guard("use Postgres").conflicts == []


@pytest.mark.parametrize("question", ["why is the upgrade timeout 20 seconds", "why is the upgrade timeout 30 minutes"])
def test_another_number_or_unit_is_another_question(product, question):
    assert not product.workspace.why(question).answered


def test_asking_why_an_option_was_rejected(product):
    assert all(product.workspace.why(q).confident for q in ("why did we reject pandas", "why was pandas rejected?"))


def test_an_old_rejection_does_not_reverse_the_present_choice(repo):
    text = "# Events\n\n## Context\n\nIn 2019 we rejected Kafka because it was heavy.\n\n"
    text += "## Decision\n\nThat has changed. Events go through Kafka.\n"
    repo.commit(files={"adr/0001-events.md": text})
    assert repo.workspace.why("Kafka").answers[0].over == []

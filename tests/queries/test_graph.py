import json
import sys

import networkx as nx
import pytest

from forge.text.display import tokens

STORY, BUS, CODE = "ontology/UserStory/alert.md", "ontology/Architecture/bus.md", "src/bus/client.py"
PULL_REQUEST = "https://example.com/shop/billing/pull/7"
REDIS = ("decide", "Move to Redis Streams", "--because", "it is already run", "--chose", "Redis Streams", "--node", BUS)


@pytest.fixture
def built(talking):
    talking.commit(files={CODE: "connect()\n"})
    workspace = talking.workspace
    workspace.write_node(STORY, text="Alert once a day.")
    workspace.say("Consumers must replay events.")
    talking.decision = workspace.decide(
        "Use NATS",
        "replay by subject",
        chose="NATS",
        over=["Redis Streams: memory-bound"],
        nodes=[BUS],
        section="Transport",
        text="NATS.",
    ).decision
    workspace.write_node(BUS, links=[("implements", STORY), ("governs", "src/bus/**")])
    workspace.link_url(PULL_REQUEST)
    return talking


def problems(repo, *options):
    return [(problem["code"], problem["path"]) for problem in repo.forge("check", "--json", *options).json["problems"]]


def test_a_story_changes_and_the_record_follows_it_through(built):
    assert problems(built) == []
    built.json("session", "new", "Faster alerts")
    built.json("node", "write", STORY, "--text", "Alert within a minute.")
    assert problems(built) == [("stale", BUS)]
    assert (built.forge("check").code, built.forge("check", "--strict").code) == (0, 1)
    reached = {item["ref"]: item for item in built.json("impact", STORY)["affected"]}
    assert (reached[PULL_REQUEST]["kind"], reached[CODE]["via"]) == ("pr", [STORY, BUS])
    assert "memory-bound" in built.refused(*REDIS)["message"]
    second = built.json(*REDIS, "--supersedes", built.decision, "--section", "Transport", "--text", "Redis Streams.")
    assert problems(built) == []
    why = built.json("why", "why NATS")
    assert why["confident"]
    assert [(a["path"], a["status"], a["superseded_by"]) for a in why["answers"]] == [
        (built.decision, "superseded", [second["decision"]]),
        (second["decision"], "accepted", []),
    ]
    assert [said["text"] for said in why["answers"][0]["discussion"]] == ["Consumers must replay events."]


@pytest.mark.parametrize("change", ["story", "code", "decision"])
def test_staleness_and_its_confirmation_survive_a_squash_and_a_shallow_clone(built, change):
    built.git("switch", "-c", "topic")
    built.json("node", "write", BUS, "--section", "Limits", "--text", "None.")
    if change == "decision":
        assert built.json("decide", "Drop it", "--because", "x", "--supersedes", built.decision)["to_review"] == [BUS]
    else:
        built.commit(files={STORY if change == "story" else CODE: "changed\n"})
    built.squash("topic")
    assert problems(built) == problems(built.clone("shallow", "--depth=1")) == [("stale", BUS)]
    writer = built.json("who-wrote", BUS)["turn"]
    built.json("node", "confirm", BUS)
    assert problems(built) == problems(built.clone("later", "--depth=1")) == []
    assert built.json("who-wrote", BUS)["turn"] == writer


def test_layout_status_and_moves_make_nothing_stale(built):
    built.commit(files={STORY: "# alert\r\n\r\nAlert *once*\r\na day.\r\n", CODE: "connect( )\r\n"})
    built.json("node", "write", STORY, "--set", "status=final")
    built.json("decide", "Daily", "--because", "x", "--node", STORY)
    built.json("node", "mv", STORY, "daily.md")
    assert problems(built) == []


def test_nodes_written_by_hand_go_stale_by_their_commits(repo):
    repo.commit(files={STORY: "One.\n", BUS: "---\nimplements: UserStory/alert\n---\nBus.\n"})
    assert problems(repo) == []
    repo.write(STORY, "Two.\n")
    assert problems(repo) == [("stale", BUS)]
    repo.commit()
    assert problems(repo) == [("stale", BUS)]
    repo.write(BUS, repo.read(BUS) + "Updated.\n")
    assert problems(repo) == []


def test_check_finds_each_kind_of_problem_with_its_line(repo):
    repo.write("forge.toml", "[agents.default]\ncommand = ['x']\n")
    repo.write(STORY, "# Alert\n\n[[nowhere]]\n")
    repo.write("ontology/Risk/a.md", "---\ntitle: A\ndepends_on: b\ngoverns: gone/**\n---\n")
    repo.write("ontology/Risk/b.md", "---\ndepends_on: '[[A]]'\nstatus: done\n---\n")
    assert [(p["code"], p["severity"], p["line"]) for p in repo.json("check", code=1)["problems"]] == [
        *(("cycle", "error", 3), ("broken-link", "error", 3), ("unknown-setting", "warning", None)),
        *(("unmatched-glob", "warning", 4), ("unknown-status", "warning", 3), ("unimplemented-story", "warning", 1)),
    ]


def test_base_keeps_only_new_problems_even_when_lines_shift(built):
    built.commit(files={"ontology/Risk/old.md": "[[nowhere]]\n"})
    built.git("switch", "-c", "topic")
    built.commit(files={"ontology/Risk/old.md": "\n\n[[nowhere]]\n"})
    assert built.json("check", "--base", "main")["problems"] == []
    built.commit(files={"ontology/Risk/new.md": "[[nowhere]]\n"})
    assert problems(built, "--base", "main") == [("broken-link", "ontology/Risk/new.md")]
    assert built.refused("check", "--base", "nonesuch")["code"] == "no-such-revision"


def test_another_branch_rewriting_the_same_node_is_a_warning_until_it_is_squashed(built):
    built.git("switch", "-c", "theirs")
    built.json("node", "write", BUS, "--section", "Transport", "--text", "Theirs.")
    built.git("switch", "-c", "ours", "main")
    assert problems(built) == []
    built.json("node", "write", BUS, "--section", "Transport", "--text", "Ours.")
    assert problems(built) == [("concurrent-rewrite", BUS)]
    built.git("switch", "theirs")
    built.git("branch", "-D", "ours")
    built.squash("theirs")
    built.json("node", "write", BUS, "--section", "Transport", "--text", "Later.")
    assert problems(built) == []


@pytest.mark.parametrize("path", [CODE, "src/bus", "src/", "src/bus/not_yet.py"])
def test_code_leads_to_its_decisions_through_the_node_that_governs_it(built, path):
    assert [answer["path"] for answer in built.json("why", path)["answers"]] == [built.decision]
    assert "Rejected: Redis Streams: memory-bound" in built.json("context", path)["text"]
    assert built.json("why", "README.md", code=1)["answers"] == []


def test_context_holds_open_risks_fits_any_budget_and_tracks_what_it_read(built):
    for name in ("open", "closed"):
        built.json("node", "write", f"Risk/{name}", "--text", "风险" * 200, "--link", f"affects={BUS}")
    built.json("node", "write", BUS, "--link", "mitigates=Risk/closed")
    whole = built.json("context", CODE)
    assert set(whole["nodes"]) == {built.decision, BUS, STORY, "ontology/Risk/open.md"}
    for budget in (1, 60, 100, 300):
        assert tokens(built.json("context", CODE, "--budget", str(budget))["text"]) <= budget
    assert "Redis Streams" in built.json("context", CODE, "--budget", "100")["text"]
    built.json("decide", "Unrelated", "--because", "invoices")
    assert built.json("context", CODE)["revision"] == whole["revision"]
    assert "Unrelated" in built.json("context", "--query", "invoice")["text"]
    built.write(STORY, "Changed.\n")
    assert built.json("context", CODE)["revision"] != whole["revision"]


def test_diff_tells_a_reviewer_what_was_decided_and_what_governs_the_code(built):
    built.git("switch", "-c", "topic")
    made = built.json("decide", "Retry <b>twice</b>", "--because", "flaky | links", "--node", "Risk/loss")
    built.commit(files={CODE: "changed\n", "other.py": "x\n"})
    result = built.json("diff", "main")
    assert (result["decisions"], result["nodes"]) == ([made["decision"]], ["ontology/Risk/loss.md"])
    assert result["governed"] == [{"path": CODE, "decisions": [built.decision]}]
    markdown = built.forge("diff", "main").out
    assert "Rejected: Redis Streams: memory-bound" in markdown
    assert "<b>" not in markdown.replace("\\<", "")


def test_the_past_can_be_shown_and_exported(repo):
    for day, text in (("2026-01-01", "# Old\n"), ("2026-02-01", "# New\n")):
        repo.write(BUS, text)
        repo.git("add", "--all")
        repo.git("commit", "-m", day, GIT_COMMITTER_DATE=f"{day}T12:00:00")
    assert repo.json("node", "show", BUS, "--at", "2026-01-01")["text"] == "# Old\n"
    assert [node["title"] for node in repo.json("export", "--at", "HEAD~1")["nodes"]] == ["Old"]
    assert repo.refused("node", "show", BUS, "--at", "HEAD~2")["code"] == "no-such-node"
    assert repo.json("node", "show", BUS)["title"] == "New"


def test_exports_hold_the_same_graph_and_titles_stay_text(built, tmp_path):
    built.write("ontology/Risk/odd.md", '---\ntitle: "a\\"] --> b <i> \\a"\n---\n[[bus]]\n')
    graph = built.json("export")
    edges = {(edge["source"], edge["target"], edge["relation"]) for edge in graph["edges"]}
    assert edges == {
        (BUS, STORY, "implements"),
        (built.decision, BUS, "affects"),
        ("ontology/Risk/odd.md", BUS, "mentions"),
    }
    built.json("export", "--ontology", "graphml", "-o", str(tmp_path / "g.graphml"))
    assert set(nx.read_graphml(tmp_path / "g.graphml").edges(data="relation")) == edges
    assert built.forge("export", "--ontology", "mermaid").out.count("-->") == len(edges)
    whole = json.loads(built.workspace.export(with_sessions=True))
    assert {node["kind"] for node in whole["nodes"]} == {"node", "session", "turn", "pr", "code"}


def test_code_written_after_its_decision_goes_stale_only_when_it_changes_again(talking):
    decision = talking.json("decide", "Typed Python", "--because", "x", "--governs", "**/*.py")["decision"]
    talking.commit(files={CODE: "first\n"})
    assert problems(talking) == []
    assert talking.json("context", "src")["nodes"] == [decision]
    talking.commit(files={CODE: "second\n"})
    assert problems(talking) == [("stale", decision)]


def test_a_changed_wikilink_is_a_changed_word(built):
    built.commit(files={STORY: "Send it by [[bus]].\n"})
    built.json("node", "confirm", BUS)
    built.write(STORY, "Send it by [[alert]].\n")
    assert problems(built) == [("stale", BUS)]


def test_deleting_governed_code_makes_a_hand_written_node_stale(repo):
    repo.commit(files={BUS: "---\ngoverns: src/**\n---\nBus.\n", CODE: "one\n", "src/other.py": "two\n"})
    assert problems(repo) == []
    (repo.root / CODE).unlink()
    assert problems(repo) == [("stale", BUS)]
    repo.commit()
    assert problems(repo) == [("stale", BUS)]


def test_a_commit_hook_checks_what_is_being_committed(talking):
    talking.hook("pre-commit", f'"{sys.executable}" -m forge check --base HEAD')
    talking.write("ontology/Risk/draft.md", "See [[nowhere]].\n")
    talking.json("say", "The draft is not part of this commit")
    talking.git("add", "ontology")
    talking.write("ontology/Risk/draft.md", "Fixed on disk only.\n")
    talking.json("say", "Nor of this one")
    before = talking.head
    talking.git("commit", "-m", "The staged text is broken", check=False)
    assert (talking.head, talking.forge("check", "--staged").code, talking.forge("check").code) == (before, 1, 0)


@pytest.mark.parametrize(
    "field", ['related: ["[[Event Bus]]"]', "see:\n  - '[[Event Bus#Limits|it]]'", "up: [[Event Bus]]"]
)
def test_a_wikilink_in_any_frontmatter_field_is_a_link(talking, field):
    risk = "ontology/Risk/late.md"
    talking.commit(files={"ontology/Architecture/Event Bus.md": "Text.\n", risk: f"---\n{field}\nports: [[80]]\n---\n"})
    talking.workspace.move_node("Event Bus", "queue")
    assert talking.read(risk) == f"---\n{field.replace('Event Bus', 'queue')}\nports: [[80]]\n---\n"
    assert talking.workspace.check().problems == []
    talking.workspace.remove_node("queue")
    assert [(problem.code, problem.path) for problem in talking.workspace.check().problems] == [("broken-link", risk)]


def test_an_embedded_file_is_found_in_any_folder(repo):
    repo.commit(files={"ontology/Risk/a.md": "![[flow.svg]] ![[new.png|200]] ![[gone.png]]", "assets/flow.svg": ""})
    repo.write("ontology/attachments/new.png", "")
    assert ["gone.png" in problem.message for problem in repo.workspace.check().problems] == [True]


def test_globs_cover_what_git_would_ignore(talking):
    files = ["pkg/build/a.py", "build/b.py", "tools/build", "src/a.py", "src/vendor/v.py", "src/deep/er/c.sql", "x.sql"]
    talking.commit(files=dict.fromkeys(files, ""))
    lists = [["build/"], ["/build"], ["build"], ["src/*"], ["src/**/*.sql"], ["**/er/"], ["*.py", "!**/vendor/*.py"]]
    for number, globs in enumerate(lists):
        decision = talking.workspace.decide(f"Rule {number}", "A reason", governs=globs).decision
        talking.write(".git/info/exclude", "\n".join(globs))
        ignored = set(talking.git("check-ignore", "--no-index", *files).split())
        talking.write(".git/info/exclude", "")
        assert {item.ref for item in talking.workspace.impact(decision).affected if item.kind == "code"} == ignored
        assert {path for path in files if decision in talking.workspace.context([path]).nodes} == ignored


@pytest.mark.parametrize("key", ["depends_on", "related"])
def test_a_move_changes_each_link_in_a_field_once_and_no_other(talking, key):
    items = ["[[{}]]", "[[auth-tokens]]", "[[auth keys]]", "[[{}#Tokens]]", "[[{}|auth]]"]
    text = f"---\n{key}:\n" + "".join(f'  - "{item}"\n' for item in items) + 'meta:\n  up: "[[{}]] and [[{}#A]]"\n---\n'
    nodes = {f"ontology/Risk/{name}.md": "Text.\n" for name in ("auth", "auth-tokens", "auth keys")}
    talking.commit(files=nodes | {"ontology/Risk/user.md": text.replace("{}", "auth")})
    talking.workspace.move_node("Risk/auth.md", "auth-v2")
    assert talking.read("ontology/Risk/user.md") == text.replace("{}", "auth-v2")


def test_a_cycle_is_reported_when_the_search_enters_it_midway(repo):
    links = {"a": "[b]", "b": "[c]", "c": "[b, a]"}
    repo.commit(files={f"ontology/Risk/{n}.md": f"---\ndepends_on: {to}\n---\n# {n}\n" for n, to in links.items()})
    (cycle,) = (problem for problem in repo.workspace.check().problems if problem.code == "cycle")
    assert cycle.path == "ontology/Risk/b.md"
    assert cycle.message.endswith("ontology/Risk/b.md → ontology/Risk/c.md → ontology/Risk/b.md.")

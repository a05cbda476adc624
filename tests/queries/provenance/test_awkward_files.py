"""Nodes as people really write and save them."""

import codecs
import unicodedata

import pytest

AUTH = "ontology/Architecture/auth.md"
CLEAN = "---\ntitle: 认证\nstatus: draft\n---\n\n# Auth\n\n## Tokens\n\nTokens expire hourly.\n\n## Other\n\nKept.\n"


def listed(repo):
    return {node["path"]: node for node in repo.json("node", "list")["nodes"]}


def found(repo, *query):
    outcome = repo.forge("search", "--json", "--", *query)
    assert outcome.code == (0 if outcome.json["hits"] else 1)
    return [hit["path"] for hit in outcome.json["hits"]]


def test_frontmatter_that_is_not_yaml_harms_nothing_else(talking):
    broken = "---\nstatus: draft\ntitle: Auth: v2\n---\n\n# Auth\n\nRotating keys.\n"
    talking.commit(files={AUTH: broken, "ontology/Risk/fine.md": "# Fine\n"})
    assert [node["title"] for node in listed(talking).values()] == ["Auth", "Fine"]
    assert found(talking, "rotating") == [AUTH]
    (problem,) = talking.json("check", code=1)["problems"]
    assert (problem["code"], problem["path"], problem["line"]) == ("unreadable", AUTH, 3)
    assert f"{AUTH}:3" in talking.refused("node", "write", AUTH, "--set", "status=final")["message"]


def test_setting_a_field_is_a_one_line_diff(talking):
    talking.commit(files={AUTH: "---\n# why\nzip: 0011\nstatus: draft  # soon\non: no\nv: 1.10\n---\n# Auth\n"})
    talking.json("node", "write", AUTH, "--set", "status=final")
    changed = [line for line in talking.git("show", "--format=", AUTH).splitlines()[4:] if line[0] in "+-"]
    assert changed == ["-status: draft  # soon", "+status: final  # soon"]


@pytest.mark.parametrize("autocrlf", ["false", "true"])
@pytest.mark.parametrize(("bom", "codec"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")])
def test_a_bom_and_crlf_change_no_answer_and_survive_a_write(talking, autocrlf, bom, codec):
    def saved(text):
        return bom + text.replace("\n", "\r\n").encode(codec)

    talking.git("config", "core.autocrlf", autocrlf)
    talking.commit(files={AUTH: saved(CLEAN)})
    assert (listed(talking)[AUTH]["title"], listed(talking)[AUTH]["status"]) == ("认证", "draft")
    assert found(talking, "hourly") == [AUTH]
    turn = talking.json("node", "write", AUTH, "--section", "Tokens", "--text", "每天\n过期")["turn"]
    assert (talking.root / AUTH).read_bytes() == saved(CLEAN.replace("Tokens expire hourly.", "每天\n过期"))
    assert [line["text"] for line in talking.json("blame", AUTH)["lines"] if line["turn"] == turn] == ["每天", "过期"]
    assert not talking.json("who-wrote", AUTH)["uncommitted"]
    assert talking.git("status", "--porcelain") == ""


@pytest.mark.parametrize("title", ["2026-04-11", "1234e56", "0011", "no"])
@pytest.mark.parametrize("folder", ["Architecture", "Decision"])
def test_scalars_are_read_as_the_strings_they_are(repo, title, folder):
    repo.write(f"ontology/{folder}/a.md", f"---\ntitle: {title}\ncontent: x\nhandler: y\non: z\n---\nBody\n")
    assert [node["title"] for node in listed(repo).values()] == [title]


def test_code_and_comments_hold_no_heading_status_or_link(repo):
    text = "```\n# x\nStatus: rejected\n[[X]]\n```\n\n<!--\n# y\nStatus: rejected\n[[Y]]\n-->\n\n# Real\n\n`[[Z]]`\n"
    repo.write("ontology/Decision/a.md", text)
    (node,) = listed(repo).values()
    assert (node["title"], node["status"]) == ("Real", None)
    assert repo.json("check")["problems"] == []


@pytest.mark.parametrize("query", ["队列", "NATS", "ｎａｔｓ", "队", "列", "消息队列", "nats 消息"])
def test_chinese_and_mixed_text_is_found(repo, query):
    repo.write(AUTH, "我们决定使用NATS作为消息队列\n")
    repo.write("ontology/Risk/other.md", "别的内容\n")
    assert found(repo, query) == [AUTH]


@pytest.mark.parametrize("query", ["1.0.21", "C++", "foo:bar", '"open', "AND", "*", "🚀"])
def test_queries_are_text(repo, query):
    repo.write(AUTH, 'Version 1.0.21 in C++, foo:bar AND "open * 🚀\n')
    repo.write("ontology/Risk/other.md", "Version 1.0 or 21 in C, foo\n")
    assert found(repo, query) == [AUTH]
    assert repo.json("why", query, code=1)["answers"] == []


@pytest.mark.parametrize("title", ["客户邮件审核队列", "🚀", "a/b: c?", "CON", "--force", "长" * 300, "../x", "."])
def test_any_title_gives_a_legal_file_name(repo, title):
    session = repo.forge("session", "new", "--json", "--branch", "--", title).json
    decision = repo.forge("decide", "--because", "x", "--json", "--", title).json["decision"]
    assert session["title"] == listed(repo)[decision]["title"] == title
    for path, folder in ((session["path"], "sessions/"), (decision, "ontology/Decision/")):
        name = path.removeprefix(folder)
        assert len(name.encode()) < 140
        assert not set(name) & set('<>:"/\\|?*')
        assert name[0].isalnum()
        assert (repo.root / path).is_file()


@pytest.mark.parametrize("name", ["hyvää yötä", "a [b]", "c#", unicodedata.normalize("NFD", "café"), "-x", "100%"])
def test_any_file_name_is_saved_moved_deleted_and_traced(talking, name):
    path, moved = (f"ontology/Risk/{folder}{name}.md" for folder in ("", "old/"))
    talking.write("ontology/Risk/a b.md", "# A glob would take this too\n")
    talking.write(path, "# Risk\n\nOne line of text.\n")
    first = talking.json("save", f"Risk/{unicodedata.normalize('NFC', name)}")
    assert first["writes"] == [path]
    talking.write(moved, talking.read(path))
    (talking.root / path).unlink()
    assert talking.json("save", moved)["writes"] == [moved]
    assert {line["turn"] for line in talking.json("blame", moved)["lines"]} == {first["turn"]}
    (talking.root / moved).unlink()
    last = talking.json("save", moved)
    assert [revision["turn"] for revision in talking.json("history", moved)["revisions"]][::2] == [
        last["turn"],
        first["turn"],
    ]
    assert talking.json("status")["unsaved"] == ["ontology/Risk/a b.md"]


def test_a_legacy_encoding_is_named_and_takes_no_query_down(repo):
    repo.commit(files={AUTH: "# 认证\n".encode("gbk"), "ontology/Risk/fine.md": "# Fine\n"})
    assert list(listed(repo)) == [AUTH, "ontology/Risk/fine.md"]
    assert found(repo, "fine") == ["ontology/Risk/fine.md"]
    assert "GBK" in repo.refused("node", "show", AUTH)["message"]
    assert "GBK" in repo.json("check", code=1)["problems"][0]["message"]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("title", "Title").replace("status: draft", "STATUS: Draft"),
        f"\n\n{CLEAN}",
        CLEAN.replace("\n", "\r"),
    ],
)
def test_letter_case_and_leading_blank_lines_change_no_answer(repo, text):
    repo.write("ontology/architecture/auth.MD", text)
    (node,) = listed(repo).values()
    assert (node["type"], node["title"], node["status"]) == ("Architecture", "认证", "draft")


def test_conflict_markers_are_reported_and_the_file_stays_listed(talking):
    conflict = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> other\n"
    session = talking.json("session", "show")["path"]
    lines = talking.read(session).count("\n")
    talking.write(session, talking.read(session) + conflict)
    talking.write(AUTH, f"# Auth\n{conflict}")
    problems = talking.json("check", code=1)["problems"]
    assert [(p["code"], p["path"], p["line"]) for p in problems] == [
        ("conflict-markers", AUTH, 2),
        ("conflict-markers", session, lines + 1),
    ]
    assert list(listed(talking)) == [AUTH]
    assert len(talking.json("session", "list")["sessions"]) == 1
    assert talking.refused("say", "more")["code"] == "conflict-markers"


def test_a_long_line_works_and_what_is_past_a_limit_is_refused_by_name(talking):
    talking.write(AUTH, "# Auth\n\n" + "[`a*" * 50_000 + " needle\n")
    talking.json("save")
    assert found(talking, "needle") == [AUTH]
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 12)]
    talking.write("ontology/Risk/bomb.md", "\n".join(["---", "l0: &l0 x", *levels, "---"]))
    talking.write("ontology/Risk/deep.md", f"---\na: {'[' * 5000}{']' * 5000}\n---\n")
    with talking.write("ontology/Risk/huge.md", "").open("wb") as file:
        file.truncate(100_000_000)
    limits = [problem["message"] for problem in talking.json("check", code=1)["problems"]]
    assert ["100,000 values" in limits[0], "50 levels" in limits[1], "5 MiB" in limits[2]] == [True] * 3
    assert "5 MiB" in talking.json("save", "Risk/huge.md", code=2)["error"]["message"]
    assert "1 MiB" in talking.json("say", "-", stdin="x" * 2**21, code=2)["error"]["message"]


@pytest.mark.parametrize("space", ["\u00a0", "\u3000"])
def test_a_heading_typed_with_another_space_is_a_heading(repo, space):
    repo.write(AUTH, f"#{space}认证\n")
    assert listed(repo)[AUTH]["title"] == "认证"

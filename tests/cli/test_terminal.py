"""What people see, and what scripts rely on."""

import os
import pty
import re
import subprocess
import sys

import pytest
from rich.cells import cell_len

from forge.cli.commands import COMMANDS
from tests.sandbox import Sandbox


def in_terminal(repo, *args, typed="", **env):
    main, secondary = pty.openpty()
    command = [sys.executable, "-m", "forge", *args]
    env = os.environ | {"TERM": "xterm"} | env
    with subprocess.Popen(command, cwd=repo.root, env=env, stdin=secondary, stdout=secondary, stderr=secondary):
        os.close(secondary)
        os.write(main, typed.encode())
        output = b""
        try:
            while chunk := os.read(main, 4096):
                output += chunk
        except OSError:  # how Linux says that the other end has closed
            pass
    os.close(main)
    return output.decode()


def test_colour_is_for_terminals_that_want_it(talking):
    assert "\x1b[" in in_terminal(talking, "session", "show")
    assert "\x1b[" not in in_terminal(talking, "session", "show", NO_COLOR="1")
    assert "\x1b[" not in talking.forge("session", "show").out


def test_escape_sequences_in_text_never_reach_the_terminal(talking):
    text = "red \x1b[31m \x1b]0;title\x07 \x9b"
    talking.json("say", text, "--as", text)
    talking.write("ontology/Risk/a.md", f"# {text}\n")
    for command in (
        ["replay"],
        ["search", "red"],
        ["tree"],
        ["blame", "Risk/a"],
        ["node", "show", "Risk/a"],
        ["context"],
    ):
        assert not set(talking.forge(*command).out) & set("\x1b\x07\x9b")
    assert talking.json("session", "show")["turns"][-1]["text"] == text


def test_chinese_columns_line_up(repo):
    for name in ("事件总线", "auth"):
        repo.write(f"ontology/Risk/{name}.md", "---\nstatus: draft\n---\n")
    assert len({cell_len(line.partition("draft")[0]) for line in repo.forge("node", "list").out.splitlines()}) == 1


def test_decide_asks_for_what_is_missing(repo):
    in_terminal(repo, "decide", typed="Use NATS\nNATS\nreplay\nKafka: heavy\n\n\n")
    (answer,) = repo.json("why", "NATS")["answers"]
    assert (answer["because"], answer["over"]) == ("replay", [{"option": "Kafka", "reason": "heavy"}])


@pytest.mark.parametrize(
    "env",
    [{"LC_ALL": "C"}, {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, {"PYTHONIOENCODING": "cp936"}],
)
def test_any_locale_gives_whole_text_and_utf8_json(repo, env):
    assert repo.process("session", "new", "告警🚀", **env).code == 0
    assert repo.process("session", "show", "--json", **env).json["title"] == "告警🚀"
    command = [sys.executable, "-m", "forge", "session", "list"]
    listed = subprocess.run(command, cwd=repo.root, env=os.environ | env, capture_output=True, check=True).stdout
    assert "告警" in listed.decode(env.get("PYTHONIOENCODING", "utf-8"))


def test_text_in_a_legacy_encoding_is_refused_by_name(talking):
    for outcome in (
        talking.process("say", "-", stdin="告警".encode("gbk")),
        talking.process("say", "告警".encode("gbk")),
    ):
        assert (outcome.code, "GBK" in outcome.err) == (2, True)


@pytest.mark.parametrize(
    ("args", "said"),
    [(["whyy"], "forge why"), (["mv"], "forge node mv"), (["say"], "TEXT"), (["tree", "--nope"], "--nope")],
)
def test_usage_errors_are_json_too(repo, args, said):
    assert said in " ".join(repo.refused(*args).values())


def test_outside_a_repository_the_next_step_is_named(tmp_path, repo):
    outside = Sandbox(tmp_path)
    assert "forge init" in outside.json("tree", code=2)["error"]["hint"]
    assert outside.json("-C", "repo", "tree") == {"nodes": []}


def test_help_lists_every_command(repo):
    top = repo.forge("--help").out
    first = re.findall(r"(?m)^  ([a-z]+)  ", top.partition("Options:")[0])
    assert first == [
        "why",
        "guard",
        "decide",
        "connect",
        "serve",
    ]
    assert [name for name in COMMANDS if f"\n  {name.split()[0]} " not in top] == []
    assert "forge decide" in repo.forge("decide", "--help").out


def test_the_shell_completes_commands_and_nodes(repo):
    repo.write("ontology/Risk/noise.md", "# Noise\n")
    for words, expected in (("forge who", "who-wrote"), ("forge node show Ri", "Risk/noise.md")):
        outcome = repo.process(_FORGE_COMPLETE="complete_bash", COMP_WORDS=words, COMP_CWORD=str(words.count(" ")))
        assert outcome.out.split() == [expected]

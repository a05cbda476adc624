"""The docs say what the product does."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest

from forge.cli.app import build_command
from forge.cli.commands import COMMANDS
from tests.docs.reference import PAGE, reference

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE)


def run_blocks(page, folder):
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    scripts = [["sh", "-ec", block] for block in blocks(page, "sh")]
    scripts += [[sys.executable, "-c", block] for block in blocks(page, "python")]
    assert scripts
    for command in scripts:
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
        assert done.returncode == 0, (command[-1], done.stdout, done.stderr)


@pytest.mark.parametrize("page", ["README.md", "docs/guide.md", "docs/python.md"])
def test_the_commands_run_as_written(repo, page):
    run_blocks(page, repo.root)


def test_the_demo_runs_and_the_questions_about_it_do(repo):
    outcome = repo.process("demo", "../demo")
    assert outcome.code == 0, outcome.err
    assert "memory-bound retention" in outcome.out
    for page in ("asking", "review"):
        run_blocks(f"docs/{page}.md", repo.root.parent / "demo")


def test_the_reference_is_up_to_date_and_every_command_has_an_example():
    assert PAGE.read_text("utf-8") == reference(), "Run `make docs`."
    assert [name for name in COMMANDS if f"forge {name}" not in build_command(name).epilog] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_shown_exists_with_those_options(page):
    shown = [
        line for block in blocks(page, "(?:sh|shell|bash|console)") for line in block.replace("\\\n", "").splitlines()
    ]
    unknown = []
    for line in shown:
        if found := re.match(r"(?:\$ )?forge (?:-C \S+ )?(?!-)(.*)", line):
            words = shlex.split(re.split(r" [|>&]", found[1])[0], comments=True)
            name = next((name for name in (" ".join(words[:2]), words[0]) if name in COMMANDS), None)
            known = (
                {flag for p in build_command(name).params for flag in (*p.opts, *p.secondary_opts)} if name else set()
            )
            if name is None or {word.partition("=")[0] for word in words if re.match(r"--?[a-z]", word)} - known:
                unknown.append(line)
    assert unknown == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)
    broken = []
    for target, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        file = page.parent / unquote(target) if target else page
        headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE) if file.is_file() and anchor else []
        anchors = {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
        if not file.exists() or (anchor and anchor not in anchors):
            broken.append(f"{target}#{anchor}")
    assert broken == []

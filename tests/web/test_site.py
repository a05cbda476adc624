import json
import subprocess
import sys
from urllib.parse import unquote, urlsplit

import pytest

from tests.web.pages.browsing import Html

NAMES = ["成本 告警.md", "c# & 100%.md", "what?.md", "Case.md", "case.md", "_sub/deep.md", f"{'长' * 80}.md"]


@pytest.fixture
def site(talking, tmp_path):
    talking.workspace.decide("Use NATS", "it replays", nodes=["Architecture/bus.md"])
    return tmp_path / "public"


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_every_link_is_relative_and_leads_to_a_file(site, repo):
    repo.workspace.write_prd()
    repo.commit("Odd names", {f"ontology/Risk/{name}": f"# Risk {n}\n\n[[bus]]\n" for n, name in enumerate(NAMES)})
    before = repo.snapshot()
    written = repo.json("site", str(site))
    assert repo.snapshot() == before
    pages = {path: Html(path.read_text("utf-8")) for path in site.rglob("*.html")}
    assert written["pages"] == len(pages) == len({str(path).casefold() for path in pages})
    for path, page in pages.items():
        assert not page.all("form", method="post")
        for link in map(urlsplit, page.values("href", "src", "action")):
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            assert target.is_file(), (path, link)
            assert target.is_relative_to(site)
            assert not link.fragment or link.fragment in pages[target].values("id")
    index = json.loads((site / "static/search-index.js").read_text("utf-8").partition("=")[2].rstrip(";\n"))
    risks = [entry for entry in index["entries"] if entry["type"] == "Risk"]
    assert len(risks) == len(NAMES)
    for entry in risks:
        assert pages[site / "zh" / unquote(entry["url"])].text.startswith(entry["title"])


def test_it_replaces_and_removes_only_what_it_made(site, repo):
    site.mkdir()
    (site / "CNAME").write_text("record.example.com")
    repo.json("site", str(site), "--lang", "zh")
    assert "当初为什么" in (site / "index.html").read_text("utf-8")
    edited = site / "blame/Architecture/bus.md.html"
    edited.write_text("mine now")
    repo.workspace.remove_node("Architecture/bus.md")
    assert repo.json("site", str(site), "--lang", "zh")["removed"] > 0
    assert not (site / "nodes/Architecture/bus.md.html").exists()
    assert (edited.read_text(), (site / "CNAME").read_text()) == ("mine now", "record.example.com")


@pytest.mark.parametrize("name", ["index.html", "static", ".forge-site"])
def test_a_file_in_the_way_stops_it_before_anything_is_written(site, repo, name):
    site.mkdir()
    (site / name).write_text("my own page")
    assert repo.refused("site", str(site))["code"] == "not-ours"
    assert files_in(site) == {site / name: b"my own page"}


def test_it_writes_through_no_symbolic_link(site, repo, tmp_path):
    site.mkdir()
    (tmp_path / "elsewhere").mkdir()
    (site / "nodes").symlink_to(tmp_path / "elsewhere")
    assert repo.refused("site", str(site))["code"] == "not-ours"
    assert not files_in(tmp_path / "elsewhere")


def test_an_unreadable_node_does_not_stop_it(site, repo):
    repo.write("ontology/Risk/old.md", "# 风险\n".encode("gbk"))
    repo.json("site", str(site))
    assert "UTF-8" in (site / "nodes/Risk/old.md.html").read_text("utf-8")


def test_it_needs_no_extra(site, repo):
    hidden = "import sys; sys.modules.update(fastapi=None, starlette=None, pydantic=None, uvicorn=None)"
    script = f"{hidden}; from forge.cli.main import main; main()"
    subprocess.run([sys.executable, "-c", script, "site", str(site)], cwd=repo.root, check=True)
    assert (site / "index.html").is_file()


def test_docs_and_commits_are_published_only_on_request(repo, site):
    repo.commit("Retry twice\n\nThe bank drops connections.", {"guide.md": "# Guide\n\nMarmots dig.\n"})
    for flags in ((), ("--all-sources",)):
        repo.json("site", str(site), *flags)
        index = (site / "static/search-index.js").read_text("utf-8")
        assert ("drops connections" in index, "Marmots" in index) == (bool(flags),) * 2

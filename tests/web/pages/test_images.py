import pytest

from forge.web.pages.prose import images
from tests.serving import visit
from tests.web.pages.browsing import Html

PNG = b"\x89PNG and the rest"
SVG = b'<svg xmlns="http://www.w3.org/2000/svg"/>'
NODE = "ontology/Architecture/page.md"


@pytest.fixture
def shown(web, repo):
    repo.commit("Add images", {"docs/架构 图.png": PNG, "docs/a.svg": SVG, "docs/other.png": PNG, "code.py": "pass\n"})

    def show(markdown):
        repo.write(NODE, f"# Page\n\n{markdown}\n")
        source = web.get("/nodes/Architecture/page.md").source
        return Html(source.partition('<div class="prose">')[2].partition("</article>")[0])

    return show


@pytest.mark.parametrize(
    "markdown",
    [
        "![a](../../docs/架构%20图.png)",
        "![a](</docs/架构 图.png?raw=true>)",
        "![a][ref]\n\n[ref]: /docs/%E6%9E%B6%E6%9E%84%20%E5%9B%BE.png#x",
        '<img width="50" alt="a > b" src="./../../docs/架构 图.png">',
        '<picture><source media="(prefers-color-scheme: dark)" srcset="/docs/架构%20图.png 2x, b.png 3x">',
        "[a link](/docs/架构%20图.png)",
    ],
)
def test_an_image_that_a_node_refers_to_is_served(shown, web, markdown):
    (url,) = set(shown(markdown).values("src", "srcset", "href"))
    response = web.http.get(url)
    assert (response.content, response.headers["content-type"]) == (PNG, "image/png")


def test_an_svg_is_served_in_a_sandbox(shown, web):
    response = web.http.get(shown("![a](/docs/a.svg)").values("src")[0])
    assert response.headers["content-security-policy"].startswith("sandbox; default-src 'none';")


def test_no_other_file_is_served(shown, web, repo, monkeypatch):
    monkeypatch.setattr(images, "IMAGE_BYTES", 100)
    (repo.root / "link.png").symlink_to("code.py")
    repo.git("add", "link.png")
    files = {"lfs.png": "version https://git-lfs.github.com/spec/v1\n", "big.png": PNG * 10}
    repo.commit("Add more", files | {"notes.md": "![a](docs/other.png)"})
    repo.write("untracked.png", PNG)
    names = [*files, "link.png", "untracked.png", "missing.png", "code.py", "../outside.png"]
    page = shown(" ".join(f"![{name}](../../{name})" for name in names) + "\n\n    ![a](/docs/other.png)")
    assert not page.all("img")
    assert page.text.startswith(" ".join(names))
    for name in (*names, "docs/other.png"):
        web.get(f"/images/Architecture/page.md/-/{name}", 404)
    web.get("/images/notes.md/-/docs/other.png", 404)
    web.get("/images/docs/other.png", 404)


def test_an_image_needs_a_token_when_pages_do(shown, repo):
    url = shown("![a](/docs/a.svg)").values("src")[0]
    assert visit(repo, allowed_hosts=["forge.example.com"]).get(url).status_code == 401


def test_a_replay_shows_an_image_that_the_node_no_longer_refers_to(shown, web, talking):
    workspace = talking.workspace
    workspace.write_node("Architecture/bus.md", section="Layout", text="![a](/docs/other.png)")
    workspace.write_node("Architecture/bus.md", section="Layout", text="No picture.")
    session = workspace.say("Done.").session
    for change in (lambda: None, lambda: workspace.remove_node("Architecture/bus.md")):
        change()
        (image,) = web.get(f"/replay/{session}").all("img", alt="a")
        assert web.http.get(image["src"]).content == PNG


def test_the_site_copies_an_image_once_and_embeds_an_svg(shown, repo, tmp_path):
    shown("![a](/docs/架构%20图.png) ![b](/docs/架构%20图.png) [![c](/docs/a.svg)](/docs/a.svg)")
    site = tmp_path / "public"
    repo.json("site", str(site))
    (copy,) = (site / "images").iterdir()
    for folder in (site / "nodes/Architecture", site / "zh/nodes/Architecture"):
        page = Html((folder / "page.md.html").read_text("utf-8"))
        assert (folder / page.all("img", alt="b")[0]["src"]).resolve() == copy
        assert page.all("img", alt="c")[0]["src"].startswith("data:image/svg+xml;base64,")
    assert [path.name for path in site.rglob("*.svg")] == ["icon.svg"]
    assert not (site / "static/mermaid").exists()

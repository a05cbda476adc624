"""Records in a real Chromium: diagrams are drawn, nothing in a record runs, and no request leaves the site."""

import base64
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote

import pytest

from tests.serving import serving
from tests.web.browser.driving import IN_BROWSER, expect, press, window

pytestmark = IN_BROWSER

PIXEL = "R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="
RUN = "console.log(42424242)"
WIDE = " --> ".join(f"step{n}[Step {n}]" for n in range(12))
DIAGRAMS = f"# Diagrams\n\n```mermaid\nflowchart LR\n开始 --> {WIDE}\n```\n\n```mermaid\nnot a diagram\n```\n"
SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="90" height="40" onload="{run}">
<style>@import url({other}/svg.css);</style><script>{run}</script><image href="{other}/svg.png" width="9" height="9"/>
<text y="20">Drawn</text></svg>"""
SCRIPTS = """# Scripts

<script>{run}</script><link rel="stylesheet" href="{other}/a.css"><meta http-equiv="refresh" content="0;{other}">

<details open ontoggle="{run}"><a href="javascript:{run}">Press</a></details>

<picture><source srcset="{other}/b.png"><img alt="pixel" src="pixel.gif" onload="{run}"></picture>

![drawing](drawing.svg) ![remote]({other}/c.png) <svg onload="{run}"></svg> <video poster="{other}/d.png"></video>

```mermaid
%%{{init: {{"securityLevel": "loose", "themeCSS": "@import url({other}/e.css);"}}}}%%
flowchart LR
A["<img src='{other}/f.png' onerror='{run}'>Label"]
click A "javascript:{run}"
click A call alert()
```
"""


@pytest.fixture
def other_site():
    """A second server on loopback, which lists the requests it gets."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requested.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requested, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture(params=["server", "site"])
def address(request, repo, tmp_path, other_site):
    """The URL of a node, with `{}` for its name."""
    values = {"run": RUN, "other": other_site.url}
    files = {"diagrams.md": DIAGRAMS, "scripts.md": SCRIPTS.format(**values), "drawing.svg": SVG.format(**values)}
    files["pixel.gif"] = base64.b64decode(PIXEL)
    repo.commit("Add records", {f"ontology/Architecture/{name}": content for name, content in files.items()})
    if request.param == "site":
        repo.json("site", str(tmp_path / "public"))
        assert (tmp_path / "public/static/mermaid/LICENSE").is_file()
        yield (tmp_path / "public").as_uri() + "/nodes/Architecture/{}.md.html"
    else:
        with serving(repo.root) as served:
            yield served.url + "/nodes/Architecture/{}.md"


def test_a_diagram_is_drawn_with_no_network_and_follows_the_theme(browser, address):
    with window(browser, viewport={"width": 375, "height": 700}) as page:
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(address.format("diagrams"))
        image = page.locator(".diagram img")
        light = image.get_attribute("src")
        assert "开始</t" in unquote(light)
        assert image.bounding_box()["width"] > 800
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        expect(page.get_by_text("This diagram could not be drawn.")).to_be_visible()
        expect(page.locator("pre:visible")).to_have_text("not a diagram")

        press(page, "Switch between light and dark")
        expect(image).not_to_have_attribute("src", light)
        page.get_by_role("link", name="中文").click()
        expect(page.get_by_text("无法绘制此图表。")).to_be_visible()
    assert all(url.startswith((address.partition("nodes/")[0], "data:")) for url in requested)


def test_nothing_in_a_record_runs_or_loads_from_another_site(browser, address, other_site):
    with browser.new_context() as context:
        page, said = context.new_page(), []
        page.on("console", lambda message: said.append(message.text))
        page.on("dialog", lambda dialog: (said.append("42424242"), dialog.dismiss()))
        page.goto(address.format("scripts"))
        page.locator(".diagram img").click()
        page.get_by_text("Press").click()
        assert page.locator(".prose img").evaluate_all("all => all.map(image => image.naturalWidth > 0)") == [True] * 3

        # The policy is a second defence, for markup that a sanitizer might miss.
        markup = f'<img id="missed" src="{other_site.url}/g.png" onerror="{RUN}">'
        page.evaluate("markup => document.body.insertAdjacentHTML('beforeend', markup)", markup)
        expect(page.locator("#missed")).to_have_js_property("complete", True)

        if address.startswith("http"):  # the static site has no SVG file to open
            page.get_by_role("link", name="drawing").click()
            expect(page.locator("svg text")).to_have_text("Drawn")
            page.wait_for_load_state()
    assert "42424242" not in said
    assert other_site.requested == []

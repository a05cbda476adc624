"""Reading pages and sending their forms, without a browser."""

from html.parser import HTMLParser

from tests.serving import OWNER, visit


class Html(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.source, self.elements, self._parts = source, [], []
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self._parts.append(data)

    @property
    def text(self):
        return " ".join("".join(self._parts).split())

    def all(self, tag, **wanted):
        return [attrs for name, attrs in self.elements if name == tag and wanted.items() <= attrs.items()]

    def values(self, *names):
        return [attrs[name] for _, attrs in self.elements for name in names if name in attrs]

    def link_around(self, anchor):
        end = next(n for n, (_, attrs) in enumerate(self.elements) if attrs.get("id") == anchor)
        return next(attrs["href"] for tag, attrs in reversed(self.elements[:end]) if tag == "a")

    def field(self, name):
        return self.all("input", name=name)[0]["value"]


class Visitor:
    """Signed in by cookie, as a browser is."""

    def __init__(self, sandbox, token=OWNER):
        self.http = visit(sandbox)
        self.http.follow_redirects = True
        self.csrf = self.get("/", token=token).field("csrf") if token else ""

    def get(self, path, status=200, **params):
        return self._page(self.http.get(path, params=params or None), status)

    def post(self, path, expect=200, /, **fields):
        return self._page(self.http.post(path, data={"csrf": self.csrf} | fields), expect)

    def _page(self, response, status):
        page = Html(response.text)
        assert response.status_code == status, page.text
        assert response.headers["content-type"].startswith("text/html")
        return page

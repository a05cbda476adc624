"""A loopback server with the pull request endpoints of GitHub and GitLab, shaped as their API references say."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "the-hosts-token"
PATHS = {"github": "/api/v3/repos/acme/app/pulls", "gitlab": "/api/v4/projects/acme%2Fapp/merge_requests"}


class ScriptedHost(HTTPServer):
    def __init__(self, kind):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.kind = kind
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.opened = []  # what each pull request was created with
        self.requests = []
        self.script = []  # (status, body, headers) to send instead of the next replies; None lets one through
        self.loses_replies = False  # whether a scripted reply comes after the request has had its effect

    def configure(self, config, monkeypatch):
        api_url = self.url + PATHS[self.kind][:7]
        config.write_text(f'[hosts."git.test"]\nkind = "{self.kind}"\napi_url = "{api_url}"\ntoken_env = "HOST_TOKEN"')
        monkeypatch.setenv("HOST_TOKEN", TOKEN)

    def answer(self, method, target, headers, body):
        self.requests.append(method)
        scripted = self.script.pop(0) if self.script else None
        if scripted and not self.loses_replies:
            return scripted
        reply = self._reply(method, urlsplit(target), headers, body)
        return scripted or (*reply, {})

    def _reply(self, method, target, headers, body):
        is_github = self.kind == "github"
        if (headers["Authorization"] != f"Bearer {TOKEN}") if is_github else (headers["PRIVATE-TOKEN"] != TOKEN):
            return 401, {"message": "Bad credentials" if is_github else "401 Unauthorized"}
        if target.path != PATHS[self.kind]:
            return 404, {"message": "Not Found"}
        key, query = "head" if is_github else "source_branch", dict(parse_qsl(target.query))
        if method == "GET":
            assert query["state"] == ("open" if is_github else "opened")
            names = [f"acme:{pull[key]}" if is_github else pull[key] for pull in self.opened]
            return 200, [self._shown(number) for number, name in enumerate(names, 1) if name == query[key]]
        if any(pull[key] == body[key] for pull in self.opened):
            if not is_github:
                return 409, {"message": ["Another open merge request already exists for this source branch: !1"]}
            error = {"resource": "PullRequest", "code": "custom", "message": "A pull request already exists."}
            return 422, {"message": "Validation Failed", "errors": [error]}
        self.opened.append(body)
        return 201, self._shown(len(self.opened))

    def _shown(self, number):
        if self.kind == "github":
            return {"number": number, "state": "open", "html_url": f"https://git.test/acme/app/pull/{number}"}
        url = f"https://git.test/acme/app/-/merge_requests/{number}"
        return {"iid": number, "state": "opened", "web_url": url, "source_project_id": 3, "target_project_id": 3}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "null")
        status, body, headers = self.server.answer(self.command, self.path, self.headers, sent)
        if status is None:  # hang up
            return
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_PATCH = do_PUT = do_GET

    def log_message(self, *_):
        pass


@contextmanager
def scripted_host(kind, server_class=ScriptedHost):
    with server_class(kind) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def behind_a_host(clone, bare, url="git@git.test:acme/app.git"):
    clone.git("remote", "set-url", "origin", url)
    clone.git("config", f"url.{bare.root.as_uri()}.insteadOf", url)
    return clone

"""Forge's servers, in this process or as their own. All listen on loopback, or on nothing."""

import copy
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

import mcp
from fastapi.testclient import TestClient
from mcp.types import Implementation

from forge.web.app import create_app

OWNER = "the-owners-token"
FORGE = [sys.executable, "-m", "forge"]
_shared_routes = {}  # FastAPI takes long to prepare them, and they keep no state


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def visit(sandbox, token=None, url="http://127.0.0.1", own_routes=False, **options):
    app = create_app(sandbox.root, OWNER, **options)
    if not own_routes:
        app.router = _shared_routes.setdefault("router", app.router)
    return TestClient(app, base_url=url, headers=bearer(token) if token else {}, follow_redirects=False)


def refusal(response):
    error = response.json()["error"]
    assert error.keys() == {"code", "message", "hint"}
    assert error["message"]
    assert error["hint"]
    return response.status_code, error["code"]


class Api:
    """Calls that must succeed give their JSON; those that must not, their status and code."""

    def __init__(self, sandbox, token=OWNER, **options):
        self.sandbox = sandbox
        self.http = visit(sandbox, token, **options)

    def teammate(self, name, *options):
        """Another person on the same server."""
        other = copy.copy(self)
        token = self.sandbox.json("token", "add", name, *options)["token"]
        other.http = TestClient(self.http.app, base_url=self.http.base_url, headers=bearer(token))
        return other

    def get(self, route, /, **params):
        response = self.http.get(f"/api/v1/{route}", params=params)
        assert response.is_success, response.text
        return response.json()

    def post(self, route, /, **body):
        response = self.http.post(f"/api/v1/{route}", json=body)
        assert response.is_success, response.text
        return response.json()

    def refused(self, route, /, **body):
        before = self.sandbox.snapshot()
        response = self.http.post(f"/api/v1/{route}", json=body)
        assert self.sandbox.snapshot() == before
        return refusal(response)


@dataclass
class Served:
    url: str
    link: str
    output: str  # all of it, once the server has stopped


@contextmanager
def serving(folder, *options, **env):
    process = subprocess.Popen(
        [*FORGE, "serve", "--port", "0", *options],
        cwd=folder,
        env=os.environ | env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    served = Served("", "", "")
    try:
        served.output = process.stdout.readline()
        link = re.search(r"(http://127\.0\.0\.1:\d+)/\?token=\S+", served.output)
        assert link, served.output
        served.link, served.url = link[0], link[1]
        yield served
    finally:
        process.terminate()
        with process:
            served.output += process.stdout.read()


def mcp_client(sandbox, name="test-agent", mode="auto", **env):
    server = mcp.StdioServerParameters(
        command=FORGE[0], args=[*FORGE[1:], "mcp"], cwd=sandbox.root, env=os.environ | env
    )
    return mcp.Client(server, client_info=Implementation(name=name, version="1"), mode=mode, read_timeout_seconds=120)

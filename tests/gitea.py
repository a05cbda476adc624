"""A real Gitea on loopback. Import the `gitea` fixture into a test module, and mark its tests `gitea`."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from tests.sandbox import Sandbox

USER = "developer"
TOKEN_ENV = "GITEA_TOKEN"
_NOBODY = 65534
_PATIENCE = 120
_SETTINGS = """
RUN_MODE = prod
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
"""


class Gitea:
    def __init__(self, port, token):
        self.url = f"http://127.0.0.1:{port}"
        self.token = token

    def api(self, method, path, **body):
        headers = {"Authorization": f"token {self.token}"}
        return httpx.request(method, f"{self.url}/api/v1{path}", json=body or None, headers=headers, timeout=_PATIENCE)

    def project(self, folder, monkeypatch):
        """A new repository with one commit on main. Configures this host and its token for the test."""
        name = f"product-{secrets.token_hex(4)}"
        self.api(
            "POST", "/user/repos", name=name, private=True, auto_init=True, default_branch="main"
        ).raise_for_status()
        config = Path(os.environ["FORGE_CONFIG"])
        before = config.read_text("utf-8") if config.exists() else ""
        table = f'\n[hosts."127.0.0.1"]\nkind = "gitea"\ntoken_env = "{TOKEN_ENV}"\n'
        config.write_text(before if table in before else before + table, "utf-8")
        monkeypatch.setenv(TOKEN_ENV, self.token)
        return Project(self, name, folder)


class Project:
    """A repository on the server. `repo` is a first clone of it."""

    def __init__(self, server, name, folder):
        self.server = server
        self.path = f"/repos/{USER}/{name}"
        self.clone_url = f"{server.url.replace('://', f'://{USER}:{server.token}@')}/{USER}/{name}.git"
        self.folder = folder
        self.repo = self.clone("clone")

    def api(self, method, path, **body):
        return self.server.api(method, self.path + path, **body)

    def clone(self, name, *options):
        Sandbox(self.folder).git("clone", "--quiet", *options, self.clone_url, name)
        return Sandbox(self.folder / name)

    def protect(self, branch="main"):
        self.api("POST", "/branch_protections", rule_name=branch, enable_push=False).raise_for_status()

    def pull_requests(self, state="all"):
        return self.api("GET", f"/pulls?state={state}").raise_for_status().json()

    def comment(self, number, body):
        return self.api("POST", f"/issues/{number}/comments", body=body).raise_for_status().json()

    def comments(self, number):
        """The conversation, which has no line comments or reviews."""
        return self.api("GET", f"/issues/{number}/comments").raise_for_status().json()

    def line_comment(self, number, path, line, body, review=""):
        """Submit a review with one line comment. `review` is the review's own text."""
        options = {"event": "COMMENT", "body": review, "comments": [{"path": path, "new_position": line, "body": body}]}
        return self.api("POST", f"/pulls/{number}/reviews", **options).raise_for_status().json()

    def set_status(self, number, context, state="failure", description="", target_url=""):
        """Set a status on the pull request's head commit, and return that commit."""
        head = self._head(number)
        options = {"context": context, "state": state, "description": description, "target_url": target_url}
        self.api("POST", f"/statuses/{head}", **options).raise_for_status()
        _wait_for("the push", lambda: self.api("GET", f"/pulls/{number}").json()["head"]["sha"] == head)
        return head

    def squash_merge(self, number, delete_branch=True):
        """Gitea answers 405 until it has checked the last push, and is told the head so that it merges no older one."""
        options = {"Do": "squash", "delete_branch_after_merge": delete_branch, "head_commit_id": self._head(number)}
        before = self._deletions()
        _wait_for("the merge", lambda: self.api("POST", f"/pulls/{number}/merge", **options).is_success)
        if delete_branch:
            # Gitea closes a deleted branch's pull requests from a queue, which would also close one opened meanwhile.
            _wait_for("the branch's deletion", lambda: self._deletions() - before)

    def _head(self, number):
        branch = self.api("GET", f"/pulls/{number}").json()["head"]["ref"]
        return self.repo.git("ls-remote", "origin", f"refs/heads/{branch}").split()[0]

    def _deletions(self):
        feed = self.api("GET", "/activities/feeds?limit=50").raise_for_status().json()
        return {item["id"] for item in feed if item["op_type"] == "delete_branch"}


@pytest.fixture(scope="session")
def gitea():
    program = shutil.which(os.environ.get("FORGE_TEST_GITEA", ""))
    if not os.environ.get("FORGE_TEST_GITEA"):
        pytest.skip("FORGE_TEST_GITEA names no program")
    assert program, "FORGE_TEST_GITEA is set, but not to a program"
    # Gitea refuses to run as root, and another user may be unable to enter pytest's folders or the checkout.
    with tempfile.TemporaryDirectory(prefix="forge-gitea-", ignore_cleanup_errors=True) as name:
        folder, port = Path(name), _free_port()
        (folder / "app.ini").write_text(_SETTINGS.format(folder=folder.as_posix(), port=port), "utf-8")
        options = {"cwd": folder, "env": {"PATH": os.environ["PATH"], "HOME": name, "USER": "gitea"}}
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            program = shutil.copy(program, folder)
            for path in (folder, *folder.iterdir()):
                os.chown(path, _NOBODY, _NOBODY)
            options |= {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}
        command = [program, "--config", str(folder / "app.ini")]

        def run(*args):
            done = subprocess.run([*command, *args], capture_output=True, text=True, **options)
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout

        run("migrate")
        account = ("--username", USER, "--email", "developer@example.com", "--password", secrets.token_hex(12))
        run("admin", "user", "create", *account, "--must-change-password=false")
        token = run("admin", "user", "generate-access-token", "--username", USER, "--scopes", "all", "--raw").split()[
            -1
        ]
        server = Gitea(port, token)
        with subprocess.Popen([*command, "web"], **options) as process:
            try:
                _wait_for("Gitea", lambda: server.api("GET", "/user").is_success, process)
                yield server
            finally:
                process.kill()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _wait_for(what, has_happened, process=None):
    deadline = time.monotonic() + _PATIENCE
    while time.monotonic() < deadline and (process is None or process.poll() is None):
        with suppress(httpx.TransportError):
            if has_happened():
                return
        time.sleep(0.2)
    pytest.fail(f"Gave up waiting for {what}")

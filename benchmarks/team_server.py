"""Ten people write through one server while runs work, the owner switches branches, and the server is killed twice.

Run as `python -m benchmarks.team_server [SEED]`, or with `branch [NODES]` to time the first page of a second branch.
"""

import itertools
import json
import os
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from benchmarks.seeded_workspace import build
from forge import Workspace

PEOPLE, RUNS, WRITES = 10, 3, 500
KILLS_AT = (150, 350)
FORGE = [sys.executable, "-m", "forge"]
OWNER = "the-owners-token"
_AGENT = """
import json, os, sys, time
sys.stdin.read()
time.sleep(15)
name = os.environ["FORGE_SESSION"]
open(name + ".py", "w").write("ready = True") if os.environ["FORGE_ROLE"] == "code" else None
print(json.dumps({
    "pm": {"stories": [{"title": name, "story": "As a user...", "acceptance": ["Works"], "priority": "low"}]},
    "architect": {"decisions": [{"title": name, "chose": name, "because": "It is simple"}], "nodes": []},
}.get(os.environ["FORGE_ROLE"], "Done.")))
"""


def git(root: Path, *args: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["git", *args], cwd=root, capture_output=True, text=True, check=False)


class Server:
    def __init__(self, root: Path) -> None:
        self.root = root
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.start()

    def start(self) -> None:
        command, env = [*FORGE, "serve", "--port", str(self.port)], os.environ | {"FORGE_TOKEN": OWNER}
        self.process = subprocess.Popen(command, cwd=self.root, env=env, stdout=subprocess.PIPE)
        self.process.stdout.readline()

    def stop(self, *, kill: bool = False) -> None:
        self.process.kill() if kill else self.process.terminate()
        self.process.communicate()

    def client(self, token: str = OWNER) -> httpx.Client:
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.Client(base_url=f"http://127.0.0.1:{self.port}", headers=headers, timeout=600, trust_env=False)


class Team:
    def __init__(self, root: Path, seed: int) -> None:
        self.root, self.random = root, random.Random(seed)
        self.tokens = [Workspace(root).add_token(f"Person {number}").token for number in range(PEOPLE)]
        self.server = Server(root)
        self.sessions = [self.new_session(f"Topic {number}", number % 2 == 1) for number in range(PEOPLE)]
        self.acknowledged: dict[str, str] = {}  # each turn's unique text, with the branch where it belongs
        self.unanswered: dict[str, str] = {}
        self.seconds: list[float] = []
        self.counts: Counter[str] = Counter()
        self.is_done = threading.Event()

    def new_session(self, title: str, branch: bool) -> tuple[str, str]:
        with self.server.client() as http:
            session = http.post("/api/v1/sessions", json={"title": title, "branch": branch}).json()["id"]
            return session, http.get(f"/api/v1/sessions/{session}").json()["branch"]

    def write(self, person: int) -> None:
        (session, branch), done = self.sessions[person], 0
        with self.server.client(self.tokens[person]) as http:
            for number in itertools.count():
                if done == WRITES // PEOPLE:
                    return
                mark = f"mark_{person}_{number}_"
                node = {"path": f"Risk/of-{person}.md", "text": f"Revision {number}", "message": mark}
                route, body = ("node/write", node) if number % 3 == 0 else ("say", {"text": mark})
                started = time.monotonic()
                try:
                    response = http.post(f"/api/v1/{route}", json={"session": session, **body})
                except httpx.TransportError:
                    self.unanswered[mark] = branch
                    time.sleep(1)
                    continue
                if response.is_success:
                    self.seconds.append(time.monotonic() - started)
                    self.acknowledged[mark], done = branch, done + 1
                else:
                    self.counts[f"refused ({response.json()['error']['code']})"] += 1
                    print(response.text, file=sys.stderr)
                    time.sleep(1)

    def keep_running(self, session: str) -> None:
        """Start runs in this Session one after another, and resume one that a kill interrupted."""
        with self.server.client() as http:
            for number in itertools.count():
                try:
                    run = http.get("/api/v1/run", params={"session": session}).json().get("run")
                    is_over = run is None or run["state"] == "completed"
                    if is_over and self.is_done.is_set():
                        return
                    body = {"session": session, "yes": True, "no_pr": True}
                    result = http.post(
                        "/api/v1/run", json=body | ({"requirement": f"Part {number}"} if is_over else {})
                    )
                    state = result.json().get("state") or result.text
                    self.counts[f"runs {state}"] += 1
                    assert state == "completed" or self.counts[f"runs {state}"] < 5, result.text
                except httpx.TransportError:
                    time.sleep(1)

    def be_the_owner(self) -> None:
        """Switch among all the branches, and on each add a turn to one of its Sessions with the command line."""
        for number in itertools.count():
            if self.is_done.wait(0.3):
                return
            session, branch = self.random.choice(self.sessions)
            if git(self.root, "switch", "--quiet", branch).returncode:
                self.counts["owner's switches refused by Git"] += 1
                continue
            self.counts["owner's switches"] += 1
            mark = f"mark_owner_{number}_"
            said = subprocess.run([*FORGE, "say", mark, "--session", session], cwd=self.root, capture_output=True)
            (self.unanswered if said.returncode else self.acknowledged)[mark] = branch
            self.counts["owner's turns refused" if said.returncode else "owner's turns"] += 1

    def kill_twice(self) -> None:
        for count in KILLS_AT:
            while len(self.seconds) < count:
                time.sleep(0.05)
            time.sleep(self.random.random())
            self.server.stop(kill=True)
            self.server.start()

    def faults(self) -> Counter[str]:
        found: dict[str, list[str]] = {}
        for branch in {branch for _, branch in self.sessions}:
            for line in git(self.root, "grep", "-h", "^> mark_", branch, "--", "sessions").stdout.splitlines():
                found.setdefault(line[2:].replace("\\", ""), []).append(branch)
        faults = Counter({"lost": sum(mark not in found for mark in self.acknowledged), "doubled": 0, "misplaced": 0})
        for mark, branches in found.items():
            faults["doubled"] += len(branches) > 1
            faults["misplaced"] += set(branches) != {(self.acknowledged | self.unanswered)[mark]}
        return faults


def many_people(folder: Path, seed: int) -> int:
    root = folder / "repo"
    workspace = Workspace.create(root)
    (folder / "agent.py").write_text(_AGENT)
    (folder / "config.toml").write_text(
        f"[agents.default]\ncommand = {json.dumps([sys.executable, str(folder / 'agent.py')])}"
    )
    (root / "forge.toml").write_text('[gates]\ntest = ["true"]\n')
    git(root, "add", "forge.toml")
    git(root, "commit", "-m", "Set the gate")
    workspace.init()
    team, started = Team(root, seed), time.monotonic()
    try:
        with ThreadPoolExecutor(PEOPLE + RUNS + 2) as pool:
            others = [pool.submit(team.keep_running, session) for session, _ in team.sessions[1::2][:RUNS]]
            others += [pool.submit(team.be_the_owner), pool.submit(team.kill_twice)]
            try:
                list(pool.map(team.write, range(PEOPLE)))
            finally:
                team.is_done.set()
            seconds = time.monotonic() - started
            for other in others:
                other.result()
        faults = team.faults()
        faults["changed files in the checkout"] = len(git(root, "status", "--porcelain").stdout.splitlines())
        git(root, "switch", "--quiet", "main")
        for branch in sorted({branch for _, branch in team.sessions} - {"main"}):
            git(root, "merge", "--squash", branch)
            git(root, "commit", "-m", f"Squash {branch}")
        with team.server.client() as http:
            listed = http.get("/api/v1/sessions").json()["sessions"]
        faults["branches open after their merge"] = sum(session["branch"] != "main" for session in listed)
        faults["worktrees left"] = len(git(root, "worktree", "list").stdout.splitlines()) - 1
    finally:
        team.server.stop()
    median, slowest = statistics.median(team.seconds), max(team.seconds)
    print(f"{len(team.seconds)} writes in {seconds:.0f} s; median {median:.2f} s, slowest {slowest:.1f} s")
    print(dict(team.counts), dict(faults), sep="\n")
    return int(faults.total() > 0)


def second_branch(folder: Path, nodes: int) -> int:
    build(folder / "built", nodes)
    for name in ("repo", "other"):
        git(folder, "clone", "--quiet", "built", name)
    root, clone = folder / "repo", Workspace(folder / "other")
    session = clone.new_session("Another branch", branch=True).id
    node = clone.write_node("Risk/on-the-branch.md", text="A risk").writes[0]
    clone.sync()
    git(root, "fetch", "--quiet")
    time.sleep(2)  # Forge rereads a file that is younger than this
    server = Server(root)
    try:
        with server.client() as http:
            timings = []
            for path in (f"/nodes/{clone.nodes().nodes[0].path}", f"/nodes/{node}?session={session}"):
                started = time.monotonic()
                http.get(path).raise_for_status()
                timings.append(time.monotonic() - started)
    finally:
        server.stop()
    cold, second = timings
    print(f"{nodes} nodes: first page {cold:.1f} s cold, {second:.1f} s on a second branch ({second / cold:.2f}x)")
    return 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        Path(name, ".gitconfig").write_text("[user]\nname = Owner\nemail = owner@example.com\n")
        places = {"HOME": name, "XDG_CACHE_HOME": name, "TMPDIR": name, "FORGE_CONFIG": f"{name}/config.toml"}
        os.environ |= places | {"GIT_CONFIG_GLOBAL": f"{name}/.gitconfig"}
        if sys.argv[1:2] == ["branch"]:
            sys.exit(second_branch(Path(name), int([*sys.argv, "10000"][2])))
        sys.exit(many_people(Path(name), int([*sys.argv, "1"][1])))

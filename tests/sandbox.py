"""A real Git repository to try Forge in."""

import contextlib
import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import traceback
import warnings
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from forge import Workspace
from forge.cli.main import run

KILLED = -9


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Sandbox:
    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root, *init_options):
        root.mkdir(parents=True)
        sandbox = cls(root)
        sandbox.git("init", "--quiet", *init_options)
        return sandbox

    def clone(self, name, *options):
        """A clone in a folder beside this one."""
        self.git("clone", "--quiet", *options, self.root.as_uri(), str(self.root.parent / name))
        return Sandbox(self.root.parent / name)

    def copy(self, root):
        copied = Sandbox(shutil.copytree(self.root, root))
        copied.git("update-index", "-q", "--refresh")
        return copied

    @cached_property
    def workspace(self):
        return Workspace(self.root)

    def git(self, *args, check=True, **env):
        done = subprocess.run(["git", *args], cwd=self.root, env=os.environ | env, capture_output=True)
        assert not check or done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
        return done.stdout.decode(errors="replace").rstrip("\n")

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def commit(self, message="edit by hand", files=None, author=None):
        """Write `files`, then commit everything as a person would."""
        for path, content in (files or {}).items():
            self.write(path, content)
        self.git("add", "--all")
        self.git("commit", "--quiet", "-m", message, *([f"--author={author} <someone@example.com>"] if author else []))
        return self.head

    @property
    def head(self):
        return self.git("rev-parse", "HEAD")

    def squash(self, branch, into="main"):
        self.git("switch", "--quiet", into)
        self.git("merge", "--quiet", "--squash", branch)
        self.git("commit", "--quiet", "-m", "Squashed")

    def hook(self, name, script):
        self.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)

    def snapshot(self):
        """All that a refusal or a read must leave as it was."""
        files = (path for path in self.root.rglob("*") if path.is_file() and ".git" not in path.parts)
        git_state = (self.git("rev-parse", "HEAD", check=False), self.git("ls-files", "--stage"), self.git("branch"))
        return git_state, {path: path.read_bytes() for path in files}

    def forge(self, *args, stdin="", folder=""):
        """Run a command in this process, which is quick but not for use from threads."""
        streams = [
            io.TextIOWrapper(io.BytesIO(data), "utf-8", write_through=True) for data in (stdin.encode(), b"", b"")
        ]
        saved = sys.stdin, sys.stdout, sys.stderr
        sys.stdin, sys.stdout, sys.stderr = streams
        try:
            with contextlib.chdir(self.root / folder):
                code = run(list(args))
        finally:
            sys.stdin, sys.stdout, sys.stderr = saved
        return Outcome(code, *(stream.buffer.getvalue().decode() for stream in streams[1:]))

    def json(self, *args, code=0, **options):
        outcome = self.forge(*args, "--json", **options)
        assert outcome.code == code, outcome
        return outcome.json

    def refused(self, *args, **options):
        """The error of a command that must exit 2 and change nothing."""
        before = self.snapshot()
        error = self.json(*args, code=2, **options)["error"]
        assert error["hint"]
        assert self.snapshot() == before
        return error

    def forked(self, *args, before):
        """Run a command in a forked copy of this process, which may be killed. `before` runs there first."""
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # the child does not use pytest-xdist's thread
            result = Path(folder, "result")
            if (child := os.fork()) == 0:
                try:
                    tempfile.tempdir = str(self.root.parent)  # a killed run leaves its scratch worktree
                    before()
                    result.write_text(json.dumps(vars(self.forge(*args))))
                except BaseException:
                    result.write_text(json.dumps({"code": 70, "out": "", "err": traceback.format_exc()}))
                finally:
                    os._exit(0)
            os.waitpid(child, 0)
            return Outcome(**json.loads(result.read_text())) if result.exists() else Outcome(KILLED, "", "")

    def process(self, *args, stdin=b"", **env):
        """Run a command as its own process."""
        command = [sys.executable, "-m", "forge", *args]
        done = subprocess.run(command, cwd=self.root, env=os.environ | env, input=stdin, capture_output=True)
        return Outcome(done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"))

"""GitPython's command interface, for branches, worktrees and remotes. It is slow to import, so reads avoid it."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from forge.store import git
from forge.store.repo import Repo


class Output(NamedTuple):
    status: int
    stdout: str
    stderr: str


def execute(repo: Repo, *args: str, variables: Mapping[str, str] | None = None) -> Output:
    from git import Git

    # GitPython can override a variable that a calling hook has set, but not remove it.
    own = {
        "GIT_DIR": repo.git_dir,
        "GIT_WORK_TREE": repo.root,
        "GIT_COMMON_DIR": repo.common_dir,
        "GIT_INDEX_FILE": repo.git_dir / "index",
        "GIT_OBJECT_DIRECTORY": repo.common_dir / "objects",
    }
    env = {name: str(path) for name, path in own.items() if name in os.environ} | dict(variables or {})
    return Output(*Git(repo.root).execute(["git", *args], with_extended_output=True, with_exceptions=False, env=env))


def run(repo: Repo, *args: str) -> str:
    output = execute(repo, *args)
    if output.status:
        raise git.failure(args[0], output.stderr.encode(errors="replace"))
    return output.stdout

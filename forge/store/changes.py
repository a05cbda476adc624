"""List changed files: between the worktree and HEAD, or between two commits."""

import os
from collections.abc import Sequence

from forge.store import git
from forge.store.repo import Repo


def uncommitted(repo: Repo, folders: Sequence[str] = ()) -> list[str]:
    """The new, changed and deleted files below `folders`, staged or not."""
    # Disable filters; otherwise `git status` runs the clean filters set in the repository's attributes.
    drivers = git.fields(repo.read("config", "-z", "--name-only", "--get-regexp", r"^filter\.", ok=(0, 1)))
    unfiltered = [f"{name}={'false' if name.endswith('.required') else ''}" for name in drivers]
    options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
    output = repo.read("status", *options, "--", *git.literal(folders), settings=unfiltered)
    return sorted({entry[3:] for entry in git.fields(output)})


def changed_between(repo: Repo, old: str, new: str) -> dict[str, str | None]:
    """Each path that differs, with its former path if it moved."""
    items = iter(git.fields(repo.read("diff-tree", "-r", "-z", "-M", "--name-status", old, new, "--")))
    changed: dict[str, str | None] = {}
    for status in items:
        path = next(items)
        if status[0] == "R":
            changed[next(items)] = path
        else:
            changed[path] = None
    return changed


def differing(repo: Repo, old: str | None, new: str, *folders: str) -> set[str]:
    """The paths that differ between two commits or trees. Both names of a moved file count."""
    command = ("diff-tree", old) if old else ("ls-tree",)
    return set(
        git.fields(repo.read(command[0], "-r", "-z", "--name-only", *command[1:], new, "--", *git.literal(folders)))
    )


def changed_since_fork(repo: Repo, base: str, tip: str) -> list[str]:
    """The paths that `tip` changed since it diverged from `base`. Empty if they have no history in common."""
    options = ("-r", "-z", "--name-only", "--merge-base")
    return git.fields(repo.read("diff-tree", *options, base, tip, "--", ok=(0, 128)))


def unmerged(repo: Repo) -> list[str]:
    return sorted({entry.partition("\t")[2] for entry in git.fields(repo.read("ls-files", "--unmerged", "-z"))})


def staged_tree(repo: Repo) -> str:
    """The tree being committed. `git commit PATH` and `git commit -a` give their hooks a temporary index."""
    import shutil
    import tempfile

    named = (repo.root / os.environ.get("GIT_INDEX_FILE", "")).resolve()
    index = named if named.parent == repo.git_dir and named.is_file() else repo.git_dir / "index"
    with tempfile.TemporaryDirectory() as folder:
        copy = os.path.join(folder, "index")  # `write-tree` locks and rewrites the index that it is given
        if index.exists():
            shutil.copyfile(index, copy)
        return git.output(repo.root, "write-tree", variables={"GIT_INDEX_FILE": copy})

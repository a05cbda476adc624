"""One Git worktree: its location, and read access to its refs and objects."""

import copy
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from subprocess import Popen
from typing import IO, NamedTuple

from forge.model.errors import ForgeError
from forge.store import git
from forge.text.display import one_line

BRANCH_SWITCHED = "branch-switched"


class Stored(NamedTuple):
    id: str
    blob: bytes | None  # None for a commit or a tree


class Repo:
    def __init__(self, start: Path) -> None:
        """`start` is any folder in the worktree. Relative paths from the user are resolved against it."""
        if not start.is_dir():
            raise ForgeError("not-a-repository", f"{start} is not a folder.", "Name a folder in a Git repository.")
        self.start = start.resolve()
        asked = ("rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir")
        found = git.run(self.start, *asked, ok=(0, 128), variables={"LC_ALL": "C"})
        if found.returncode:
            raise _unusable(self.start, git.decode(found.stderr))
        self.root, self.git_dir, self.common_dir = (
            (self.start / os.fsdecode(line)).resolve() for line in found.stdout.splitlines()
        )
        self.cache_dir = self.git_dir / "forge" / "cache"
        self.state_dir = self.git_dir / "forge" / "state"
        self.shared_state_dir = self.common_dir / "forge" / "state"  # the same for every worktree
        self.checkout = self.root  # for a worktree that the server made, the user's own checkout
        self.pinned: str | None = None
        self.unavailable: frozenset[str] = frozenset()  # objects of HEAD that cannot be downloaded now
        self._shallow_file = self.common_dir / "shallow"
        self._variables: dict[str, str] = {}
        self._cat_file: Popen[bytes] | None = None

    @classmethod
    def create(cls, folder: Path, settings: Mapping[str, str] | None = None) -> "Repo":
        folder.mkdir(parents=True, exist_ok=True)
        named = git.read(folder, "config", "init.defaultBranch", ok=(0, 1))
        git.run(folder, "init", "--quiet", settings=() if named else ("init.defaultBranch=main",))
        for name, value in (settings or {}).items():
            git.run(folder, "config", name, value)
        return cls(folder)

    def read(self, *args: str, feed: bytes = b"", settings: Sequence[str] = (), ok: Collection[int] = (0,)) -> bytes:
        return git.read(self.root, *args, feed=feed, settings=settings, ok=ok, variables=self._variables)

    def line(self, *args: str) -> str | None:
        """A command's one-line output, or None if it is empty. A fatal Git error raises instead of giving None."""
        return git.decode(self.read(*args, ok=(0, 1))).strip() or None

    def config(self, key: str) -> str | None:
        return self.line("config", key)

    def commit_of(self, revision: str) -> str | None:
        if revision.startswith("-") or "\0" in revision:
            return None
        return self.line("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")

    def head(self) -> str | None:
        return self.commit_of("HEAD")

    def pinned_to(self, branch: str) -> "Repo":
        """A view for work that belongs on `branch`, whatever the user checks out meanwhile."""
        view = copy.copy(self)
        view.pinned = branch
        return view

    def require_pinned_branch(self) -> None:
        if self.pinned and self.checked_out() != self.pinned:
            raise branch_switched()

    def tip(self) -> str | None:
        """The last commit of `branch()`."""
        return (self.pinned and self.commit_of(f"refs/heads/{self.pinned}")) or self.head()

    def branch(self) -> str | None:
        return self.pinned or self.checked_out()

    def checked_out(self) -> str | None:
        """The branch that HEAD names, or None when HEAD is detached."""
        # Reading the file avoids starting Git. With reftable storage, the file always names the branch `.invalid`.
        prefix, _, name = git.decode((self.git_dir / "HEAD").read_bytes()).rstrip("\r\n").partition("refs/heads/")
        if prefix == "ref: " and name != ".invalid":
            return name
        return (self.line("symbolic-ref", "--quiet", "HEAD") or "").removeprefix("refs/heads/") or None

    def shallow_boundary(self) -> frozenset[str]:
        shallow = self._shallow_file
        return frozenset(shallow.read_text("ascii").split()) if shallow.exists() else frozenset()

    def is_partial_clone(self) -> bool:
        return any(self.common_dir.glob("objects/pack/*.promisor"))

    @contextmanager
    def offline(self) -> Iterator["Repo"]:
        """A view of this repository as a shallow clone of HEAD, so it needs no older files and downloads nothing."""
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            view = copy.copy(self)
            view._shallow_file = Path(folder, "shallow")
            view._shallow_file.write_text(f"{self.head()}\n", "ascii")
            view._variables = {"GIT_SHALLOW_FILE": str(view._shallow_file), "GIT_ALLOW_PROTOCOL": "none"}
            listed = git.decode(view.read("rev-list", "--objects", "--missing=print", "HEAD", "--")).splitlines()
            view.unavailable = frozenset(line[1:] for line in listed if line.startswith("?"))
            yield view

    def blob(self, revision: str, path: str) -> bytes | None:
        return self.objects([f"{revision}:{path}"])[0]

    def objects(self, names: Sequence[str]) -> list[bytes | None]:
        """Each named blob as Git stores it, or None if there is no such blob."""
        return [found.blob if found else None for found in self.stored(names)]

    def stored(self, names: Sequence[str]) -> list[Stored | None]:
        asked = [os.fsencode(name.replace("\n", "?") + "\n") for name in names]
        if self._cat_file:
            with suppress(OSError, ValueError):  # Git has stopped, and a new process will say why
                return [_ask(self._cat_file, name) for name in asked]
        output = BytesIO(self.read("cat-file", "--batch", feed=b"".join(asked)) if names else b"")
        return [_read_object(output) for _ in names]

    @contextmanager
    def reading_many_objects(self) -> Iterator[None]:
        """Within the block, one Git process reads all objects. Use it from one thread."""
        with git.start(self.root, "cat-file", "--batch", variables=self._variables) as process:
            self._cat_file = process
            try:
                yield
            finally:
                self._cat_file = None

    def file(self, path: str) -> Path:
        """The location of `path` on disk. Raises if it leaves the worktree, enters `.git`, or follows a symlink."""
        parts = path.split("/")
        target = self.root.joinpath(*parts)
        is_plain = "\0" not in path and {"", ".", "..", ".git"}.isdisjoint(part.lower() for part in parts)
        if not is_plain or os.path.normcase(os.path.realpath(target)) != os.path.normcase(target):
            raise ForgeError(
                "outside-workspace",
                f"“{one_line(path, 200)}” is outside the repository, inside .git, or behind a symbolic link.",
                "Name a file inside the repository.",
            )
        return target


def _ask(cat_file: Popen[bytes], name: bytes) -> Stored | None:
    assert cat_file.stdin
    assert cat_file.stdout
    cat_file.stdin.write(name)
    cat_file.stdin.flush()
    return _read_object(cat_file.stdout)


def _read_object(output: IO[bytes]) -> Stored | None:
    *name, kind, size = output.readline()[:-1].split(b" ")
    if not size.isdigit():
        return None
    data = output.read(int(size) + 1)
    if len(data) <= int(size):
        raise ValueError(name)
    return Stored(name[0].decode(), data[:-1] if kind == b"blob" else None)


def branch_switched() -> ForgeError:
    return ForgeError(BRANCH_SWITCHED, "The branch was switched while Forge was working on it.", "Try again.")


def _unusable(folder: Path, stderr: str) -> ForgeError:
    if found := re.search(r"git config --global --add safe\.directory .*", stderr):
        message = f"Git does not trust the repository at {folder}, because another user owns it."
        return ForgeError("unsafe-repository", message, f"Run Forge as that user, or trust it with `{found[0]}`.")
    if "not a git repository" not in stderr and "work tree" not in stderr:
        return git.failure("rev-parse", stderr.encode())
    message = f"{folder} is not in a Git worktree ({one_line(stderr, 300)})."
    return ForgeError("not-a-repository", message, "Run `forge init` to create a repository here, or go to one.")

"""Parse Git history: commits with their changed paths, the turns each commit added, and blame."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from forge.formats.session.turn_blocks import END
from forge.model.errors import ForgeError
from forge.model.folders import Folders
from forge.store import git
from forge.store.disk import read_if_present
from forge.store.repo import Repo

_FORMAT = "--format=%x01%H %P%x00%aN%x00%aI%x00%ct%x00%s"
_OWN_MAILMAP = ("mailmap.file=", "mailmap.blob=")  # only `.mailmap`, so that every clone gives the same names


class PathChange(NamedTuple):
    path: str
    old_path: str | None  # for a rename
    status: str  # Git's letter: A, D, M, R or T


class LogCommit(NamedTuple):
    hash: str
    parents: list[str]
    author: str
    at: str
    committed: int
    subject: str
    changes: list[PathChange]  # empty for a merge


def history_key(repo: Repo) -> tuple[str | None, str]:
    """HEAD, and a cache key for everything else that affects how its history is read."""
    refs = git.decode(repo.read("rev-parse", "--glob=refs/replace/*", "HEAD", "--", ok=(0, 128))).split()
    hashes = [ref for ref in refs if ref not in ("HEAD", "--")]
    if "--" not in refs or not hashes:
        return None, ""
    files = (repo.common_dir / "info" / "grafts", repo.root / ".mailmap")
    return hashes[-1], repr((hashes[:-1], sorted(repo.shallow_boundary()), [read_if_present(file) for file in files]))


def commits(repo: Repo, head: str, known: str | None = None) -> Iterator[LogCommit]:
    """The commits in `head` and not in `known`, parents first."""
    span = [head, f"^{known}"] if known else [head]
    options = ("--raw", "-z", "-M", "--no-abbrev", "--topo-order", "--reverse")
    output = repo.read("log", _FORMAT, *options, *span, "--", settings=_OWN_MAILMAP)
    items = iter(git.decode(output).split("\0"))
    commit = None
    for item in items:
        if item[:1] == "\x01":
            if commit:
                yield commit
            name, *parents = item[1:].split()
            commit = LogCommit(name, parents, next(items), next(items), int(next(items) or 0), next(items), [])
        elif item and commit:
            status, path = item.rpartition(" ")[2], next(items)
            commit.changes.append(
                PathChange(next(items), path, "R") if status[0] == "R" else PathChange(path, None, status)
            )
    if commit:
        yield commit


def hashes(repo: Repo, *span: str, path: str = "") -> list[str]:
    """Commits newest first, as `git log` orders them, but never a parent before its child."""
    return git.decode(repo.read("rev-list", "--date-order", *span, "--", *git.literal(filter(None, [path])))).split()


def subjects(repo: Repo, *options: str) -> list[tuple[str, str]]:
    """Each commit's short id and subject, newest first."""
    listed = git.decode(repo.read("log", "--format=%h %s", *options)).splitlines()
    return [line.partition(" ")[::2] for line in listed]


def messages(repo: Repo, names: Sequence[str]) -> dict[str, str]:
    """The full message of each commit."""
    feed = "".join(f"{name}\n" for name in names).encode()
    options = ("--no-walk=unsorted", "--stdin", "--no-notes", "-z", "--format=%H%B")
    listed = git.fields(repo.read("log", *options, feed=feed)) if names else []
    return {entry[: len(names[0])]: entry[len(names[0]) :] for entry in listed}


def turns_added(repo: Repo, folders: Folders, names: Sequence[str]) -> dict[str, set[str]]:
    """The turns that each commit added to Session files. Unlike commit trailers, these survive a squash."""
    try:
        changes = _turn_changes(repo, names, git.literal(folders.sessions_in_history))
    except ForgeError:
        if not repo.unavailable:
            raise
        changes = defaultdict(Counter)  # the Session files were never downloaded
    return {name: {turn for turn, count in changes[name].items() if count > 0} for name in names}


def turns_removed(repo: Repo, parents: Mapping[str, str], paths: Sequence[str]) -> dict[str, set[str]]:
    """For each commit, the turns that the given parent has in these files and the commit does not."""
    changes = _turn_changes(repo, [f"{name} {parent}" for name, parent in parents.items()], git.literal(paths))
    return {name: {turn for turn, count in changes[name].items() if count < 0} for name in parents}


def merges(repo: Repo, *span: str) -> dict[str, list[str]]:
    """The merge commits with their parents, oldest first."""
    listed = git.decode(repo.read("rev-list", "--merges", "--parents", "--topo-order", "--reverse", *span, "--"))
    return {commit: parents for commit, *parents in map(str.split, listed.splitlines())}


def _turn_changes(repo: Repo, commits: Sequence[str], pathspecs: Sequence[str]) -> dict[str, Counter[str]]:
    """For each commit, the number of times it adds each turn's closing comment minus the times it removes it."""
    options = ("-r", "-p", "-U0", "-M", "--root", "--text", "--no-textconv", "--no-ext-diff")
    feed = "".join(f"{commit}\n" for commit in commits).encode()
    output = repo.read("diff-tree", "--stdin", *options, "--", *pathspecs, feed=feed).replace(b"\0", b"")
    changes: dict[str, Counter[str]] = defaultdict(Counter)
    counts: Counter[str] = Counter()
    for found in re.finditer(rb"\n(?:([0-9a-f]{40,64})(?=\n)|([+-])" + END.encode() + rb"(\w+))", b"\n" + output):
        if found[1]:
            counts = changes[found[1].decode()]
        else:
            counts[found[3].decode()] += 1 if found[2] == b"+" else -1
    return changes


class LineOrigin(NamedTuple):
    commit: str
    path: str  # the file's name in that commit
    number: int  # the line's number there, from 1
    text: str


def origins(repo: Repo, head: str, path: str, first: int, last: int) -> list[LineOrigin]:
    """The commit that last changed each of these lines, apart from whitespace and moves within or between files."""
    options = ("--line-porcelain", "-w", "-M", "-C", "--no-textconv", "--no-ignore-revs-file", f"-L{first},{last}")
    output = git.decode(repo.read("blame", *options, head, "--", path))
    found = re.findall(r"(?m)^([0-9a-f]{40,64}) (\d+) .*\n(?:.*\n)*?filename (.*)\n\t(.*)", output)
    return [LineOrigin(commit, _unquoted(name), int(number), text) for commit, number, name, text in found]


def _unquoted(path: str) -> str:
    """Git writes a path with quotes or control characters as a C string."""
    return git.decode(path[1:-1].encode().decode("unicode_escape").encode("latin-1")) if path[0] == '"' else path


def removed_lines(repo: Repo, commit: str, paths: Sequence[str] = ()) -> list[tuple[str, int, str]]:
    """The path, number and text of each line that a commit removed from its first parent."""
    options = ("-r", "-p", "-U0", "--no-renames", "--no-textconv", "--no-ext-diff", "--no-prefix", "--diff-filter=MD")
    output = git.decode(repo.read("diff-tree", *options, f"{commit}^", commit, "--", *git.literal(paths), ok=(0, 128)))
    found, path, number, in_header = [], "", 0, True
    for line in output.split("\n"):
        if line.startswith("diff --git "):
            in_header = True
        elif in_header and line.startswith("--- "):
            path = _unquoted(line[4:].removesuffix("\t"))
        elif line.startswith("@@ -"):
            number, in_header = int(re.split("[, ]", line[4:])[0]), False
        elif not in_header and line.startswith("-"):
            found.append((path, number, line[1:]))
            number += 1
    return found


def blame(repo: Repo, head: str, path: str) -> list[str]:
    """The commit of each line of `path` at `head`."""
    output = repo.read("blame", "--incremental", "-w", "--no-textconv", "--no-ignore-revs-file", head, "--", path)
    owners: dict[int, str] = {}
    for name, first, count in re.findall(rb"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)$", output, re.MULTILINE):
        owners.update(dict.fromkeys(range(int(first), int(first) + int(count)), name.decode()))
    return [owners[number] for number in sorted(owners)]

"""File access for queries, from either the worktree or one commit."""

import os
import stat
import time
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Protocol

from forge.model import limits
from forge.model.errors import ForgeError, Unreadable
from forge.store import git
from forge.store.commit import journal
from forge.store.commit.journal import WriteJournal
from forge.store.repo import Repo
from forge.text.fingerprints import fingerprint
from forge.text.names import is_markdown

NO_STAMP = 0  # the stamp of a file that must be read again next time
# A file changed this recently may change again within its timestamp's resolution.
_RACY_NS = 2_000_000_000


class Files(Protocol):
    def stamps(self, folders: Iterable[str], files: Collection[str] = ()) -> dict[str, int]:
        """`files` and the markdown files below `folders`, each with a number that changes when the file does."""

    def read(self, path: str, limit: int = limits.SESSION_BYTES) -> bytes | None: ...

    def prefetch(self, paths: Sequence[str]) -> None: ...

    def read_matches_stamp(self, path: str) -> bool:
        """Whether the last `read` returned the content that matches the file's stamp."""

    def exists(self, path: str) -> bool: ...

    def names_in(self, folder: str) -> list[str]:
        """The files and folders directly in `folder`, without hidden ones."""

    def tracked(self) -> list[str]:
        """Every path that Git tracks, sorted."""


class WorkingFiles:
    """The worktree's files, ignoring any unfinished write and including files outside a sparse checkout."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self.index_stamp = _index_stamp(repo)  # taken before `tracked` is, so that it is never the newer of the two
        self._unmatched: set[str] = set()
        self._walked: set[str] = set()  # found without following any symbolic link
        self._fetched: dict[str, bytes | None] = {}
        self._tracked: list[str] | None = None
        self._journal_time = 0
        self._journal: dict[str, tuple[bytes | None, bytes | None]] = {}

    def stamps(self, folders: Iterable[str], files: Collection[str] = ()) -> dict[str, int]:
        folders, files = tuple(folders), dict.fromkeys(files)
        stamps: dict[str, int] = {}
        recent = time.time_ns() - _RACY_NS
        for folder in folders:
            if self.exists(folder):
                _collect_stamps(os.path.join(self._repo.root, folder), f"{folder}/", recent, stamps)
        self._walked.update(stamps)
        for path in files:
            with suppress(OSError):
                if stat.S_ISREG((status := os.lstat(f"{self._repo.root}/{path}")).st_mode):
                    stamps[path] = _stamp(status, recent)
        prefixes = tuple(f"{folder}/" for folder in folders)
        unseen = {path: int(blob[:15], 16) for path, blob in self._off_disk.items() if path not in stamps}
        unseen |= dict.fromkeys(self._pending_writes(), NO_STAMP)
        return stamps | {path: stamp for path, stamp in unseen.items() if path in files or is_listed(path, prefixes)}

    def read(self, path: str, limit: int = limits.SESSION_BYTES) -> bytes | None:
        data = None
        try:
            place = f"{self._repo.root}/{path}" if path in self._walked else self._repo.file(path)
            with open(place, "rb", buffering=0) as file:
                if os.fstat(file.fileno()).st_size > limit:
                    raise too_large(limit)
                data = file.read()
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            if path in self._off_disk:
                return self._read_from_git(path, limit)
        except OSError as error:
            self._unmatched.add(path)
            raise Unreadable(f"cannot be read: {error.strerror}.", "Check its name and permissions.") from None
        # Check the journal after reading, because a write saves its journal before it changes any file.
        old, new = self._pending_writes().get(path, (None, None))
        if old == new:
            return data
        self._unmatched.add(path)
        if data == old or fingerprint(data) == fingerprint(new):
            return old
        from forge.text.alignment import merge_change_bytes

        return merge_change_bytes(new, old, data) or data  # edited by hand after the write

    def prefetch(self, paths: Sequence[str]) -> None:
        wanted = [path for path in paths if path in self._off_disk and path not in self._fetched]
        wanted = [path for path in wanted if self._off_disk[path] not in self._repo.unavailable]
        self._fetched.update(zip(wanted, self._repo.objects([self._off_disk[path] for path in wanted]), strict=True))

    def read_matches_stamp(self, path: str) -> bool:
        return path not in self._unmatched

    def exists(self, path: str) -> bool:
        try:
            return os.path.exists(self._repo.file(path)) or path in self._off_disk
        except ForgeError:
            return False

    def names_in(self, folder: str) -> list[str]:
        on_disk = os.listdir(self._repo.root / folder) if (self._repo.root / folder).is_dir() else []
        return _names_in(folder, [*(f"{folder}/{name}" for name in on_disk), *self._off_disk])

    def tracked(self) -> list[str]:
        if self._tracked is None:
            self._tracked = sorted(set(git.fields(self._repo.read("ls-files", "-z"))))
        return self._tracked

    @cached_property
    def _off_disk(self) -> dict[str, str]:
        """The blob of each file that is outside a sparse checkout."""
        if not (self._repo.git_dir / "info" / "sparse-checkout").exists():
            return {}
        entries = (entry.split("\t", 1) for entry in git.fields(self._repo.read("ls-files", "-z", "-t", "--stage")))
        return {path: about.split()[2] for about, path in entries if about.startswith("S 100")}

    def _read_from_git(self, path: str, limit: int) -> bytes:
        self.prefetch([path])
        if (data := self._fetched.get(path)) is None:
            self._unmatched.add(path)
            raise Unreadable("is outside the sparse checkout and was never downloaded.", "Try again when online.")
        if len(data) > limit:
            raise too_large(limit)
        return data

    def _pending_writes(self) -> dict[str, tuple[bytes | None, bytes | None]]:
        """The old and new bytes of each file in a write that is not committed yet."""
        try:
            written = os.stat(journal.journal_file(self._repo)).st_mtime_ns
        except OSError:
            return {}
        if written != self._journal_time:
            pending = WriteJournal.load(self._repo)
            self._journal_time, self._journal = written, {}
            if pending and not pending.is_committed(self._repo):
                self._journal = {path: (pending.old[path], new) for path, new in pending.new.items()}
        return self._journal


class CommitFiles:
    """The files of a commit or a tree."""

    def __init__(self, repo: Repo, commit: str) -> None:
        self._repo = repo
        self._commit = commit
        self._fetched: dict[str, bytes | None] = {}

    def stamps(self, folders: Iterable[str], files: Collection[str] = ()) -> dict[str, int]:
        prefixes, files = tuple(f"{folder}/" for folder in folders), set(files)
        return {path: NO_STAMP for path in self._blobs if path in files or is_listed(path, prefixes)}

    def read(self, path: str, limit: int = limits.SESSION_BYTES) -> bytes | None:
        if path not in self._fetched:
            self._fetched[path] = self._repo.blob(self._commit, path)
        data = self._fetched[path]
        if data and len(data) > limit:
            raise too_large(limit)
        return data

    def prefetch(self, paths: Sequence[str]) -> None:
        wanted = [path for path in paths if path in self._blobs and path not in self._fetched]
        self._fetched.update(zip(wanted, self._repo.objects([self._blobs[path] for path in wanted]), strict=True))

    def read_matches_stamp(self, path: str) -> bool:
        return True

    def exists(self, path: str) -> bool:
        return path in self._blobs or any(name.startswith(f"{path}/") for name in self._blobs)

    def tracked(self) -> list[str]:
        return sorted(self._blobs)

    def names_in(self, folder: str) -> list[str]:
        return _names_in(folder, self._blobs)

    @cached_property
    def _blobs(self) -> dict[str, str]:
        entries = (entry.split("\t", 1) for entry in git.fields(self._repo.read("ls-tree", "-r", "-z", self._commit)))
        return {path: about.split()[2] for about, path in entries if about.startswith("100")}


def is_listed(path: str, prefixes: tuple[str, ...]) -> bool:
    """Whether `path` is a markdown file in one of the folders and is not hidden (like editor backups and trash)."""
    return is_markdown(path) and any(path.startswith(p) and "/." not in path[len(p) - 1 :] for p in prefixes)


def unignored_files(root: Path) -> list[str]:
    """The tracked files of the worktree at `root`, and the untracked ones that Git does not ignore."""
    return sorted(set(git.fields(git.read(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard"))))


def _index_stamp(repo: Repo) -> str:
    """Changes whenever Git's list of tracked files does."""
    try:
        status = os.stat(repo.git_dir / "index")
    except OSError:
        return ""
    return f"{status.st_size} {status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}"


def generated_or_vendored(repo: Repo, paths: Sequence[str]) -> set[str]:
    """The paths that `.gitattributes` marks so, with the attributes that GitHub and GitLab read."""
    names = ("linguist-generated", "linguist-vendored", "gitlab-generated")
    feed = git.nul_separated(paths)
    items = git.fields(repo.read("check-attr", "--cached", "--stdin", "-z", *names, feed=feed)) if paths else []
    return {path for path, value in zip(items[::3], items[2::3], strict=True) if value in ("set", "true")}


def ignored(repo: Repo, paths: Collection[str]) -> set[str]:
    """Those of `paths` that Git ignores. They need not exist."""
    feed = git.nul_separated(paths)
    return set(git.fields(repo.read("check-ignore", "--stdin", "-z", feed=feed, ok=(0, 1, 128)))) if paths else set()


def too_large(limit: int) -> Unreadable:
    return Unreadable(f"is over the limit of {limit // limits.MIB} MiB.", "Split it or move it out.", code="too-large")


def _names_in(folder: str, paths: Iterable[str]) -> list[str]:
    below = (path[len(folder) + 1 :] for path in paths if path.startswith(f"{folder}/"))
    return sorted({path.partition("/")[0] for path in below if path[0] != "."})


def _collect_stamps(folder: str, prefix: str, recent: int, stamps: dict[str, int]) -> None:
    try:
        entries = list(os.scandir(folder))
    except OSError:
        return
    for entry in entries:
        name = entry.name
        if name[0] == "." or not (name.isprintable() or _is_unicode(name)):
            continue
        if entry.is_dir(follow_symlinks=False):
            _collect_stamps(entry.path, f"{prefix}{name}/", recent, stamps)
        elif (name[-3:] == ".md" or is_markdown(name)) and entry.is_file(follow_symlinks=False):
            try:
                stamps[prefix + name] = _stamp(entry.stat(follow_symlinks=False), recent)
            except OSError:
                continue


def _stamp(status: os.stat_result, recent: int) -> int:
    modified, changed = status.st_mtime_ns, status.st_ctime_ns
    is_racy = changed > recent or modified > recent
    return NO_STAMP if is_racy else hash((status.st_size, status.st_ino, modified, changed))


def _is_unicode(name: str) -> bool:
    return name.encode(errors="replace").decode() == name

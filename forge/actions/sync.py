"""Exchange commits with the remote: fetch, merge, push. The lock is held for merges, never for network calls."""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from forge.actions.client import Client, retrying
from forge.config import TEAM_FILE, Settings
from forge.model.errors import ForgeError
from forge.store import branches
from forge.store.changes import changed_between, differing
from forge.store.commit.preflight import require_no_operation_in_progress
from forge.store.recovery import recover
from forge.store.remote import merging, remotes, squashes
from forge.store.remote.merge_verification import unpushed_bad_merges
from forge.store.remote.merging import Merged
from forge.store.remote.pending_merge import PendingMerge, stopped_merge
from forge.store.remote.remotes import Fetched, RemoteBranch
from forge.store.repo import Repo
from forge.store.serving.conflicts import Resolution, forget_conflict, merge_aside
from forge.text.display import listed

_PUSH_ATTEMPTS = 5


@dataclass(frozen=True)
class Synced:
    pulled: int  # commits
    pushed: int
    conflicts: list[str]
    pull_request: str | None
    branch: str
    remote: str


def sync(client: Client) -> Synced:
    return BranchSync(client).run()


def _settings(client: Client) -> Settings:
    """A broken forge.toml must not stop the sync that pulls the fix for it."""
    try:
        return client.read(lambda project: project.settings)
    except ForgeError:
        return Settings()


class BranchSync:
    """Syncs the current branch with its remote. The counts accumulate across calls to `run`."""

    def __init__(self, client: Client, resolution: Resolution | None = None) -> None:
        self._client = client = client.fixed()
        self._resolution = resolution
        # For refs and remotes only. On a server, the worktree that has the branch can change during a sync.
        self.repo = client.checkout.pinned_to(client.branch) if client.branch else client.checkout
        self.listener = client.listener.for_new_operation()
        if not client.router and not PendingMerge.load(self.repo):
            require_no_operation_in_progress(self.repo)
        self.branch, self.target, self.upstream = remotes.route(self.repo)
        self._ref = f"refs/heads/{self.branch}"
        self.pulled = self.pushed = 0
        self._settings = _settings(client)
        self._folders = self._settings.folders

    def run(self) -> Synced:
        conflicts = retrying(self._resume) or self._pull_and_push()
        if self._client.router and not conflicts:
            forget_conflict(self.repo, self.branch)
        return Synced(self.pulled, self.pushed, conflicts, None, self.branch, self.target.remote)

    def fetch(self) -> Fetched:
        names = {self.target.name}
        if self._client.router:  # to learn which of these were deleted
            names |= self._client.router.branches.current().open
        if self.upstream and self.upstream.remote == self.target.remote:
            names.add(self.upstream.name)
        elif self.upstream:
            remotes.fetch(self.repo, self.upstream.remote, [self.upstream.name])
        return remotes.fetch(self.repo, self.target.remote, names)

    def pull(self, fetched: Fetched) -> list[str]:
        """Merge what was fetched, and return the conflicts."""
        for source in dict.fromkeys(filter(None, (self.target, self.upstream))):
            if self.repo.commit_of(source.ref) and (conflicts := self._merge(source)):
                return conflicts
        trunk = self._trunk(fetched)
        if trunk is None or not self.repo.commit_of(self._ref):
            return []
        # A host's merge button ignores `merge=union`, so a Session that is on both sides would block the next PR.
        if self._was_deleted(fetched) or squashes.sessions_on_both(self.repo, self._folders, self._ref, trunk.ref):
            if merging.count_commits(self.repo, trunk.ref, self._ref):
                why = f"{self.target} is gone" if self._was_deleted(fetched) else "it has turns of the same Session"
                self.listener.notice(f"Merging {trunk} into {self.branch}, because {why}.")
            return self._merge(trunk)
        return []

    def adds_to(self, other: RemoteBranch) -> bool:
        """Whether merging this branch into `other` would change a file."""
        fork = branches.merge_base(self.repo, other.ref, self._ref)
        return fork is None or bool(changed_between(self.repo, fork, self._ref))

    def _resume(self) -> list[str]:
        with self._locked() as repo:
            # On a server, a merge in progress is the owner's own, and may be half resolved.
            pending = None if self._client.router else stopped_merge(repo)
            merged = merging.finish(repo, pending, self._settings) if pending else Merged(0, [])
            if not merged.conflicts:
                recover(repo, self.listener)
                require_no_operation_in_progress(repo)
        self.pulled += merged.commits
        return merged.conflicts

    def _pull_and_push(self) -> list[str]:
        fetched = self.fetch()
        for attempt in range(_PUSH_ATTEMPTS):
            if conflicts := self.pull(fetched):
                return conflicts
            try:
                self._push(fetched)
                return []
            except ForgeError as error:
                if error.code != remotes.PUSH_REFUSED:
                    raise
                time.sleep(random.uniform(0, 0.1 * attempt))  # jitter, so that two clients do not retry together
                # Hosts report a lost push race in different ways, so check whether the remote branch has moved.
                before, fetched = fetched, self.fetch()
                if fetched.tips.get(self.target.name) == before.tips.get(self.target.name):
                    raise self._refused(error, fetched) from None
        message = f"Others pushed to {self.target} first, {_PUSH_ATTEMPTS} times in a row."
        raise ForgeError("lost-race", message, "Your commits are safe here. Run `forge sync` again.")

    def _merge(self, source: RemoteBranch) -> list[str]:
        def merge() -> Merged:
            with self._locked() as repo:
                require_no_operation_in_progress(repo)
                if self._client.router:
                    return merge_aside(repo, source.ref, self._settings, self._resolution)
                return merging.merge(repo, source.ref, self._settings)

        if self.repo.commit_of(self._ref):
            self._require_mergeable(source)
        merged = retrying(merge)
        self.pulled += merged.commits
        return merged.conflicts

    def _require_mergeable(self, source: RemoteBranch) -> None:
        repo = self.repo
        if repo.shallow_boundary() and not branches.merge_base(repo, self._ref, source.ref):
            self.listener.notice("This shallow clone lacks the commit to merge from, so the whole history is fetched.")
            remotes.unshallow(repo, source)
        if former := squashes.dropped_turns_at(repo, self._folders, source.ref, self._ref):
            raise ForgeError(
                "history-rewritten",
                f"A forced push removed or changed turns on {source}, perhaps to purge a secret. "
                "Merging would publish them again.",
                f"Keep only your own commits with `git rebase --onto {source} {former[:12]}`, "
                f"or restore those turns with `git merge {source}`. Then run `forge sync` again.",
            )
        if branches.merge_base(repo, self._ref, source.ref):
            return
        # Two people who each start a Session in a clone of an empty repository intend to share it, so allow that merge.
        if differing(repo, None, self._ref) - differing(repo, None, self._ref, *self._folders, TEAM_FILE):
            hint = f"Check `git remote -v`. If it is right, run `git merge --allow-unrelated-histories {source}`."
            raise ForgeError("unrelated-histories", f"{self.branch} and {source} have no commit in common.", hint)

    def _push(self, fetched: Fetched) -> None:
        head = self.repo.commit_of(self._ref)
        if head is None:
            return
        tip, trunk = fetched.tips.get(self.target.name), self._trunk(fetched)
        if trunk and self._was_deleted(fetched) and not self.adds_to(trunk):
            done = f"{trunk} has everything on {self.branch}, so the deleted branch is not pushed again."
            if not self._client.router:
                self.listener.notice(f"{done} Continue with `git switch {trunk.name}`, then `forge sync`.")
            return
        if head != tip:
            self._require_complete_merges(head)
            known = [tip] if tip else list(fetched.tips.values())
            commits = merging.count_commits(self.repo, head, *known)
            remotes.push(self.repo, head, self.target)
            self.pushed += commits
        if self.upstream is None and not self.repo.config(f"branch.{self.branch}.merge"):
            remotes.follow(self.repo, self.branch, self.target)

    def _require_complete_merges(self, head: str) -> None:
        for merge, paths in unpushed_bad_merges(self.repo, self._folders, head):
            message = f"The merge {merge.commit[:12]} dropped one side's changes to {listed(paths)}."
            hint = (
                f"Restore them with `{merge.repair}`, then run `forge sync` again. "
                "If you meant to drop them, use `git push`."
            )
            raise ForgeError("incomplete-merge", message, hint)

    def _trunk(self, fetched: Fetched) -> RemoteBranch | None:
        """The remote's default branch, or None if that is the branch being synced."""
        if fetched.default is None or fetched.default == self.target.name:
            return None
        return RemoteBranch(self.target.remote, fetched.default)

    def _was_deleted(self, fetched: Fetched) -> bool:
        return self.upstream == self.target and self.target.name not in fetched.tips

    def _refused(self, error: ForgeError, fetched: Fetched) -> ForgeError:
        if self.target.name != fetched.default or ".lock" in error.message:
            return error
        hint = (
            f"Your commits are safe here. If {self.target.name} is protected, move them to a branch and propose it: "
            f"`git switch -c forge/TOPIC`, `git branch -f {self.branch} {self.target}`, `forge sync --pr`. "
            f"With `branch = true` under [sessions] in {TEAM_FILE}, each Session starts on its own branch."
        )
        return ForgeError(error.code, error.message, hint)

    @contextmanager
    def _locked(self) -> Iterator[Repo]:
        with self._client.locked("sync", self.listener) as repo:
            if repo.branch() != self.branch:
                raise ForgeError("changed-meanwhile", "The branch was switched during the sync.", "Try again.")
            yield repo

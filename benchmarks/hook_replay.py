"""Replay a repository's last commits as a coding agent's edits, and count how often the hooks speak or stop one.

Run as `python -m benchmarks.hook_replay REPOSITORY [COMMITS]`. It works in a temporary clone. Each commit is one
conversation that starts at its parent, and writes each added or changed file whole.
"""

import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import git

import forge
from forge.text.display import tokens


def replies(root: Path, commit: git.Commit) -> Iterator[dict[str, str]]:
    workspace, conversation = forge.Workspace(root), {"session_id": commit.hexsha, "cwd": str(root)}
    workspace.status()  # bring the index up to date, so that no hook is silent for lack of time
    events: list[dict[str, object]] = [{"hook_event_name": "SessionStart", "source": "startup"}]
    for change in commit.parents[0].diff(commit):
        if change.b_blob and change.b_mode and change.b_mode >> 12 == 8:  # a regular file
            # A clone may lack its largest files. Those are written empty.
            content = commit.repo.git.cat_file("blob", change.b_blob.hexsha, with_exceptions=False)
            written = {"file_path": change.b_path, "content": content}
            events.append({"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": written})
    for event in events:
        yield (workspace.hook("claude", conversation | event) or {}).get("hookSpecificOutput", {})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        clone = git.Repo.clone_from(Path(sys.argv[1]).resolve(), folder)
        count = int(sys.argv[2]) if sys.argv[2:] else 200
        commits = list(clone.iter_commits(max_count=count, no_merges=True, min_parents=1))[::-1]
        sizes, stopped, edits = [], set(), 0
        for commit in commits:
            clone.git.checkout("--detach", commit.parents[0].hexsha)
            found = list(replies(Path(folder), commit))
            edits += len(found) - 1
            sizes.append(tokens("".join(reply.get("additionalContext", "") for reply in found)))
            for reason in filter(None, (reply.get("permissionDecisionReason") for reply in found)):
                stopped.add(commit.hexsha)
                print(f"{commit.hexsha[:8]} {commit.summary!s}\n{reason}\n")
    print(f"{len(commits)} commits, {edits} edits. Stopped: {len(stopped)} commits.")
    print(
        f"Context for {sum(map(bool, sizes))} commits, median {statistics.median(sizes):.0f} tokens, most {max(sizes)}."
    )

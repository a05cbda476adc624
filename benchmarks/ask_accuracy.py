"""How well `why` and `guard` do on repositories and ADR folders that have never seen Forge.

Run as `python -m benchmarks.ask_accuracy LABELS ADR_SETS CLONES [--cards FOLDER] [--misses]`.

ADR_SETS holds one folder of ADRs for each `set`. CLONES holds a clone of each `repo`, under its name without the owner,
at the commit in `head`; questions about a missing clone are skipped. LABELS holds JSON Lines files:

- `questions.jsonl`: `set`, `question`, `answers` (file names; empty if nothing answers)
- `repositories.jsonl`: `repo`, `head`, `kind` (commit, doc, line, path or none), `ask`, `answers` (paths or commit ids)
- `proposals.jsonl`: `set`, `proposal`, `conflicts_with`, `kind` (`named` if it names a rejected option)
- `options.jsonl`: `set`, `file`, `rejected`

With `--cards`, each set first takes the cards in `FOLDER/SET.jsonl`, such as those in `benchmarks/cards`.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
from collections import defaultdict
from functools import cache
from pathlib import Path

from forge import Why, Workspace
from forge.text.quotes import bare


class Scores:
    def __init__(self) -> None:
        self.counts: dict[str, list[bool]] = defaultdict(list)
        self.misses: list[str] = []

    def add(self, measure: str, outcome: bool, item: str, wanted: bool = True) -> None:
        self.counts[measure].append(outcome)
        if outcome != wanted:
            self.misses.append(f"{measure}: {item}")

    def add_confidence(self, reply: Why, answers: list[str], item: str) -> None:
        if not answers:
            return self.add("No answer on record: confident", reply.answered, item, wanted=False)
        is_right = any(result.ref in answers for result in reply.results[:1])
        self.counts["Answerable in words: confident and right"].append(reply.answered and is_right)
        return self.add("Answerable in words: confident and wrong", reply.answered and not is_right, item, wanted=False)


def rows(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()] if file.exists() else []


@cache
def repository_with(records: Path, scratch: Path, cards: Path | None = None) -> Workspace:
    """A repository that holds only these ADRs, with no `init` and no import."""
    root = scratch / records.name
    shutil.copytree(records, root / "adr")
    identity = (("config", "user.name", "Benchmark"), ("config", "user.email", "benchmark@example.com"))
    for command in (("init", "-q"), *identity, ("add", "."), ("commit", "-qm", "Start")):
        subprocess.run(["git", *command], cwd=root, check=True)
    if cards:
        Workspace(root).write_cards((cards / f"{records.name}.jsonl").read_text("utf-8"))
    return Workspace(root)


def measure(labels: Path, adr_sets: Path, clones: Path, scratch: Path, cards: Path | None = None) -> Scores:
    scores = Scores()
    for row in rows(labels / "questions.jsonl"):
        reply = repository_with(adr_sets / row["set"], scratch, cards).why(row["question"])
        answers = [f"adr/{name}" for name in row["answers"]]
        scores.add_confidence(reply, answers, row["question"])
        if answers:
            scores.add("ADR sets: right first", any(r.ref in answers for r in reply.results[:1]), row["question"])
    for row in rows(labels / "repositories.jsonl"):
        if (root := clones / row["repo"].partition("/")[2]).is_dir():
            reply = Workspace(root).why(row["ask"])
            if row["kind"] not in ("line", "path"):
                scores.add_confidence(reply, row["answers"], row["ask"])
            if row["answers"]:
                scores.add(f"Top three: {row['kind']}", any(r.ref in row["answers"] for r in reply.results), row["ask"])
    for row in rows(labels / "options.jsonl"):
        answers = repository_with(adr_sets / row["set"], scratch, cards).why(f"adr/{row['file']}").answers
        found, labelled = [bare(r.option) for answer in answers[:1] for r in answer.over], [*map(bare, row["rejected"])]
        for measure, own, others in (("found", labelled, found), ("named that match a label", found, labelled)):
            for option in own:
                is_matched = any(option in other or other in option for other in others)
                scores.add(f"Rejected options {measure}", is_matched, f"{row['file']}: {option}")
    for row in rows(labels / "proposals.jsonl"):
        plan, expected = row["proposal"], {f"adr/{name}" for name in row["conflicts_with"]}
        result = repository_with(adr_sets / row["set"], scratch, cards).guard(plan)
        conflicts, related = ({found.decision for found in part} for part in (result.conflicts, result.related))
        if expected:
            scores.add("Plans: the right decision is shown", bool(expected & (conflicts | related)), plan)
        else:
            scores.add("Plans: harmless, flagged as a conflict", bool(conflicts), plan, wanted=False)
        if row["kind"] == "named":
            scores.add("Plans: a named option is a conflict", bool(expected & conflicts), plan)
    return scores


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure `why` and `guard` against labels.")
    for name in ("labels", "adr_sets", "clones"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--cards", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each question that went wrong")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        found = measure(given.labels, given.adr_sets, given.clones, Path(temporary), given.cards)
    print(*sorted(found.misses) if given.misses else (), sep="\n")
    for name, outcomes in sorted(found.counts.items()):
        print(f"{name:45} {sum(outcomes):3} of {len(outcomes)}")

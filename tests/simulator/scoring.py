"""Run one seeded history, and hold `blame` and `who-wrote` against the truth."""

import os
from collections import Counter
from dataclasses import dataclass, field
from random import Random
from unittest.mock import patch

from tests.sandbox import Sandbox
from tests.simulator import rewrites
from tests.simulator.team import Diverged, Team

SCENARIOS = ("linear", "squash", "rebase", "merge", "shallow", "cherry_pick", "crlf", "mixed")


@dataclass
class Score:
    counts: Counter = field(default_factory=Counter)
    mistakes: list = field(default_factory=list)


def simulate(folder, scenario, seed, *, ambiguous=False):
    """Work, rewrite, check; then work some more and check again. `mixed` chains three rewrites."""
    random, ids, score = Random(f"{scenario} {seed}"), Random(seed), Score()
    chain = [*random.choices(SCENARIOS[1:4], k=2), random.choice(SCENARIOS[4:7])] if scenario == "mixed" else [scenario]
    team = Team(Sandbox.create(folder / "repo"), random, ambiguous)
    seeded_ids = patch("forge.actions.recording.turns.new_id", lambda kind: f"{kind}_{ids.getrandbits(48):012x}")
    with patch.dict(os.environ), seeded_ids:
        try:
            team.take_a_seat()
            team.begin()
            team.work(4)
            for rewrite in chain:
                getattr(rewrites, rewrite)(team)
                _check(team, score, f"{scenario} {seed}, after {rewrite}")
                team.work(3)
            _check(team, score, f"{scenario} {seed}, at the end")
        except Diverged:
            score.counts["cut short"] += 1
    score.counts["weight of sessions"] = _weight(team.box.root / "sessions")
    score.counts["weight of nodes"] = _weight(team.box.root / "ontology")
    return score


def _check(team, score, where):
    workspace = team.box.workspace
    for node in team.nodes:
        answers = workspace.blame(node.path).lines
        for number, (line, answer) in enumerate(zip(node.lines, answers, strict=True), 1):
            named = answer.turn or answer.author
            verdict = _verdict(named, line.owners)
            if line.hand_step in team.hidden:
                score.counts["hidden"] += verdict == "unknown"
                verdict = "earlier" if verdict == "wrong" and named in line.earlier else verdict
            score.counts.update(["lines", verdict])
            if verdict in ("wrong", "earlier"):
                found = f"{node.path}:{number} {line.text!r} {named}, not {set(line.owners)}"
                score.mistakes.append(f"{verdict}: {where}: {found}")
        turn = workspace.who_wrote(node.path).turn
        if node.last_turns is None:
            continue
        verdict = _verdict(turn, node.last_turns) if turn or node.last_turns else "right"
        score.counts.update(["files", f"files {verdict}"])
        if verdict == "wrong":
            score.mistakes.append(f"wrong: {where}: {node.path} last written by {turn}, not {set(node.last_turns)}")


def _verdict(named, owners):
    return "unknown" if named is None else "right" if named in owners else "wrong"


def _weight(folder):
    return sum(file.stat().st_size for file in folder.rglob("*.md"))

import random

from forge.model.journal import JournalEntry
from forge.queries.learn.signals import ranked_signals
from forge.text.names import new_id


def entry(session="a", summary="It broke", named=None, **given):
    fields = {"category": "error", "area": "other", "severity": "error", "related": []}
    fields |= {"classes": [named] if named else [], "evidence": [f"class:{named}"] if named else []}
    fields |= dict.fromkeys(("decision", "workflow", "step", "attempt", "flavor", "status"))
    return JournalEntry(new_id("turn"), session, "2026-03-01T10:00:00+00:00", "PM", summary=summary, **fields | given)


def merged(*entries):
    return {signal.key: len(signal.entries) for signal in ranked_signals(entries)}


def test_entries_merge_by_class_then_by_step_then_by_summary():
    step = {"workflow": "zero-to-pr", "step": "test"}
    assert merged(
        entry(named="Flaky Test", **step),
        entry(summary="Other words", named="flaky_test"),
        entry(category="lesson", named="flaky-test"),
        entry(**step),
        entry(summary="Other words", **step),
        entry(category="lesson", **step),
        entry(summary="Job 12 hung"),
        entry(summary="job 345 hung."),
        entry(category="observation", named="flaky-test", severity="info"),
        entry(category="observation", named="secret-in-code", severity="warning"),
        entry(category="contradiction"),
    ) == {
        "error:class:flaky-test": 2,
        "lesson:class:flaky-test": 1,
        "error:step:zero-to-pr/test": 2,
        "lesson:summary:it-broke": 1,
        "error:summary:job-#-hung": 2,
        "observation:class:secret-in-code": 1,
    }


def test_long_or_wordless_summaries_stay_apart():
    summaries = ("word " * 50 + "one", "word " * 50 + "other", "🚀", "🔥")
    keys = merged(*(entry(summary=summary) for summary in summaries))
    assert len(keys) == 4
    assert max(map(len, keys)) < 100


def test_the_score():
    (signal,) = ranked_signals(
        [
            entry("a", attempt=1, severity="info"),
            entry("a", attempt=2, severity="warning"),
            entry("a", attempt=3, severity="info", evidence=["log.txt"]),
            entry("b", severity="info"),
        ]
    )
    assert (signal.frequency, signal.severity, signal.mean_attempts, signal.confidence) == (2, "warning", 2, 0.625)
    assert signal.score == 2 * 2 * 2 * 0.625
    assert signal.key in signal.success_measure


def test_security_then_flavors_then_score_then_frequency_then_key():
    entries = [
        entry(named="f-security", area="security", severity="info"),
        entry("a", named="e-flavors", severity="info", flavor="codex"),
        entry("b", named="e-flavors", severity="info"),
        entry(named="d-score", attempt=9),
        *(entry(session, named="c-frequent", severity="info") for session in "xyz"),
        entry(named="a"),
        entry(named="b"),
    ]
    random.Random(1).shuffle(entries)
    names = [signal.key.rpartition(":")[2] for signal in ranked_signals(entries, {"b": "claude"})]
    assert names == ["f-security", "e-flavors", "d-score", "c-frequent", "a", "b"]

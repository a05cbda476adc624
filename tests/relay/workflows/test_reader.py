import pytest

from forge import ForgeError
from forge.relay.workflows.reader import read_workflow

CODE = "steps:\n  a:\n    kind: agent\n    role: code\n"
REVIEW = "steps:\n  a:\n    kind: review\n"


def test_outcomes_lead_onward_or_end_unless_told_otherwise():
    text = CODE + "  b: {kind: approval}\n  c:\n    kind: gate\n    on: {fail: {to: a, max_transitions: 2}}\n"
    steps = read_workflow(text, "w.yaml").steps
    assert {name: {outcome: edge.to for outcome, edge in step.on.items()} for name, step in steps.items()} == {
        "a": {"done": "b", "error": "failed"},
        "b": {"approved": "c", "rejected": "cancelled"},
        "c": {"pass": "completed", "fail": "a"},
    }
    assert (steps["c"].on["fail"].max_transitions, steps["c"].gate, steps["a"].writes) == (2, "test", True)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "is empty"),
        ("- a\n", 1, "key: value"),
        ("description: x\n", 1, "has no steps"),
        ("steps:\n  a: b: c\n", 2, "invalid YAML"),
        ("steps:\n  a: {role: pm}\n", 2, "has no `kind`"),
        ("steps:\n  a:\n    kind: gates\n", 3, "Did you mean `gate`"),
        ("steps:\n  a: {kind: agent}\n", 2, "has no `role`"),
        ("steps:\n  failed: {kind: gate}\n", 2, "is not a valid step name"),
        ("steps:\n  a:\n    kind: gate\n    command: [rm]\n", 4, "not known here"),
        (CODE + "    max_attempt: 2\n", 5, "Did you mean `max_attempts`"),
        (CODE + "    max_attempts: 0\n", 5, "whole number"),
        (CODE + "    access: all\n", 5, "read-only"),
        (CODE + "    on:\n      done: nowhere\n", 6, "cannot be “nowhere”"),
        (CODE + "    on:\n      pass: a\n", 6, "done, error"),
        (CODE + "    on:\n      done: {max_transitions: 1}\n", 6, "has no `to`"),
        (CODE + "    on: {done: a}\n", 1, "can never complete"),
        (CODE + "    on: {done: completed}\n  b: {kind: gate}\n", 6, "never reached"),
        (CODE + "  a: {kind: gate}\n", 5, "appears twice"),
        (REVIEW, 2, "has no `reviewers`"),
        (REVIEW + "    reviewers: [x, X]\n", 4, "twice"),
        (REVIEW + "    reviewers: [code]\n", 4, "an authoring role"),
        (REVIEW + "    reviewers: [x]\n    access: write\n", 5, "read-only"),
        (REVIEW + "    reviewers: [x]\n    minimum: 2\n", 5, "above the number"),
        (REVIEW + "    reviewers: [x, y]\n    degraded_minimum: 2\n", 5, "below the minimum"),
        ("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30)), 1, "limit"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_line(text, line, words):
    with pytest.raises(ForgeError) as refusal:
        read_workflow(text, "w.yaml")
    assert refusal.value.message.startswith(f"w.yaml:{line} ")
    assert words in str(refusal.value)

"""The PM's step: user stories, or questions for a person."""

from collections.abc import Collection

from forge.actions.recording.turns import Recording
from forge.formats.markdown.agent_text import story_text
from forge.model.session import Actor, Change
from forge.model.turn_data import AgentData, TurnKind, in_step
from forge.queries.node_lookup import free_path
from forge.relay.agent_calls import consult, note_read_only_violation, record_failure
from forge.relay.driver import QUESTIONS, Attempt, Stop
from forge.relay.plan_nodes import draft_writes, withdraw_draft
from forge.relay.replies import Story, read_stories
from forge.text.names import fold


def write_stories(attempt: Attempt) -> None:
    last = attempt.run.last(TurnKind.STEP)
    if last and last.data.get("outcome") == QUESTIONS and not attempt.run.is_answered:
        asked = last.data.get("questions", [])
        hint = "Answer with `forge say TEXT`, then continue with `forge run`."
        raise Stop(
            "waiting", "The PM has questions", hint, detail=" ".join(asked), waits_for="answers", questions=asked
        )
    reply, receipt = consult(attempt, "pm", "pm", read_stories)
    if reply is None:
        record_failure(attempt, receipt)
        return

    def add_turns(recording: Recording) -> None:
        note_read_only_violation(recording, attempt, receipt)
        if reply.stories:
            _add_stories(recording, attempt, reply.stories)

    if reply.questions:
        text = "\n\n".join(["The PM has questions", *reply.questions])
        attempt.finish(QUESTIONS, text, receipt["usage"] | {"questions": reply.questions}, add_turns, again=True)
    else:
        count = len(reply.stories)
        attempt.finish("done", f"{count} {'story' if count == 1 else 'stories'}", receipt["usage"], add_turns)


def _add_stories(recording: Recording, attempt: Attempt, stories: Collection[Story]) -> None:
    actor = Actor("pm", agent=True)
    if not attempt.step.writes:
        text = "\n\n".join(
            "\n".join([f"{story.title} ({story.priority})", story.story, *(f"- {line}" for line in story.acceptance)])
            for story in stories
        )
        recording.add(TurnKind.AGENT, text, in_step(attempt.keys, AgentData(read_only=True)), actor=actor)
        return
    own = draft_writes(attempt.run, attempt.step.id)
    taken = {fold(path) for path in recording.project.nodes.paths() if path not in own}
    changes = []
    for story in stories:
        path = free_path(recording.project, "UserStory", recording.clean(story.title), taken)
        changes.append(Change(path, story_node(recording, story).encode()))
    paths = [change.path for change in changes]
    withdraw_draft(recording, attempt, rewritten=paths)
    recording.save_hand_edits(paths)
    changed = [change for change in changes if change.content != recording.files.read(change.path)]
    text = "\n".join(f"- {story.title} ({story.priority})" for story in stories)
    recording.add(TurnKind.AGENT, text, attempt.keys, changed, actor=actor)


def story_node(recording: Recording, story: Story) -> str:
    title, text, *criteria = map(recording.clean, (story.title, story.story, *story.acceptance))
    return f"---\npriority: {story.priority}\n---\n\n{story_text(title, text, criteria)}"

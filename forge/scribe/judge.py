"""Have an agent read the guard's related decisions. Those it finds contradicted become conflicts."""

from forge.actions.client import Client
from forge.agents import agent_for
from forge.config import personal_settings
from forge.index.project import Project
from forge.queries.guard.findings import GuardConflict, Guarded
from forge.scribe.calls import SCRIBE, call, scribe_prompt
from forge.scribe.json_replies import last_object
from forge.text.display import one_line
from forge.text.quotes import is_quoted_from
from forge.text.redaction import redact


def judged(client: Client, found: Guarded, plan: str, is_change: bool) -> Guarded:
    """`plan` is the plan in words, or the lines that a change adds. A verdict needs two real quotes."""
    agent = agent_for(SCRIBE, personal_settings())

    def prepare(project: Project) -> tuple[dict[str, str], str]:
        nodes = filter(None, (project.nodes.get(related.decision) for related in found.related))
        texts = {
            node.path: redact(project.readable_text(node.path).text)
            for node in nodes
            if project.nodes.is_in_force(node)
        }
        return texts, scribe_prompt(project, "judge", plan=plan, is_change=is_change, records=texts)

    records, prompt = client.read(prepare)
    if not records or not plan.strip():
        return found
    titles = {related.decision: related.title for related in found.related}
    conflicts = {}
    as_shown = {one_line(path): path for path in records}
    for name, option, reason, quote in call(agent, prompt, _read_verdicts).value:
        path = as_shown.get(name, name)
        if path in records and is_quoted_from(reason, records[path]) and is_quoted_from(quote, redact(plan)):
            conflicts[path] = GuardConflict(
                path, titles[path], one_line(option, 200), one_line(reason, 600), one_line(quote, 300)
            )
        else:
            client.listener.notice(
                f"The agent's objection about {one_line(path, 200)} is dropped: its quotes are not there."
            )
    return Guarded(
        [*found.conflicts, *conflicts.values()], [one for one in found.related if one.decision not in conflicts]
    )


def _read_verdicts(reply: str) -> list[tuple[str, str, str, str]]:
    root = last_object(reply, "conflicts")
    verdicts = [
        (item.line("decision"), item.line("option"), item.line("reason"), item.line("quote"))
        for item in root.objects("conflicts")
    ]
    root.finish()
    return verdicts

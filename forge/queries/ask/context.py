"""The decisions, risks and nodes that apply to some code or task, as markdown that fits in a prompt."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from forge.formats.markdown.frontmatter import body_of
from forge.index.project import Project
from forge.model.node import DECISION, MENTIONS, Node
from forge.queries.arguments import at_least_one
from forge.queries.decisions import decisions_at, nodes_affected_by, nodes_governing
from forge.queries.node_lookup import file_or_code_path
from forge.queries.proposals import pending, pending_on
from forge.queries.why.code_links import CodeLink, links_to
from forge.queries.why.results import STATED, without_translations
from forge.text.display import one_line, tokens
from forge.text.fingerprints import digest

_QUERY_HITS = 10
_BODY_CHARACTERS = 1500
_HEADINGS = (
    "Decisions in force",
    "Open risks",
    "Decisions that may apply (inferred)",
    "Proposed, not yet accepted",
    "Related nodes",
)
_IN_FORCE, _RISKS, _INFERRED, _PROPOSED, _RELATED = range(5)
_FOOTNOTE = "({} more did not fit.)"


@dataclass(frozen=True)
class Context:
    revision: str  # changes when anything read for this context does
    text: str
    nodes: list[str]
    omitted: int
    inferred: list[str] = field(default_factory=list)  # those of `nodes` that Forge only infers to apply


def context(
    project: Project, paths: Sequence[str], query: str | None, budget: int, leave_out: Collection[str] = ()
) -> Context:
    at_least_one("budget", budget)
    places = [file_or_code_path(project, name) for name in paths]
    links = links_to(project, places)
    stated = {link.decision.path: link for link in reversed(links) if link.link == STATED}
    if paths or query:
        nodes = [link.decision for link in links if link.link == STATED]
        nodes += _nodes(project, (found for path in places for found in (path, *nodes_governing(project, path))))
        nodes = _with_neighbours(project, [*nodes, *(_for_query(project, query) if query else [])])
    else:
        nodes = sorted(project.nodes.all(), key=lambda node: node.date or "", reverse=True)
    inferred = {link.decision.path: link for link in reversed(links) if link.decision not in nodes}
    inferred = {path: link for path, link in reversed(inferred.items()) if project.nodes.is_in_force(link.decision)}
    grouped = [(group, node) for node in dict.fromkeys(nodes) if (group := _group(project, node)) is not None]
    grouped += [(_INFERRED, link.decision) for link in inferred.values()]
    grouped = without_translations((entry for entry in grouped if entry[1].path not in leave_out), lambda e: e[1].path)
    grouped.sort(key=lambda entry: entry[0])
    read = "\n".join(f"{n.path} {n.title} {n.status} {n.substance}" for _, n in grouped)
    entries = _fit(project, grouped, budget, stated | inferred)
    blocks: list[str] = []
    for number, heading in enumerate(_HEADINGS):
        own = [entries[node.path] for group, node in grouped if group == number and node.path in entries]
        blocks += [f"## {heading}", *own] if own else []
    omitted = len(grouped) - len(entries)
    if omitted and tokens(_FOOTNOTE.format(omitted)) <= budget:
        blocks.append(_FOOTNOTE.format(omitted))
    return Context(
        digest(read.encode()),
        "\n\n".join(blocks),
        list(entries),
        omitted,
        [path for path in entries if path in inferred],
    )


def _fit(
    project: Project, grouped: list[tuple[int, Node]], budget: int, links: Mapping[str, CodeLink]
) -> dict[str, str]:
    """Add all decisions and risks in brief before expanding any, so a tight budget drops detail, not rejections."""
    left = budget - tokens(_FOOTNOTE.format(len(grouped))) - 1
    entries: dict[str, str] = {}
    opened: set[int] = set()
    binding = [entry for entry in grouped if entry[0] <= _RISKS]
    rest = grouped[len(binding) :]
    for part, in_full in ((binding, False), (binding, True), (rest, False), (rest, True)):
        for group, node in part:
            if in_full != (node.path in entries) or left < 5:
                continue
            link = links.get(node.path)
            text = _in_full(project, node, link) if in_full else _in_brief(node)
            cost = tokens(text) - tokens(entries.get(node.path, "")) + (not in_full)
            cost += 0 if group in opened else tokens(f"## {_HEADINGS[group]}") + 1
            if cost <= left:
                left -= cost
                entries[node.path] = text
                opened.add(group)
    return entries


def _in_brief(node: Node) -> str:
    facts = [f"Chose: {one_line(node.chose, 120)}"] if node.chose else []
    facts += [f"Rejected: {'; '.join(one_line(rejected.option, 80) for rejected in node.over)}"] if node.over else []
    return _entry(node, facts)


def _in_full(project: Project, node: Node, link: CodeLink | None) -> str:
    facts = [
        f"{label}: {one_line(text, 600)}" for label, text in (("Chose", node.chose), ("Because", node.because)) if text
    ]
    facts += [f"Rejected: {one_line(r.with_reason(), 400)}" for r in node.over]
    facts += [f"Link ({link.link}): {link.evidence}"] if link else []
    facts += [f"A proposal about it is pending: {path}" for path in pending_on(project, node.path)]
    if node.because:
        return _entry(node, facts)
    lines = body_of(project.readable_text(node.path)).split("\n")
    body = "\n".join(line for line in lines if line.strip() and not line.startswith("# "))
    quoted = (body if len(body) <= _BODY_CHARACTERS else f"{body[:_BODY_CHARACTERS]}…").splitlines()
    return "\n".join([_entry(node, facts), *(f"> {line}" for line in quoted)])


def _entry(node: Node, facts: list[str]) -> str:
    return "\n".join([f"### {node.title} ({node.path})", *(f"- {fact}" for fact in facts)])


def _group(project: Project, node: Node) -> int | None:
    """The index of the node's heading, or None for retired decisions and mitigated risks."""
    if node.type == DECISION:
        return _IN_FORCE if project.nodes.is_in_force(node) else _PROPOSED if node.status == "proposed" else None
    if pending(project, node):
        return _PROPOSED
    if node.type == "Risk":
        return None if any(edge.relation == "mitigates" for edge in project.nodes.edges_to(node.path)) else _RISKS
    return _RELATED


def _for_query(project: Project, query: str) -> list[Node]:
    from forge.queries.why.questions import nodes_about

    return _nodes(project, nodes_about(project, query, _QUERY_HITS))


def _with_neighbours(project: Project, nodes: list[Node]) -> list[Node]:
    """Add each decision's successors, the nodes it affects, their dependencies, and any linked risks."""
    catalog = project.nodes
    found = list(dict.fromkeys(nodes))
    for node in found:
        found += [new for new in decisions_at(project, catalog.superseded_by(node.path)) if new not in found]
    in_force = [node for node in found if node.type == DECISION and catalog.is_in_force(node)]
    found += _nodes(project, (path for decision in in_force for path in nodes_affected_by(project, decision.path)))
    for node in list(dict.fromkeys(found)):
        outgoing = catalog.edges_from(node.path)
        found += _nodes(project, (e.target for e in outgoing if e.target and e.relation not in (MENTIONS, "affects")))
        linked = [
            *(edge.source for edge in catalog.edges_to(node.path)),
            *(edge.target or "" for edge in outgoing),
        ]
        found += [other for other in _nodes(project, linked) if other.type == "Risk"]
    return found


def _nodes(project: Project, paths: Iterable[str]) -> list[Node]:
    return [node for path in dict.fromkeys(paths) if (node := project.nodes.get(path))]

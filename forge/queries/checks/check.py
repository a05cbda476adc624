"""Find the errors and warnings in a workspace, each with its file and line."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import networkx as nx

from forge.config import TEAM_FILE
from forge.formats.nodes import content_hash_of
from forge.formats.session.timeline import turn_ids
from forge.index.catalog.link_names import linked_path
from forge.index.catalog.nodes import Edge
from forge.index.project import Project
from forge.model.folders import DEFAULT_FOLDERS
from forge.model.node import MENTIONS, SUPERSEDED_BY, TYPES, UNKNOWN_STATUS, Node, Problem
from forge.queries.checks.conflicts import contradictions
from forge.queries.checks.dropped_turns import dropped_turns
from forge.queries.checks.staleness import DEPENDENCY_RELATIONS, Staleness
from forge.queries.proposals import never_applied, never_taken_back
from forge.store import branches
from forge.store.changes import changed_between, differing, staged_tree, uncommitted
from forge.text.display import one_line
from forge.text.names import case_clashes, file_of, fold, is_markdown, stem, without_suffix

_MAX_BRANCHES = 50
_CODES_FOR_FOUND_ADRS = (UNKNOWN_STATUS, "stale", "unmatched-glob", "contradiction")


@dataclass(frozen=True)
class Check:
    problems: list[Problem]

    def fails(self, strict: bool = False) -> bool:
        return any(strict or problem.severity == "error" for problem in self.problems)


def check(project: Project, base: str | None = None, staged: bool = False) -> Check:
    if staged:
        project = project.at(staged_tree(project.repo))
    fork = branches.fork_point(project.repo, base) if base else None
    problems = [*dropped_turns(project, fork), *_own_problems(project), *_concurrent_rewrites(project)]
    if fork:
        moved = {old: new for new, old in changed_between(project.repo, fork, "HEAD").items() if old}
        known = Counter((p.code, moved.get(p.path, p.path), p.message) for p in _own_problems(project.at(fork)))
        problems = [problem for problem in problems if not _take(known, (problem.code, problem.path, problem.message))]
    return Check(sorted(set(problems), key=lambda p: (p.severity, p.path, p.line or 0, p.code, p.message)))


def _take(known: Counter[tuple[str, str, str]], key: tuple[str, str, str]) -> bool:
    known[key] -= 1
    return known[key] >= 0


def _own_problems(project: Project) -> Iterator[Problem]:
    """For ADRs that were only found, and never registered, report just the problems that affect Forge's answers."""
    for problem in _problems(project):
        file = file_of(problem.path)
        if problem.code in _CODES_FOR_FOUND_ADRS or project.is_registered(file) or not project.is_node(file):
            yield replace(problem, path=file)


def _problems(project: Project) -> Iterator[Problem]:
    nodes, edges = project.nodes.all(), project.nodes.edges()
    yield from project.sessions.problems()
    for path, original in project.sessions.copies():
        yield Problem("duplicate-session", "warning", path, 1, f"It has the same Session id as {original}. Keep one.")
    for key in project.settings.unknown_keys:
        message = f"`{one_line(key, 60)}` is not a team setting and is ignored. Agents and hosts go in your own config."
        yield Problem("unknown-setting", "warning", TEAM_FILE, None, message)
    yield from _left_in_default_folders(project)
    staleness = Staleness(project)
    for node in project.listener.track("Checking nodes", nodes):
        yield from node.problems
        yield from staleness.problems(node)
    unresolved = [edge for edge in edges if edge.target is None]
    endings = _path_endings(project) if any(not edge.href for edge in unresolved) else set()
    yield from filter(None, (_broken_link(project, edge, endings) for edge in unresolved))
    yield from case_clashes(node.path for node in nodes)
    yield from _cycles(project)
    yield from _duplicate_numbers(nodes)
    for decision, conflict in contradictions(project):
        message = f"On {conflict.place}, {conflict.describe().rstrip('.。')}. Supersede one of the two."
        yield Problem("contradiction", "warning", decision.path, 1, message)
    for scope in project.nodes.scopes():
        source = project.nodes.get(scope.source)
        is_retired = source and source.status in ("rejected", "deprecated", "superseded")
        if not is_retired and not project.governed(scope.glob):
            message = f"The glob `{one_line(scope.glob, 100)}` matches no file that Git tracks."
            yield Problem("unmatched-glob", "warning", scope.source, scope.line, message)
    for node, _ in never_applied(project):
        message = (
            "This was accepted, but the text it held for other nodes was never written. Run `forge proposal accept`."
        )
        yield Problem("unapplied-proposal", "warning", node.path, 1, message)
    for node, path in dict.fromkeys(never_taken_back(project, project.readable_text)):
        message = f"This was rejected, but {path} still has what it wrote. Run `forge proposal reject`."
        yield Problem("unapplied-proposal", "warning", node.path, 1, message)
    implemented = {edge.target for edge in edges if edge.relation == "implements"}
    for story in nodes:
        if story.type == "UserStory" and story.status != "draft" and story.path not in implemented:
            message = "Nothing implements this story. Link a node to it with `--link implements=…`, or mark it a draft."
            yield Problem("unimplemented-story", "warning", story.path, 1, message)


def _left_in_default_folders(project: Project) -> Iterator[Problem]:
    """Files left in a default folder: written by a teammate without the `[folders]` setting, or never moved."""
    left = [old for old, new in zip(DEFAULT_FOLDERS, project.folders, strict=True) if old != new]
    for path in project.files.stamps(left):
        is_node = DEFAULT_FOLDERS.in_ontology(path) and DEFAULT_FOLDERS.type_of(path) in TYPES
        if not project.is_record(path) and (is_node or turn_ids(project.read(path) or b"")):
            folder = project.folders.ontology if is_node else project.folders.sessions
            message = f"Forge ignores this file, because [folders] in {TEAM_FILE} is set to {folder}/. Move it there."
            yield Problem("wrong-folder", "error", path, None, message)


def _path_endings(project: Project) -> set[str]:
    """As in Obsidian, a wikilink finds any file by the end of its path, such as an image in an attachments folder."""
    paths = project.files.tracked() + ([] if project.commit else uncommitted(project.repo))
    split = (fold(path).split("/") for path in paths if project.files.exists(path))
    return {without_suffix("/".join(parts[start:])) for parts in split for start in range(len(parts))}


def _broken_link(project: Project, edge: Edge, endings: set[str]) -> Problem | None:
    shown = one_line(edge.written, 100)
    path = linked_path(edge.source, file_of(edge.written))
    if project.files.exists(path) or path == "." or (not edge.href and project.files.exists(edge.written)):
        return None
    is_file = "." in posixpath.basename(path) and not is_markdown(path) and edge.relation == MENTIONS
    if not edge.href and len(several := project.nodes.named(edge.written)) > 1:
        return Problem(
            "broken-link",
            "error",
            edge.source,
            edge.line,
            f"“{shown}” could mean {' or '.join(several[:3])}.",
        )
    if not edge.href and edge.relation == MENTIONS and without_suffix(fold(edge.written)) in endings:
        return None
    # An image or a site route may exist only on the published site.
    is_error = not is_file and (not edge.href or is_markdown(path))
    what = "The link to" if edge.relation == MENTIONS else f"`{edge.relation}`:"
    message = f"{what} “{shown}” leads nowhere."
    return Problem("broken-link", "error" if is_error else "warning", edge.source, edge.line, message)


def _cycles(project: Project) -> Iterator[Problem]:
    for kinds, inverse in ((DEPENDENCY_RELATIONS, None), (("supersedes",), SUPERSEDED_BY)):
        part: nx.DiGraph[str] = nx.DiGraph()
        part.add_edges_from((source, target) for source, target, key in project.graph.edges(keys=True) if key in kinds)
        for members in nx.strongly_connected_components(part):
            first = min(members)
            if len(members) > 1 or part.has_edge(first, first):
                steps = nx.find_cycle(part.subgraph(members), first)
                start, second = steps[0][:2]
                links = [e for e in project.nodes.edges_from(start) if e.target == second and e.relation in kinds]
                links += [e for e in project.nodes.edges_from(second) if e.target == start and e.relation == inverse]
                link = max(links, key=lambda edge: edge.source)
                route = " → ".join([*(step[0] for step in steps[:10]), start])
                yield Problem("cycle", "error", link.source, link.line, f"These links form a cycle: {route}.")


def _duplicate_numbers(nodes: list[Node]) -> Iterator[Problem]:
    """Translations such as `0001-x.md` and `0001-x.ja.md` may share a number."""
    firsts: dict[tuple[str, int], Node] = {}
    for node in nodes:
        if node.number is not None and not node.span:
            first = firsts.setdefault((posixpath.dirname(node.path), node.number), node)
            if stem(first.path).partition(".")[0] != stem(node.path).partition(".")[0]:
                message = f"Number {node.number} is also used by {first.path}. Renumber one with `forge node mv`."
                yield Problem("duplicate-number", "warning", node.path, 1, message)


def _concurrent_rewrites(project: Project) -> Iterator[Problem]:
    """Nodes that this branch and an unmerged one have both rewritten since they diverged."""
    repo = project.repo
    if not (head := repo.head()):
        return
    own_name = repo.branch()
    unsaved = (
        differing(repo, head, project.commit) if project.commit else uncommitted(repo, project.settings.node_folders)
    )
    tips = branches.tips(repo, "--no-merged=HEAD", "--sort=-committerdate", f"--count={_MAX_BRANCHES}")
    for name, tip in {branches.short_name(ref): tip for ref, tip in reversed(tips.items())}.items():
        if name == own_name or not (fork := branches.merge_base(repo, head, tip)):
            continue
        theirs = changed_between(repo, fork, tip)
        for path in sorted(theirs.keys() & {*changed_between(repo, fork, head), *unsaved}):
            if node := project.nodes.get(path):
                provenance = project.provenance(path)
                # A squashed branch always looks unmerged, but its text appears in this branch's revisions.
                names = [
                    f"{tip}:{path}",
                    f"{fork}:{path}",
                    *(f"{r.commit.hash}:{r.path}" for r in provenance.revisions),
                ]
                other, base, *own = (content_hash_of(blob or b"") for blob in repo.objects(names))
                if node.substance != base and other not in (base, node.substance, *own):
                    message = f"The branch {name} rewrites this node too. Agree on the text before both are merged."
                    yield Problem("concurrent-rewrite", "warning", path, 1, message)

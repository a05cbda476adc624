"""Check what a change adds. Only added dependencies and imports are judged, never what a file already held."""

import re
from collections.abc import Iterator

from forge.formats.dependencies import Requirement, dependencies, patterns_for
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.node import DECISION, Node, RejectedOption
from forge.queries.checks.option_matching import option_name, with_first_synonyms
from forge.queries.decisions import decisions_governing, globs_of
from forge.queries.guard.findings import GuardConflict, Guarded, guard_conflict, guarded
from forge.queries.guard.intent import is_negative
from forge.queries.guard.plans import ruled_out
from forge.queries.why.code_links import links_to, package_of
from forge.queries.why.results import STATED
from forge.search import stop_words
from forge.store.branches import fork_point
from forge.store.changes import changed_between, differing, staged_tree, uncommitted
from forge.text.file import split_lines
from forge.text.names import fold

_MAX_OPTION_WORDS = 4
# Parts of a package's name that say only where it is published or which language it is for.
_PACKAGING = (
    r"^(?:py(?:thon)?|node|go|lib)[-_]?(?=\w{3})|(?<=\w{3})[-_.]?(?:js|py|python|rs|go|rb|net|client|sdk|core)$"
)
_NAMESPACES = {
    "com",
    "org",
    "net",
    "io",
    "dev",
    "github",
    "github.com",
    "gitlab.com",
    "java",
    "javax",
    "system",
    "apache",
}


def guard_changes(project: Project, base: str | None, staged: bool) -> Guarded:
    """With `staged`, the change ends at what is staged; otherwise at the worktree. It starts at `base`, or at HEAD."""
    repo = project.repo
    start = fork_point(repo, base) if base else repo.head()
    end = staged_tree(repo) if staged else repo.head()
    changed: dict[str, str | None] = {} if staged else dict.fromkeys(uncommitted(repo))
    if end:
        changed |= changed_between(repo, start, end) if start else dict.fromkeys(differing(repo, None, end))
    changed = {path: former for path, former in sorted(changed.items()) if not project.is_record(path)}
    return guard_files(project, _added(project, changed, start, end if staged else None), list(changed))


def guard_files(project: Project, added: list[tuple[str, Requirement]], paths: list[str]) -> Guarded:
    """`added` holds the new dependencies with their files, and `paths` every file that is touched."""
    if not project.nodes.newest(DECISION, 1):
        return Guarded([], [])
    conflicts: list[GuardConflict] = []
    related: list[Node] = []
    for path, requirement in added:
        for node, rejected in _rejecting(project, requirement.name):
            if _applies(project, node, path):
                conflicts.append(guard_conflict(node, rejected, requirement.text, path, requirement.line))
            else:
                related.append(node)
    code = [path for path in paths if not project.is_node(path)]
    links = links_to(project, code)
    related += [link.decision for link in sorted(links, key=lambda link: link.link != STATED)]
    return guarded(project, conflicts, ((node, "") for node in related if project.nodes.is_in_force(node)))


def _added(
    project: Project, changed: dict[str, str | None], start: str | None, tree: str | None
) -> list[tuple[str, Requirement]]:
    paths = [path for path in changed if patterns_for(path)]
    repo = project.repo
    before = repo.objects([f"{start}:{changed[path] or path}" for path in paths]) if start else [None] * len(paths)
    after = repo.objects([f"{tree}:{path}" for path in paths]) if tree else [_on_disk(project, path) for path in paths]
    added, moved = [], set()
    for path, old, new in zip(paths, before, after, strict=True):
        held = {found.name for found in _dependencies(path, old)}
        moved |= held if new is None else set()  # a file moved by hand looks deleted and added
        added += [(path, found) for found in _dependencies(path, new) if found.name not in held]
    return [(path, found) for path, found in added if found.name not in moved]


def _on_disk(project: Project, path: str) -> bytes | None:
    try:
        return project.read(path)
    except ForgeError:  # too large, or a symbolic link
        return None


def _dependencies(path: str, data: bytes | None) -> Iterator[Requirement]:
    return dependencies(path, split_lines((data or b"").decode("utf-8-sig", "replace")))


def _rejecting(project: Project, dependency: str) -> Iterator[tuple[Node, RejectedOption]]:
    """The decisions in force that ruled out this dependency, and did not also choose it."""
    names = _dependency_names(with_first_synonyms(dependency, project.settings.glossary))
    spellings = [term for group in project.settings.glossary if _key(group[0]) in names for term in group]
    starts = dict.fromkeys(fold(name)[:3] for name in (*sorted(names), *spellings))
    for node in dict.fromkeys(node for start in starts for node in project.nodes.decisions_containing(start)):
        choice = node.chose or node.title
        chosen = set() if is_negative(choice) else _option_names(project, choice, 100)
        for rejected in ruled_out(node):
            matched = names & _option_names(project, option_name(rejected.option), _MAX_OPTION_WORDS)
            if matched and not names & chosen and not is_negative(rejected.option) and project.nodes.is_in_force(node):
                yield node, rejected
                break


def _applies(project: Project, node: Node, path: str) -> bool:
    """A decision that names no code applies to the package that holds it, which is usually the whole repository."""
    if globs_of(project, node.path):
        # A manifest serves the code beside it.
        is_manifest = not re.search(r"\.(?:py|[cm]?[jt]sx?|go|java|kt|rs|rb|cs|php)$", path) or path.endswith(
            "setup.py"
        )
        return node in decisions_governing(project, path.rpartition("/")[0] if is_manifest else path)
    return project.folders.in_ontology(node.path) or path.startswith(package_of(node.path))


def _dependency_names(dependency: str) -> set[str]:
    """`@scope/pkg/sub`, `pkg.sub` and `com.vendor.pkg.Class` are known by their first parts."""
    parts = [part for part in re.split(r"[/:\\]" if "/" in dependency else r"[.:\\]", fold(dependency)) if part]
    is_qualified = bool(parts) and (parts[0] in _NAMESPACES or "." in parts[0] or parts[0][0] == "@")
    own = [part for part in parts if part not in _NAMESPACES][: 2 if is_qualified else 1]
    return {key for name in (dependency, *own, "".join(own)) if len(key := _key(name)) > 1}


def _option_names(project: Project, option: str, most_words: int) -> set[str]:
    """The whole option, each of several alternatives, and in a short option each word that is written as a name."""
    text = with_first_synonyms(re.sub(r"\([^()]*\)", "", option), project.settings.glossary)
    words = [word for word in re.findall(r"[@\w][\w./@+-]*", text, re.ASCII) if word.lower() not in stop_words.ENGLISH]
    names = [*re.split(r",|\s/\s|\bor\b|、|或", text), "".join(words), *re.findall("`([^`]+)`", text)]
    if len(words) <= most_words:
        is_in_chinese = not text.isascii()
        names += [
            word
            for word in words
            if is_in_chinese or most_words > _MAX_OPTION_WORDS or not word.islower() or not word.isalpha()
        ]
        names += (
            words[:1] if re.search(r"(?i)\b(?:library|package|gem|crate|module|framework|dataframes?)$", text) else []
        )
    return set(map(_key, names))


def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "", re.sub(_PACKAGING, "", fold(name).strip(" `.")))

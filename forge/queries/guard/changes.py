"""Check what a change adds. Only added dependencies and imports are judged, never what a file already held."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from forge.formats.dependencies import Requirement, dependencies, is_manifest, patterns_for
from forge.index.discovery import package_of
from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.node import Node, RejectedOption
from forge.queries.checks.option_matching import option_name, with_first_synonyms
from forge.queries.decisions import decisions_governing, globs_of
from forge.queries.guard.findings import GuardConflict, Guarded, guard_conflict, guarded
from forge.queries.guard.intent import is_negative, names_ruled_out
from forge.queries.why.results import STATED
from forge.search import stop_words
from forge.store.branches import fork_point
from forge.store.changes import changed_between, differing, staged_tree, uncommitted
from forge.text.file import TextFile, split_lines
from forge.text.names import fold

_MAX_OPTION_WORDS = 4
# Parts of a package's name that say only where it is published or which language it is for.
_PACKAGING = (
    r"^(?:py(?:thon)?|node|go|lib)[-_]?(?=\w{3})|(?<=\w{3})[-_.]?(?:js|py|python|rs|go|rb|net|client|sdk|core|db)$"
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


class ChangedFile(NamedTuple):
    path: str
    old: list[str]
    new: list[str] | None  # None if it is deleted


def guard_changes(project: Project, base: str | None, staged: bool) -> Guarded:
    """With `staged`, the change ends at what is staged; otherwise at the worktree. It starts at `base`, or at HEAD."""
    paths, files = changed_files(project, base, staged, patterns_for)
    if not project.nodes.has_decisions():
        return Guarded([], [])
    from forge.queries.why.code_links import links_to

    conflicts, related = conflicts_of(project, additions(files))
    links = links_to(project, [path for path in paths if not project.is_node(path)])
    related += [link.decision for link in sorted(links, key=lambda link: link.link != STATED)]
    return guarded(project, conflicts, ((node, "") for node in related if project.nodes.is_in_force(node)))


def additions(files: list[ChangedFile]) -> list[tuple[str, Requirement]]:
    """The dependencies that these files did not have before, each with its file."""
    # A file that was moved by hand looks deleted and added.
    deleted = [set(file.old) for file in files if file.new is None]
    added = []
    for path, old, new in files:
        lines = set(new or ())
        former = [] if old else next((list(gone) for gone in deleted if len(gone & lines) > len(gone | lines) / 2), [])
        held = {found.name for found in dependencies(path, old or former)}
        added += [(path, found) for found in dependencies(path, new or []) if found.name not in held]
    return added


def added_lines(project: Project, base: str | None, staged: bool) -> str:
    """Each changed file's name, and the lines that it did not have before."""
    blocks = []
    for path, old, new in changed_files(project, base, staged, lambda path: not path.endswith((".lock", "-lock.json")))[
        1
    ]:
        known = set(map(str.strip, old))
        if lines := [line[:300] for line in new or () if line.strip() and line.strip() not in known]:
            blocks.append("\n".join([f"In {path}:", *lines]))
    return "\n\n".join(blocks)


def changed_files(
    project: Project, base: str | None, staged: bool, is_wanted: Callable[[str], object]
) -> tuple[list[str], list[ChangedFile]]:
    """Every changed path outside the record, and the text of the wanted ones."""
    repo = project.repo
    start = fork_point(repo, base) if base else repo.head()
    end = staged_tree(repo) if staged else repo.head()
    changed: dict[str, str | None] = {} if staged else dict.fromkeys(uncommitted(repo))
    if end:
        changed |= changed_between(repo, start, end) if start else dict.fromkeys(differing(repo, None, end))
    changed = {path: former for path, former in sorted(changed.items()) if not project.is_record(path)}
    paths = list(filter(is_wanted, changed))
    before = repo.objects([f"{start}:{changed[path] or path}" for path in paths]) if start else [None] * len(paths)
    after = repo.objects([f"{end}:{path}" for path in paths]) if staged else [_on_disk(project, path) for path in paths]
    texts = zip(paths, before, after, strict=True)
    return list(changed), [
        ChangedFile(path, source_lines(old), None if new is None else source_lines(new)) for path, old, new in texts
    ]


def conflicts_of(project: Project, added: list[tuple[str, Requirement]]) -> tuple[list[GuardConflict], list[Node]]:
    """The conflicts, and the decisions that rejected one of these dependencies only for other code."""
    conflicts: list[GuardConflict] = []
    related: list[Node] = []
    for path, requirement in added:
        for node, rejected in _rejecting(project, requirement.name):
            if _applies(project, node, path):
                conflicts.append(guard_conflict(node, rejected, requirement.text, path, requirement.line))
            else:
                related.append(node)
    return conflicts, related


def is_chosen(project: Project, dependency: str) -> bool:
    """Whether a decision or a proposal chose this dependency."""
    names = _dependency_names(dependency)
    nodes = (
        node for name in names for node in project.nodes.decisions_containing(name[:3]) if node.status != "rejected"
    )
    return any(names & _option_names(project, node.chose or node.title, 100) for node in nodes)


def _on_disk(project: Project, path: str) -> bytes | None:
    try:
        return project.read(path)
    except ForgeError:  # too large, or a symbolic link
        return None


def source_lines(data: bytes | None) -> list[str]:
    """Code in a legacy encoding still has its imports in ASCII. A binary file has no lines."""
    try:
        return list(TextFile.decode(data or b"").lines)
    except ForgeError:
        return [] if not data or b"\0" in data else split_lines(data.decode(errors="replace"))


def _rejecting(project: Project, dependency: str) -> Iterator[tuple[Node, RejectedOption]]:
    """The decisions in force that ruled out this dependency, and did not also choose it."""
    names = _dependency_names(with_first_synonyms(dependency, project.settings.glossary))
    synonyms = [term for group in project.settings.glossary if _key(group[0]) in names for term in group]
    starts = dict.fromkeys(fold(name)[:3] for name in (*sorted(names), *synonyms))
    for node in dict.fromkeys(node for start in starts for node in project.nodes.decisions_containing(start)):
        choice = node.chose or node.title
        chosen = set() if is_negative(choice) else _option_names(project, choice, 100)
        for rejected, spellings in names_ruled_out(project, node):
            matched = any(names & _option_names(project, option_name(name), _MAX_OPTION_WORDS) for name in spellings)
            if matched and not names & chosen and not is_negative(rejected.option) and project.nodes.is_in_force(node):
                yield node, rejected
                break


def _applies(project: Project, node: Node, path: str) -> bool:
    """A decision that names no code applies to the package that holds it, which is usually the whole repository."""
    if globs_of(project, node.path):
        place = path.rpartition("/")[0] if is_manifest(path) else path  # a manifest serves the code beside it
        return node in decisions_governing(project, place)
    if not project.folders.in_ontology(node.path):
        return path.startswith(package_of(node.path))
    replaced = [old for old in project.nodes.supersedes(node.path) if not project.folders.in_ontology(old)]
    return not replaced or path.startswith(tuple(map(package_of, replaced)))  # a successor keeps the package


def _dependency_names(dependency: str) -> set[str]:
    """`@scope/pkg/sub`, `pkg.sub` and `com.vendor.pkg.Class` are known by their first parts."""
    parts = [part for part in re.split(r"[/:\\]" if "/" in dependency else r"[.:\\]", fold(dependency)) if part]
    is_qualified = bool(parts) and (parts[0] in _NAMESPACES or "." in parts[0] or parts[0][0] == "@")
    own = [part for part in parts if part not in _NAMESPACES][: 2 if is_qualified else 1]
    # In `confluent-kafka` and `django_redis`, the last word is the product.
    products = [found[1] for name in own if (found := re.fullmatch(r"[a-z]+[-_]([a-z]{5,})", name))]
    return {key for name in (dependency, *own, "".join(own), *products) if len(key := _key(name)) > 1}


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

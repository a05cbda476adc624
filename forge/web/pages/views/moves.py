"""The old addresses of moved nodes."""

from forge.index.project import Project
from forge.index.provenance.file_writes import later_names
from forge.model.folders import DEFAULT_FOLDERS
from forge.text.names import file_of
from forge.web.pages.addresses import short_name


def moved_to(project: Project, name: str) -> str | None:
    """The node that once had this name, or that has it now."""
    file = file_of(name)
    spellings = (f"{folder}{file}{suffix}" for suffix in ("", ".md") for folder in (f"{DEFAULT_FOLDERS.ontology}/", ""))
    later = (now + name.removeprefix(file) for path in spellings for now in later_names(project, path))
    return next(filter(project.nodes.get, later), None)


def former_paths(project: Project) -> dict[str, str]:
    """Each path that a node has left and no other node has taken, with the node's path now."""
    names = {
        old + path.removeprefix(file_of(path))
        for path in project.nodes.paths()
        for old in project.provenance(file_of(path)).names[1:]
    }
    return {old: now for old in sorted(names) if (now := moved_to(project, old)) and short_name(now) != short_name(old)}

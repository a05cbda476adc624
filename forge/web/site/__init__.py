"""The read-only pages as static files. Every link is relative, so the site works under any path, or from disk."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.queries.arguments import one_of
from forge.text.translation import LANGUAGES
from forge.web.site.drafting import write_draft
from forge.web.site.publishing import publish


@dataclass(frozen=True)
class Site:
    path: str
    pages: int
    removed: int


def write_site(project: Project, target: Path, language: str = "en", all_sources: bool = False) -> Site:
    """`language` goes at the top level, the other language in a subfolder. Replaces only files from an earlier run."""
    language = one_of("language", language, list(LANGUAGES))
    project.shows_sources = all_sources
    target = target.resolve()
    if target.exists() and not target.is_dir():
        raise ForgeError("not-a-folder", f"{target} is a file.", "Name a folder for the site.")
    try:
        # Build in a temporary folder first, so that an error leaves the target unchanged.
        with tempfile.TemporaryDirectory(prefix="forge-site-") as draft:
            hashes = write_draft(project, Path(draft), language)
            removed = publish(Path(draft), hashes, target)
    except OSError as error:
        message = f"{error.filename or target} cannot be written: {error.strerror}."
        raise ForgeError("cannot-write", message, "Check its permissions and the free space.") from None
    return Site(target.as_posix(), sum(path.endswith(".html") for path in hashes), removed)

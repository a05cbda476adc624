"""Render every file of the static site into a folder, where each is named by its hash."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from importlib import resources
from itertools import chain
from pathlib import Path

from forge.index.project import Project
from forge.index.project_workers import in_project_workers
from forge.model.errors import ForgeError
from forge.model.node import DECISION_STATUSES, STATUSES, TYPES
from forge.text.fingerprints import digest
from forge.text.translation import LANGUAGES
from forge.web.pages.addresses import Address
from forge.web.pages.prose.diagrams import has_diagram
from forge.web.pages.reader import Page, Reader
from forge.web.pages.refusals import refusal_of
from forge.web.pages.rendering import Visit, render
from forge.web.pages.views.registry import every_address, page_at, redirect_pages
from forge.web.site.links import RelativeLinks, SiteImages, clashing, file_name
from forge.web.site.scripts import answer_scripts, search_index, tree_scripts

_SEARCH = Address("search")
_ADDRESSES_PER_TASK = 100
_reader = lru_cache(maxsize=1)(Reader)  # a worker keeps its Reader from task to task


@dataclass(frozen=True)
class _Draft:
    folder: Path
    first_language: str
    clashes: frozenset[str]


@dataclass
class _Drafted:
    hashes: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    has_diagram: bool = False


def write_draft(project: Project, folder: Path, first_language: str) -> dict[str, str]:
    """Return the hash of each file, by its path in the site."""
    reader = _reader(project)
    project.history.all_turns_added()
    addresses, moved = list(every_address(reader)), list(redirect_pages(reader))
    draft = _Draft(folder, first_language, clashing([*addresses, *(page.address for page in moved)]))
    tasks = [addresses[start : start + _ADDRESSES_PER_TASK] for start in range(0, len(addresses), _ADDRESSES_PER_TASK)]
    parts = list(in_project_workers(project, "Writing pages", partial(_write, draft), [[_SEARCH], *tasks], least=4))
    for message in (message for part in parts for message in part.notices):
        project.listener.notice(message)
    last = _Writer(reader, draft)
    last.pages(moved)
    last.assets("static")
    if any(part.has_diagram for part in parts):
        last.assets("static/mermaid")
    return {path: found for part in (*parts, last.done) for path, found in part.hashes.items()}


def _write(draft: _Draft, project: Project, addresses: Sequence[Address]) -> _Drafted:
    writer = _Writer(_reader(project), draft)
    with project.repo.reading_many_objects():
        for address in addresses:
            if address == _SEARCH:
                writer.search()
            else:
                writer.view(address)
    return writer.done


class _Writer:
    def __init__(self, reader: Reader, draft: _Draft) -> None:
        self.done = _Drafted()
        self._reader = reader
        self._draft = draft
        self._images = SiteImages(reader.project)
        self._links = {
            code: RelativeLinks(draft.clashes, self._images, "" if code == draft.first_language else code, "")
            for code in LANGUAGES
        }

    def view(self, address: Address) -> None:
        try:
            first = page_at(self._reader, address)
        except ForgeError as error:  # one unreadable file must not stop the build or leave broken links
            self.done.notices.append(error.message)
            first = Page("error", address, {"refusal": refusal_of(error)})
        later = (page_at(self._reader, address._replace(page=number)) for number in range(2, first.pages + 1))
        self.pages(chain([first], later))

    def search(self) -> None:
        """The search page, and the scripts that hold what many pages share."""
        labels = [*TYPES, *STATUSES, *DECISION_STATUSES, "node", "turn", "doc", "commit"]
        self.pages([Page("site_ask", _SEARCH, {"labels": labels})])
        reader, visits = self._reader, [Visit(links, code, {}) for code, links in self._links.items()]
        index = search_index(reader, self._links[self._draft.first_language].to)
        self._save(chain([index], answer_scripts(reader, visits), tree_scripts(reader, visits)))

    def pages(self, pages: Iterable[Page]) -> None:
        for page in pages:
            self._save(self._translations(page))

    def assets(self, folder: str) -> None:
        found = (resources.files("forge.web.pages") / folder).iterdir()
        self._save((f"{folder}/{asset.name}", asset.read_bytes()) for asset in found if asset.is_file())

    def _translations(self, page: Page) -> Iterator[tuple[str, bytes]]:
        name = file_name(page.address, self._draft.clashes)
        paths = {code: posixpath.join(links.folder, name) for code, links in self._links.items()}
        for code, path in paths.items():
            links = replace(self._links[code], up="../" * name.count("/"))
            visit = Visit(links, code, {other: links.from_top(place) for other, place in paths.items()})
            html = render(page, visit, self._reader)
            self.done.has_diagram |= has_diagram(html)
            yield path, html.encode(errors="replace")

    def _save(self, files: Iterable[tuple[str, bytes]]) -> None:
        for path, data in chain(files, self._images.new_files()):
            self.done.hashes[path] = digest(data)
            (self._draft.folder / self.done.hashes[path]).write_bytes(data)

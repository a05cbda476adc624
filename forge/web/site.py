"""The read-only pages as static files. Every link is relative, so the site works under any path, or from disk."""

import base64
import posixpath
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from forge.index.project import Project
from forge.model.errors import ForgeError
from forge.model.node import DECISION_STATUSES, STATUSES, TYPES
from forge.queries.arguments import one_of
from forge.store.disk import read_if_present, write_atomically
from forge.text.fingerprints import digest
from forge.text.names import fold, is_portable, slug
from forge.text.translation import LANGUAGES
from forge.web.pages.addresses import Address, quoted, short_name
from forge.web.pages.prose.diagrams import has_diagram
from forge.web.pages.prose.images import SVG, image_path, read_image
from forge.web.pages.reader import Page, Reader
from forge.web.pages.refusals import refusal_of
from forge.web.pages.rendering import Visit, render
from forge.web.pages.search_index import answer_scripts, search_index
from forge.web.pages.views.registry import every_address, page_at, redirect_pages

MANIFEST = ".forge-site"  # a line for each file that Forge made: its hash and its path
_SEARCH = Address("search")
_LONGEST_PATH = 200


@dataclass(frozen=True)
class Site:
    path: str
    pages: int
    removed: int


class _FileNames:
    """Maps each address to a file name. It matches the server's path if that is valid on every file system."""

    def __init__(self) -> None:
        self._owners: dict[str, str] = {}

    def of(self, address: Address) -> str:
        view, name, page = address
        path = "/".join(filter(None, (view, short_name(name)))) or "index"
        is_plain = (
            is_portable(path)
            and len(path.encode(errors="replace")) <= _LONGEST_PATH
            and not re.search(r"~|/\.|//", path)
        )
        if not is_plain or self._owners.setdefault(fold(path), name) != name:
            path = f"{view}/{slug(name)}~{digest(name.encode(errors='surrogateescape'))}"
        return f"{path}.html" if page <= 1 else f"{path}~{page}.html"


class _Images:
    """The images that pages show. An SVG is embedded: as a file, it could run scripts on the site's origin."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._places: dict[str, str] = {}
        self._unwritten: dict[str, bytes] = {}

    def place(self, path: str) -> str:
        """A `data:` URI, or a path from the top of the site."""
        if path not in self._places and (image := read_image(self._project, path)):
            if image.media_type == SVG:
                self._places[path] = f"data:{SVG};base64,{base64.b64encode(image.data).decode()}"
            else:
                self._places[path] = f"images/{digest(image.data)}{posixpath.splitext(path)[1].lower()}"
                self._unwritten[self._places[path]] = image.data
        return self._places.get(path, "")

    def new_files(self) -> Iterator[tuple[str, bytes]]:
        while self._unwritten:
            yield self._unwritten.popitem()


@dataclass(frozen=True)
class _RelativeLinks:
    names: _FileNames
    images: _Images
    folder: str  # the folder for the page's language; empty for the default language
    up: str  # the relative path from the page to that folder

    def to(self, address: Address) -> str:
        if address.view == "images":
            place = self.images.place(image_path(address))
            return place if place.startswith("data:") else self.from_top(place)
        return self.up + quoted(self.names.of(address))

    def from_top(self, path: str) -> str:
        return f"{self.up}{'../' if self.folder else ''}{quoted(path)}"

    def asset(self, name: str) -> str:
        return self.from_top(f"static/{name}")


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
            hashes = {}
            for path, data in _files(Reader(project), language):
                hashes[path] = digest(data)
                Path(draft, digest(data)).write_bytes(data)
            removed = _publish(Path(draft), hashes, target)
    except OSError as error:
        message = f"{error.filename or target} cannot be written: {error.strerror}."
        raise ForgeError("cannot-write", message, "Check its permissions and the free space.") from None
    return Site(target.as_posix(), sum(path.endswith(".html") for path in hashes), removed)


def _files(reader: Reader, first_language: str) -> Iterator[tuple[str, bytes]]:
    names, images, needs_mermaid = _FileNames(), _Images(reader.project), False
    folders = {code: "" if code == first_language else code for code in LANGUAGES}
    for page in _pages(reader):
        name = names.of(page.address)
        paths = {code: posixpath.join(folder, name) for code, folder in folders.items()}
        for code, folder in folders.items():
            links = _RelativeLinks(names, images, folder, "../" * name.count("/"))
            visit = Visit(links, code, {other: links.from_top(path) for other, path in paths.items()})
            html = render(page, visit, reader)
            needs_mermaid |= has_diagram(html)
            yield paths[code], html.encode(errors="replace")
        yield from images.new_files()
    yield from _assets("static")
    if needs_mermaid:
        yield from _assets("static/mermaid")
    links = _RelativeLinks(names, images, "", "")
    yield "static/search-index.js", search_index(reader, links.to).encode(errors="replace")
    visits = [Visit(_RelativeLinks(names, images, folder, ""), code, {}) for code, folder in folders.items()]
    yield from answer_scripts(reader, visits)
    yield from images.new_files()


def _assets(folder: str) -> Iterator[tuple[str, bytes]]:
    for asset in (resources.files("forge.web.pages") / folder).iterdir():
        if asset.is_file():
            yield f"{folder}/{asset.name}", asset.read_bytes()


def _pages(reader: Reader) -> Iterator[Page]:
    yield Page(
        "site_ask", _SEARCH, {"labels": [*TYPES, *STATUSES, *DECISION_STATUSES, "node", "turn", "doc", "commit"]}
    )
    for address in reader.project.listener.track("Writing pages", list(every_address(reader))):
        try:
            first = page_at(reader, address)
        except ForgeError as error:  # one unreadable file must not stop the build or leave broken links
            reader.project.listener.notice(error.message)
            yield Page("error", address, {"refusal": refusal_of(error)})
            continue
        yield first
        yield from (page_at(reader, address._replace(page=number)) for number in range(2, first.pages + 1))
    yield from redirect_pages(reader)


def _publish(draft: Path, hashes: dict[str, str], target: Path) -> int:
    """Return the number of outdated files removed. A generated file that was edited no longer counts as Forge's."""
    listed = (read_if_present(target / MANIFEST) or b"").decode(errors="surrogateescape")
    made = {(path, found) for found, path in re.findall(r"^([0-9a-f]{16}) ([^\r\n]+)", listed, re.MULTILINE)}
    present = {path: _hash_at(target, path) for path in {*hashes, *(path for path, _ in made)}}
    own = {path for path, found in present.items() if (path, found) in made}
    foreign = [path for path in hashes if present[path] not in (None, hashes[path]) and path not in own]
    if foreign or (listed and not made):
        message = f"{target / min(foreign, default=MANIFEST)} is in the way: it was edited or is not from `forge site`."
        raise ForgeError("not-ours", message, "Move it away, or name another folder. Nothing was written.")
    # A file that was there already is not Forge's, even if its content is the same.
    current = {(path, wanted) for path, wanted in hashes.items() if path in own or present[path] is None}
    _write_manifest(target, made | current)  # first, so that an interrupted run can be repeated
    for path, wanted in hashes.items():
        if present[path] != wanted:
            write_atomically(target / path, (draft / wanted).read_bytes())
    for path in own - hashes.keys():
        (target / path).unlink()
    _write_manifest(target, current)
    return len(own - hashes.keys())


def _hash_at(target: Path, path: str) -> str | None:
    """The file's hash. None if the path is free; empty if it is blocked or is not a regular file inside `target`."""
    place = target / path
    if "\0" in path or place.resolve() != place or not place.is_relative_to(target):
        return ""
    if place.is_file():
        return digest(place.read_bytes())
    return "" if place.exists() or any(parent.is_file() for parent in place.parents) else None


def _write_manifest(target: Path, files: set[tuple[str, str]]) -> None:
    lines = "".join(f"{found} {path}\n" for path, found in sorted(files))
    write_atomically(target / MANIFEST, lines.encode(errors="surrogateescape"))

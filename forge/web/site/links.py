"""The file name of each page and image in the static site, and the relative links to them."""

import base64
import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from forge.index.project import Project
from forge.text.fingerprints import digest
from forge.text.names import fold, is_portable, slug
from forge.web.pages.addresses import Address, quoted, short_name
from forge.web.pages.prose.images import SVG, image_path, read_image

_LONGEST_PATH = 200


def clashing(addresses: Iterable[Address]) -> frozenset[str]:
    """The names whose files some file systems would not tell from those of an earlier name."""
    owners: dict[str, str] = {}
    return frozenset(a.name for a in addresses if owners.setdefault(fold(_path(a)), a.name) != a.name)


@lru_cache(maxsize=20_000)
def file_name(address: Address, clashes: frozenset[str]) -> str:
    """It matches the server's path if that is valid on every file system."""
    view, name, page = address
    path = _path(address)
    is_plain = (
        is_portable(path) and len(path.encode(errors="replace")) <= _LONGEST_PATH and not re.search(r"~|/\.|//", path)
    )
    if not is_plain or name in clashes:
        path = f"{view}/{slug(name)}~{digest(name.encode(errors='surrogateescape'))}"
    return f"{path}.html" if page <= 1 else f"{path}~{page}.html"


def _path(address: Address) -> str:
    return "/".join(filter(None, (address.view, short_name(address.name)))) or "index"


class SiteImages:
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
class RelativeLinks:
    clashes: frozenset[str]
    images: SiteImages
    folder: str  # the folder for the page's language; empty for the default language
    up: str  # the relative path from the page to that folder

    def to(self, address: Address) -> str:
        if address.view == "images":
            place = self.images.place(image_path(address))
            return place if place.startswith("data:") else self.from_top(place)
        return self.up + quoted(file_name(address, self.clashes))

    def from_top(self, path: str) -> str:
        return f"{self.up}{'../' if self.folder else ''}{quoted(path)}"

    def asset(self, name: str) -> str:
        return self.from_top(f"static/{name}")

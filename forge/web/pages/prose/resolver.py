"""Turn the addresses in a record into URLs. None means that the address leads to nothing that a page may show."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import unquote

from forge.index.catalog.link_names import linked_path
from forge.text.names import file_of
from forge.web.pages.addresses import Address, is_safe_url, quoted
from forge.web.pages.prose.anchors import anchor
from forge.web.pages.prose.images import image_address, read_image, target_of
from forge.web.pages.reader import Reader

_SCHEME = re.compile(r"[a-zA-Z][\w+.-]*:|//")


@dataclass(frozen=True)
class Resolver:
    reader: Reader
    url: Callable[[Address], str]
    record: str

    def link(self, href: str, is_wikilink: bool = False) -> str | None:
        if _SCHEME.match(href):
            return href if is_safe_url(href) else None
        target, fragment = target_of(href), unquote(href.partition("#")[2])
        place = f"#{quoted(anchor(fragment))}" if fragment else ""
        in_log = f"{self._path(href) if target else file_of(self.record)}#{fragment}"
        if fragment and self.reader.project.nodes.get(in_log):
            return self.url(Address("nodes", in_log))
        if not target:
            return place or "#"
        address = None if is_wikilink else self.reader.address_of_file(self._path(href))
        if address is None and (paths := self.reader.project.nodes.named(target, self.record, not is_wikilink)):
            address = Address("nodes", paths[0])
        if address is None:
            image = self.image(href)
            return image if image and can_open(image) else None
        if address.view == "sessions" and (turn := self.reader.address_of_turn(fragment)):
            return f"{self.url(turn)}#{fragment}"
        return self.url(address) + place

    def image(self, source: str) -> str | None:
        path = self._path(source)
        if _SCHEME.match(source) or read_image(self.reader.project, path) is None:
            return None
        return self.url(image_address(self.record, path))

    def _path(self, href: str) -> str:
        return linked_path(file_of(self.record), target_of(href))


def can_open(image_url: str) -> bool:
    """An image that is embedded in the page has no address to link to."""
    return not image_url.startswith("data:")

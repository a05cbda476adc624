"""Which images may be shown: those that Git tracks and a record refers to."""

import posixpath
import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple
from urllib.parse import unquote

from forge.index.catalog.link_names import linked_path
from forge.index.project import Project
from forge.model import limits
from forge.model.errors import ForgeError
from forge.model.folders import DEFAULT_FOLDERS
from forge.text.file import join_lines
from forge.text.names import file_of
from forge.web.pages.addresses import Address
from forge.web.pages.prose.markdown import to_html
from forge.web.pages.reader import Reader

IMAGE_BYTES = 10 * limits.MIB
SVG = "image/svg+xml"
_TYPES = {
    ".avif": "image/avif",
    ".bmp": "image/bmp",
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": SVG,
    ".webp": "image/webp",
}
_LFS_POINTER = b"version https://git-lfs."
_SEPARATOR = "/-/"


class Image(NamedTuple):
    data: bytes
    media_type: str


def image_address(record: str, path: str) -> Address:
    """The address names the record too, so that serving the image needs no search for one that refers to it."""
    return Address("images", f"{record}{_SEPARATOR}{path}")


def image_path(address: Address) -> str:
    return address.name.partition(_SEPARATOR)[2]


def target_of(href: str) -> str:
    """A relative address without its query, fragment or percent-encoding."""
    return unquote(re.split("[?#]", href.strip())[0])


def first_source(srcset: str) -> str:
    return re.split(r"[\s,]", srcset.strip())[0]


def read_image(project: Project, path: str) -> Image | None:
    """None unless `path` is a tracked image whose content is here and within the size limit."""
    media_type = _TYPES.get(posixpath.splitext(path)[1].lower())
    if media_type is None or path not in project.files.tracked():
        return None
    try:
        data = project.files.read(path, IMAGE_BYTES)
    except ForgeError:
        return None
    return Image(data, media_type) if data and not data.startswith(_LFS_POINTER) else None


def referred_image(reader: Reader, address: Address) -> Image | None:
    """The image at `address`, if the record named there refers to it, or did in an earlier version."""
    name, _, path = address.name.partition(_SEPARATOR)
    if image := read_image(reader.project, path):
        for record in (f"{DEFAULT_FOLDERS.ontology}/{name}", name):
            if any(path in _paths_in(record, text) for text in _versions(reader, record)):
                return image
    return None


def _versions(reader: Reader, record: str) -> Iterator[str]:
    """The texts of a record that pages show: the current one, and those in a Session's replay."""
    project = reader.project
    if project.nodes.get(record) or reader.is_document(record):
        yield project.readable_text(record).text
    if project.is_node(record) and project.sessions.writes_to(record):
        provenance = project.provenance(record)
        yield from (join_lines(result.lines) for result in provenance.replay.results.values())
        blobs = project.repo.objects([f"{revision.commit.hash}:{revision.path}" for revision in provenance.revisions])
        yield from (blob.decode(errors="replace") for blob in blobs if blob)


def _paths_in(record: str, text: str) -> set[str]:
    """In sanitized HTML, every attribute is in double quotes and a `<` always starts a tag."""
    found = re.findall(r'<(?:a|img|source)(?: \w+="[^"]*")*? (href|src|srcset)="([^"]*)"', to_html(text))
    addresses = (first_source(value) if name == "srcset" else value for name, value in found)
    return {linked_path(file_of(record), target_of(unescape(address))) for address in addresses}

"""Reading a record from a string, as the catalog does."""

from forge.formats.adr import skip_reason
from forge.formats.markdown.document import Document
from forge.formats.nodes import read_node
from forge.model.folders import DEFAULT_FOLDERS
from forge.text.file import TextFile


def document(text):
    return Document(TextFile(text))


def read(text, path="docs/adr/0007-queue.md"):
    return read_node(path, document(text), DEFAULT_FOLDERS)


def linked(node, relation):
    return [link.target for link in node.links if link.relation == relation]


def rejected(node):
    return [(item.option, item.reason) for item in node.over]


def sample_folders(sample_data):
    """Each real folder's records by path."""
    for folder in sorted(path for path in (sample_data / "adr").iterdir() if path.is_dir()):
        files = {f"docs/adr/{file.name}": Document(TextFile.decode(file.read_bytes())) for file in folder.glob("*.md")}
        yield {path: found for path, found in files.items() if skip_reason(path, found) is None}

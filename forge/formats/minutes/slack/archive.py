"""Find one channel's files in a Slack export's folder or ZIP."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath
from typing import IO

from forge.formats.minutes.slack.export import USER_FILES, channel_text
from forge.model import limits
from forge.model.errors import ForgeError, Unreadable
from forge.text.display import one_line
from forge.text.file import TextFile

_DAY = re.compile(r"\d{4}-\d\d-\d\d\.json")


def is_export(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"


def read_export(path: Path, channel: str | None) -> str:
    """`path` is the ZIP, its unpacked folder, or the folder of one channel."""
    try:
        if path.is_dir():
            folder = path.resolve()
            files = [*folder.glob("*.json"), *folder.glob("*/*.json"), *(folder.parent / name for name in USER_FILES)]
            return _read((file.as_posix() for file in files if file.is_file()), lambda name: open(name, "rb"), channel)
        with zipfile.ZipFile(path) as archive:
            return _read(archive.namelist(), archive.open, channel)
    except OSError as error:
        raise ForgeError("no-such-file", f"{path} cannot be read: {error.strerror}.", "Check the path.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise Unreadable("is damaged, encrypted or not a ZIP file.", "Unpack it first.").about(str(path)) from None


def _read(names: Iterable[str], open_file: Callable[[str], IO[bytes]], channel: str | None) -> str:
    paths = {name: PurePosixPath(name.replace("\\", "/")) for name in names}
    days = {name: path for name, path in paths.items() if _DAY.fullmatch(path.name)}
    chosen = _choose(sorted({path.parent.name for path in days.values()}), channel)
    wanted = [name for name, path in days.items() if path.parent.name == chosen]
    root = paths[wanted[0]].parent.parent
    wanted += [name for name, path in paths.items() if path.name in USER_FILES and path.parent == root]
    files, room = {}, limits.SESSION_BYTES
    for name in wanted:
        with open_file(name) as file:
            data = file.read(room + 1)
        if (room := room - len(data)) < 0:
            message = f"The channel is over the limit of {limits.SESSION_BYTES // limits.MIB} MiB."
            raise ForgeError("too-large", message, "Export a shorter period.")
        files[paths[name].name] = TextFile.named(name, data).text
    return channel_text(files)


def _choose(channels: list[str], channel: str | None) -> str:
    if not channels:
        hint = "Name a file of minutes, or a Slack export with CHANNEL/YYYY-MM-DD.json files."
        raise ForgeError("no-minutes", "There is no Slack channel there.", hint)
    matching = [name for name in channels if channel is None or name.casefold() == channel.lstrip("#").casefold()]
    if len(matching) == 1:
        return matching[0]
    cause = f"no channel “{channel}”" if channel else f"{len(channels)} channels"
    hint = f"Choose one with `--channel NAME`: {one_line(', '.join(channels), 500)}"
    raise ForgeError("usage", f"The export has {cause}.", hint)

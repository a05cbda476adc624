"""The team's settings in `forge.toml`, and the user's personal settings."""

import os
import posixpath
from collections.abc import Mapping
from ipaddress import ip_address
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

from forge.model import limits
from forge.model.errors import ForgeError, newer_format
from forge.model.folders import DEFAULT_FOLDERS, Folders
from forge.model.node import TYPES
from forge.text.file import TextFile
from forge.text.names import field_name

TEAM_FILE = "forge.toml"
OVERRIDES = ".forge"  # the team's own templates, prompts and workflows

T = TypeVar("T")
_KINDS = {str: "a string", int: "a whole number", float: "a number", bool: "true or false", dict: "a table"}
_TEAM_KEYS = {
    "format": (),
    "folders": (*Folders._fields, "only_type_folders"),
    "adr": ("folders", "adopt"),
    "sessions": ("branch",),
    "commits": ("sign_off",),
    "output": ("prd", "adr"),
    "gates": (),
    "glossary": (),
    "hooks": ("block",),
    "sources": ("adrs", "docs", "commits", "exclude"),
}


class Table:
    """A TOML table with case-insensitive keys. An invalid value raises an error that names its key."""

    def __init__(self, values: Mapping[str, Any], file: str, prefix: str = "") -> None:
        self.file = file
        self.names = list(values)
        self._values = {field_name(key): value for key, value in values.items()}
        self._prefix = prefix

    @classmethod
    def parse(cls, data: bytes | None, file: str) -> "Table":
        if not data:
            return cls({}, file)
        import tomllib

        try:
            return cls(tomllib.loads(TextFile.named(file, data).text), file)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise ForgeError("bad-config", f"{file} is not valid TOML: {error}.", "Fix that line.") from None

    def get(self, key: str, kind: type[T]) -> T | None:
        value = self._values.get(field_name(key))
        if kind is float and type(value) is int:
            value = float(value)
        if value is not None and type(value) is not kind:
            raise self.invalid(key, _KINDS[kind])
        return value

    def texts(self, key: str) -> tuple[str, ...]:
        value = self._values.get(field_name(key), [])
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise self.invalid(key, 'a list of strings, such as ["one", "two"]')
        return tuple(value)

    def table(self, key: str) -> "Table":
        return Table(self.get(key, dict) or {}, self.file, f"{self._prefix}{key}.")

    def invalid(self, key: str, expected: str) -> ForgeError:
        return ForgeError("bad-config", f"`{self._prefix}{key}` in {self.file} must be {expected}.", "Fix that value.")


class Sources(NamedTuple):
    """What Forge reads besides the record. `exclude` holds globs."""

    adrs: bool = True  # ADRs that are not registered
    docs: bool = True
    commits: bool = True
    exclude: tuple[str, ...] = ()


class Settings(NamedTuple):
    folders: Folders = DEFAULT_FOLDERS
    only_type_folders: bool | None = None  # true if the Ontology shares its folder with other files
    adr_folders: tuple[str, ...] = ()
    adopted_folder: str | None = None
    branch_per_session: bool = False
    sign_off: bool = False
    prd_folder: str = "docs/prd"
    adr_copy_folder: str = "docs/adr"
    gates: Mapping[str, tuple[str, ...]] = MappingProxyType({})
    glossary: tuple[tuple[str, ...], ...] = ()  # groups of synonyms
    sources: Sources = Sources()
    hooks_block: bool = True  # if false, a hook only warns of a rejected option
    unknown_keys: tuple[str, ...] = ()

    @property
    def ontology_folders(self) -> tuple[str, ...]:
        ontology = self.folders.ontology
        return tuple(f"{ontology}/{name}" for name in TYPES) if self.only_type_folders else (ontology,)

    @property
    def node_folders(self) -> tuple[str, ...]:
        return (*self.ontology_folders, *self.adr_folders)

    def in_node_folder(self, path: str) -> bool:
        return path.startswith(tuple(f"{folder}/" for folder in self.node_folders))


def team_settings(data: bytes | None) -> Settings:
    root = Table.parse(data, TEAM_FILE)
    if (version := root.get("format", int) or limits.FORMAT) > limits.FORMAT:
        raise newer_format(TEAM_FILE, version)
    adr, output, gates, glossary = (root.table(name) for name in ("adr", "output", "gates", "glossary"))
    own = _own_folders(root.table("folders"))
    adopted = _folder(adr, "adopt", adr.get("adopt", str), own.sessions)
    folders = [*(_folder(adr, "folders", name, own.sessions) for name in adr.texts("folders")), adopted]
    defaults = Settings()
    return Settings(
        folders=own,
        only_type_folders=root.table("folders").get("only_type_folders", bool),
        adr_folders=tuple(dict.fromkeys(folder for folder in folders if folder)),
        adopted_folder=adopted,
        branch_per_session=bool(root.table("sessions").get("branch", bool)),
        sign_off=bool(root.table("commits").get("sign_off", bool)),
        prd_folder=_folder(output, "prd", output.get("prd", str), own.sessions) or defaults.prd_folder,
        adr_copy_folder=_folder(output, "adr", output.get("adr", str), own.sessions) or defaults.adr_copy_folder,
        gates={field_name(name): gates.texts(name) for name in gates.names},
        glossary=tuple((term, *glossary.texts(term)) for term in glossary.names),
        sources=_sources(root.table("sources")),
        hooks_block=root.table("hooks").get("block", bool) is not False,
        unknown_keys=_unknown_keys(root),
    )


def personal_file() -> Path:
    if named := os.environ.get("FORGE_CONFIG"):
        return Path(named).expanduser()
    from platformdirs import user_config_path

    return user_config_path("forge", appauthor=False) / "config.toml"


def personal_settings() -> Table:
    """The user's settings. Endpoints, credentials and agent commands are read only from here."""
    path = personal_file()
    try:
        return Table.parse(path.read_bytes() if path.exists() else None, str(path))
    except OSError as error:
        raise ForgeError("bad-config", f"{path} cannot be read: {error.strerror}.", "Check FORGE_CONFIG.") from None


def _sources(table: Table) -> Sources:
    adrs, docs, commits = (table.get(name, bool) is not False for name in ("adrs", "docs", "commits"))
    return Sources(adrs, docs, commits, table.texts("exclude"))


def _own_folders(table: Table) -> Folders:
    sessions = _folder(table, "sessions", table.get("sessions", str)) or DEFAULT_FOLDERS.sessions
    ontology = _folder(table, "ontology", table.get("ontology", str)) or DEFAULT_FOLDERS.ontology
    if _is_within(sessions, ontology) or _is_within(ontology, sessions):
        raise table.invalid("sessions", f"a folder separate from the Ontology, which is in {ontology}")
    return Folders(ontology, sessions)


def _is_within(path: str, folder: str) -> bool:
    return f"{path}/".lower().startswith(f"{folder}/".lower())


def _folder(table: Table, key: str, written: str | None, sessions: str = "") -> str | None:
    if written is None:
        return None
    folder = posixpath.normpath(written.replace("\\", "/"))
    parts = folder.lower().split("/")
    if (
        parts[0] in ("", ".", "..")
        or ".git" in parts
        or ":" in folder
        or "\0" in folder
        or _is_within(folder, sessions)
    ):
        raise table.invalid(key, "a folder inside the repository, such as docs/adr")
    return folder


def _unknown_keys(root: Table) -> tuple[str, ...]:
    unknown = [name for name in root.names if field_name(name) not in _TEAM_KEYS]
    for name, known in _TEAM_KEYS.items():
        if known:
            unknown += [f"{name}.{key}" for key in root.table(name).names if field_name(key) not in known]
    return tuple(unknown)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"

"""Find a repository's ADRs and docs among its tracked markdown files, with no registration."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable
from functools import cached_property

from forge.config import OVERRIDES, Settings
from forge.index.catalog.database import Database
from forge.model.errors import Unreadable
from forge.model.folders import CARDS_FOLDER
from forge.store.files import Files, WorkingFiles, generated_or_vendored, ignored, is_listed
from forge.store.repo import Repo
from forge.text.globs import governs
from forge.text.names import file_of, is_markdown

ADR_FOLDER = (
    r"(?i)(?:.*/)?(?:adrs?|(?:(?:architectur\w*|design|technical)[-_ ])?decisions?(?:[-_ ](?:records?|log))?"
    r"|架构决策|决策记录)(?=/|$)"
)
_PROPOSAL_FOLDER = r"(?i)(?:.*/)?(?:rfcs|keps|openspec/changes)(?=/|$)"
_ADR_FILE = (
    r"(?i)(?:.*/)?(?:adr[-_ ]?\d[^/]*|adrs?|(?:(?:architectur\w*|design|technical)[-_ ])?decisions?(?:[-_ ]log)?"
    r"|架构决策|决策记录|specs/[^/]+/research)\.(?:md|markdown)"
)
_NOT_OWN = (
    r"(?i)(?:^|/)(?:node_modules|bower_components|vendor|vendored|third[-_]?party|site-packages|\.venv|dist"
    r"|fixtures?|testdata|__snapshots__|issue_template|pull_request_template)/"
    r"|(?:^|/)(?:(?:un)?licen[cs]es?|copying|notices?|code[-_]of[-_]conduct|pull_request_template)(?:[-_.][^/]*)?$"
)
_TRANSLATED = r"(?i)(?:^|/)(?:i18n|l10n|locales?|translations?)/"  # copies, which would stay in force by themselves
_ADR_DIR_FILE = ".adr-dir"  # where adr-tools names its folder


class Discovery:
    """The results are cached until Git's index or the settings change."""

    def __init__(self, db: Database, repo: Repo, files: Files, settings: Settings) -> None:
        self._db, self._repo, self._files, self._settings = db, repo, files, settings

    @cached_property
    def adr_folders(self) -> list[str]:
        return [place[:-1] for place in self._adr_places if place.endswith("/")]

    @cached_property
    def adr_files(self) -> list[str]:
        """Files outside any ADR folder whose names say that they hold decisions."""
        return [place for place in self._adr_places if not place.endswith("/")]

    def is_found_adr(self, path: str) -> bool:
        """Whether `path` is among the ADRs that were found and are not registered."""
        return path in self.adr_files or is_listed(path, tuple(f"{folder}/" for folder in self.adr_folders))

    def adr_stamps(self) -> dict[str, int]:
        """A new file in a found folder counts before it is committed, unless Git ignores it."""
        stamps = self._files.stamps(self.adr_folders, self.adr_files)
        tracked = (
            self._cached("adr files", lambda: [*filter(self.is_found_adr, self._own_markdown())], *self._adr_places)
            if stamps
            else []
        )
        others = stamps.keys() - set(tracked)
        unwanted = {path for path in others if not self._is_own(path)}
        unwanted |= ignored(self._repo, others - unwanted)
        return {path: stamp for path, stamp in stamps.items() if path not in unwanted}

    def docs(self) -> list[str]:
        """The team's own markdown files, apart from Forge's. Some may turn out to be ADRs."""

        def find() -> list[str]:
            paths = self._own_markdown()
            skipped = generated_or_vendored(self._repo, paths)
            return [path for path in paths if path not in skipped]

        return self._cached("docs", find) if self._settings.sources.docs else []

    def cards(self) -> list[str]:
        if not self._files.exists(CARDS_FOLDER):
            return []
        prefix = f"{CARDS_FOLDER}/"
        return self._cached("cards", lambda: [path for path in self._files.tracked() if path.startswith(prefix)])

    @cached_property
    def _adr_places(self) -> list[str]:
        """Each folder ends with a slash."""
        if not self._settings.sources.adrs:
            return []
        try:
            named = posixpath.normpath((self._files.read(_ADR_DIR_FILE) or b"").decode(errors="replace").strip())
        except Unreadable:
            named = "."
        return self._cached("adrs", lambda: self._find_adrs(named), named)

    def _find_adrs(self, named_folder: str) -> list[str]:
        places = set()
        for path in self._own_markdown():
            folder = posixpath.dirname(path)
            if self._settings.in_node_folder(path) or re.search(_TRANSLATED, path):
                continue
            if match := re.match(ADR_FOLDER, folder) or re.match(_PROPOSAL_FOLDER, folder):
                places.add(f"{match[0]}/")
            elif folder == named_folder:
                places.add(f"{folder}/")
            elif re.fullmatch(_ADR_FILE, path):
                places.add(path)
        return sorted(places)

    def _own_markdown(self) -> list[str]:
        settings = self._settings
        forge_folders = (OVERRIDES, settings.folders.sessions, settings.prd_folder, *settings.ontology_folders)
        prefixes = tuple(f"{folder}/" for folder in forge_folders)
        markdown = (path for path in self._files.tracked() if is_markdown(path) and not path.startswith(prefixes))
        return list(filter(self._is_own, markdown))

    def _is_own(self, path: str) -> bool:
        return not re.search(_NOT_OWN, path) and not is_excluded(path, self._settings.sources.exclude)

    def _cached(self, name: str, find: Callable[[], list[str]], *inputs: str) -> list[str]:
        if not isinstance(self._files, WorkingFiles):
            return find()
        settings = self._settings
        key = repr(
            (
                self._files.index_stamp,
                settings.folders,
                settings.node_folders,
                settings.prd_folder,
                settings.sources,
                inputs,
            )
        )
        stored_key, _, stored = (self._db.meta(f"found {name}") or "").rpartition("\n")
        if stored_key == key:
            return list(json.loads(stored))
        found = find()
        self._db.set_meta(f"found {name}", f"{key}\n{json.dumps(found)}")
        return found


def is_excluded(path: str, globs: Iterable[str]) -> bool:
    """As in `.gitignore`, the last glob that matches decides, and a leading `!` includes the file again."""
    matching = [glob for glob in globs if governs(glob.removeprefix("!"), path)]
    return bool(matching) and not matching[-1].startswith("!")


def package_of(record: str) -> str:
    """The folder whose docs hold this record, with a final slash. Empty for the repository's root."""
    folder = posixpath.dirname(file_of(record))
    found = re.match(ADR_FOLDER, folder)
    holder = posixpath.dirname(found[0]) if found else folder
    return re.sub(r"(?i)(?:^|(?<=/))(?:\.?(?:docs?|documentation|architecture|design|github)/.*|/)$", "", f"{holder}/")

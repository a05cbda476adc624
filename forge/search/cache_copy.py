"""Start a new worktree's cache from another's, so that only the files that differ are indexed."""

import os
import shutil
import sqlite3
from contextlib import ExitStack, closing

from filelock import FileLock

from forge.index.catalog.database import BACKGROUND, RECORD, Database
from forge.search.index_files import files_key, folder_in, listing
from forge.store.repo import Repo


def copy_cache(source: Repo, target: Repo) -> None:
    """If the copy fails, the cache is built in the usual way."""
    try:
        with closing(Database(source.cache_dir)) as old, ExitStack() as held:
            folders = {corpus: folder_in(source.cache_dir, corpus) for corpus in (RECORD, BACKGROUND)}
            for folder in folders.values():
                held.enter_context(FileLock(folder.with_suffix(".lock")))
            new = held.enter_context(closing(old.copy(target.cache_dir)))
            for corpus, folder in folders.items():
                if new.meta(files_key(corpus)) == listing(folder):
                    # An index's files never change, so hard links will do. Its lock must be its own.
                    copied, skipped = folder_in(target.cache_dir, corpus), shutil.ignore_patterns("*LOCK", "draft-*")
                    shutil.copytree(folder, copied, ignore=skipped, copy_function=os.link)
                    new.set_meta(files_key(corpus), listing(copied))
    except (OSError, sqlite3.Error):
        shutil.rmtree(target.cache_dir, ignore_errors=True)

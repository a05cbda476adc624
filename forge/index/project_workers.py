"""Work in other processes that needs the Project. Each worker opens its own, on the same catalog."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from forge.index.project import Project
from forge.index.workers import in_workers
from forge.model.listener import Listener
from forge.store.repo import Repo

T = TypeVar("T")
R = TypeVar("R")
_opened: list[Project] = []  # in a worker, its Project


def in_project_workers(
    project: Project, label: str, work: Callable[[Project, T], R], tasks: Sequence[T], least: int = 2
) -> Iterator[R]:
    """`work` for each task, in order, with progress shown under `label`. Fewer than `least` tasks are done here."""
    here = partial(work, project)
    there = partial(_in_worker, project.repo, project.shows_sources, work)
    # Other processes cannot read a catalog that is in memory.
    results = in_workers(there, tasks, here) if project.db.folder and len(tasks) >= least else map(here, tasks)
    return (result for result, _ in zip(results, project.listener.track(label, tasks), strict=True))


def _in_worker(repo: Repo, shows_sources: bool, work: Callable[[Project, T], R], task: T) -> R:
    if not _opened:
        _opened.append(Project(repo, Listener()))
        _opened[0].shows_sources = shows_sources
    return work(_opened[0], task)

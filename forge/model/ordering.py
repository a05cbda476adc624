"""Topological ordering: parents come first, and timestamps only break ties."""

import heapq
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, TypeVar

K = TypeVar("K")


def parents_first(parents: Mapping[K, Iterable[K]], tie_break: Callable[[K], Any]) -> list[K]:
    """Sort the keys so that each comes after its parents. Unknown parents are ignored; keys in a cycle come last."""
    children: dict[K, list[K]] = {key: [] for key in parents}
    waiting: dict[K, int] = {}
    for key, named in parents.items():
        known = {parent for parent in named if parent in children}
        waiting[key] = len(known)
        for parent in known:
            children[parent].append(key)
    ready = [(tie_break(key), key) for key, count in waiting.items() if not count]
    heapq.heapify(ready)
    ordered = []
    while ready:
        key = heapq.heappop(ready)[1]
        ordered.append(key)
        for child in children[key]:
            waiting[child] -= 1
            if not waiting[child]:
                heapq.heappush(ready, (tie_break(child), child))
    return ordered + sorted((key for key, count in waiting.items() if count), key=tie_break)


def instant(at: str) -> float:
    """An ISO 8601 time as a Unix timestamp, so that times with different UTC offsets compare correctly."""
    return datetime.fromisoformat(at).timestamp()

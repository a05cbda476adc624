"""One page of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Paged(Generic[T]):
    items: Sequence[T]
    number: int
    pages: int
    start: int  # the first item's index in the whole list
    total: int

    @property
    def nearby(self) -> list[int]:
        """The page numbers to link to."""
        wanted = {1, self.pages, *range(self.number - 2, self.number + 3)}
        return sorted(number for number in wanted if 1 <= number <= self.pages)


def paged(items: Sequence[T], number: int, size: int) -> Paged[T]:
    """A page number that is out of range gives the first or last page."""
    pages = max(-(-len(items) // size), 1)
    number = min(max(number, 1), pages)
    start = (number - 1) * size
    return Paged(items[start : start + size], number, pages, start, len(items))

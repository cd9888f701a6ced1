"""Checks that a viewer draws each slice inside the ones that enclose it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from timeline import MAX_DEPTH, Slice


def with_parents(ordered: Iterable[Slice]) -> Iterator[tuple[Slice, list[Slice]]]:
    """Yields each slice with those still open at its start. One of no length may lie anywhere."""
    stack: list[Slice] = []
    for item in ordered:
        if item.duration != 0:
            while stack and stack[-1].end <= item.start:
                stack.pop()
            yield item, stack
            stack.append(item)


def fits_one_row(slices: list[Slice], max_depth: int = MAX_DEPTH) -> bool:
    ordered = sorted(slices, key=lambda item: (item.start, -item.end))
    return all(len(parents) < max_depth and (not parents or item.end <= parents[-1].end)
               for item, parents in with_parents(ordered))


def count_overlaps(slices: list[Slice]) -> int:
    """How many of one thread's slices start inside another and outlast it."""
    ordered = sorted(slices, key=lambda item: (item.start, -item.end))
    return sum(any(item.start < parent.end < item.end for parent in parents)
               for item, parents in with_parents(ordered))


def row_faults(row: list[Slice]) -> Iterator[str]:
    ordered = sorted(row, key=lambda item: (item.start, item.depth))
    for item, parents in with_parents(ordered):
        if parents and item.end > parents[-1].end:
            yield f"{item} outlasts its parent {parents[-1]}"
        elif item.depth != len(parents):
            yield f"{item} lies inside {len(parents)} slices"


def twin_faults(held: list[Slice], row: list[Slice]) -> Iterator[str]:
    """Begin/end pairs with the same start and end still have an outer and an inner one."""
    held_depths = defaultdict(list)
    for item in held:
        held_depths[item.start, item.duration, item.name].append(item.depth)
    twins = defaultdict(list)
    for item in sorted(row, key=lambda item: item.depth or 0):
        depths = held_depths[item.start, item.duration, item.name]
        if item.duration != 0 and len(depths) == 1 and depths[0] is not None:
            twins[item.start, item.duration].append((depths[0], item.name))
    for (start, _), outer_first in twins.items():
        if outer_first != sorted(outer_first):
            yield f"pairs at {start} are turned inside out: {outer_first}"


def nesting_faults(held: list[Slice], shown: list[Slice]) -> Iterator[str]:
    """Both lists are of one thread."""
    rows: dict[object, list[Slice]] = defaultdict(list)
    for item in shown:
        rows[item.row].append(item)
    # The input's own tracks under the thread are further rows, and hold none of its slices.
    own = {(item.start, item.duration, item.name) for item in held}
    rows = {key: row for key, row in rows.items()
            if any((item.start, item.duration, item.name) in own for item in row)}
    if len(rows) > 1 and fits_one_row(held, MAX_DEPTH - 1):  # an instant may need the last level
        yield f"{shown[0].thread} has {len(rows)} rows, though its slices nest"
    for row in rows.values():
        yield from row_faults(row)
        yield from twin_faults(held, row)

"""What a window in time should keep of a timeline, worked out from the whole of it."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import viewing
from fxt_meaning import meaning_of
from timeline import OPEN, Slice, Timeline

NEVER = 2**63
FORMATS = ("json", "pftrace", "fxt")

Shape = tuple[str, int, int]  # a slice's name, start and duration


def view(path: Path, in_perfetto: bool = False) -> Timeline:
    if path.suffix == ".fxt" and not in_perfetto:
        return meaning_of(path.read_bytes())
    return viewing.view(path, in_perfetto)


def shape_of(item: Slice) -> Shape:
    return item.name, item.start, item.duration


def shapes(slices: Iterable[Slice]) -> Counter[Shape]:
    return Counter(map(shape_of, slices))


def is_in(item: Slice, begin: int, end: int) -> bool:
    return item.start < end and (item.end > begin or item.start >= begin)


def clip(item: Slice, begin: int, end: int) -> Shape:
    start, last = max(item.start, begin), min(item.end, end)
    return item.name, start, OPEN if last == NEVER else int(last) - start


def clipped(slices: Iterable[Slice], begin: int, end: int = NEVER) -> Counter[Shape]:
    return Counter(clip(item, begin, end) for item in slices if is_in(item, begin, end))


def time_by_name(slices: Iterable[Slice]) -> Counter[str]:
    totals: Counter[str] = Counter()
    for item in slices:
        totals[item.name] += item.duration
    return totals


def arrows(shown: Timeline) -> Counter[str]:
    return Counter(f"{source.name} -> {target.name}" for source, target in shown.arrows)


def links(pairs: Iterable[tuple[Slice, Slice]], whole: Timeline | None = None) -> Counter[str]:
    """Arrows by the times of their slices, as `whole` has them under the same names.

    Of two slices with the same times, a flow may bind to either. Perfetto may turn an arrow round.
    """
    originals = {item.name: item for item in whole.slices} if whole else {}
    ends = ([originals.get(item.name, item) for item in pair] for pair in pairs)
    return Counter(str(sorted((item.start, item.duration) for item in pair)) for pair in ends)


def stack_at(shown: Timeline, time: int) -> list[str]:
    """The names of a one-thread trace's slices that are open at a time, outermost first."""
    around = [item for item in shown.slices if item.start <= time < item.end]
    return [item.name for item in sorted(around, key=lambda item: item.depth or 0)]

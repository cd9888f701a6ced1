"""Makes traces of random slice trees, with a thread for each way of writing them."""

import itertools
import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import harness  # noqa: F401 (puts the record builder on the path)
import fxt

PID, FIRST_TID = 10, 100
GRID = 10  # slices start and end on a coarse grid, so that many share a time
OFF_GRID = 3
ROOT_CELLS = 12
DEEP = 600
FLOW_IDS = 3


class Style(NamedTuple):
    pair_share: float  # of slices written as begin and end; the rest are complete events
    is_shuffled: bool = False  # otherwise each record is written when it happens
    overlaps: bool = False
    is_deep: bool = False

    @property
    def needs_extra_rows(self) -> bool:
        return self.overlaps or self.is_deep


PAIR_SHARES = (0.0, 1.0, 0.5)
EVERY_STYLE = [Style(share, is_shuffled, overlaps, is_deep)
               for share, is_shuffled in itertools.product(PAIR_SHARES, (False, True))
               for overlaps, is_deep in ((False, False), (True, False), (False, True))]


@dataclass
class Node:
    start: int
    end: int
    children: list["Node"] = field(default_factory=list)

    def walk(self) -> Iterator[tuple["Node", bool]]:
        """Yields (node, is_leaving) on the way in and on the way out, without recursing."""
        stack = [(self, False)]
        while stack:
            node, is_leaving = stack.pop()
            yield node, is_leaving
            if not is_leaving:
                stack += [(node, True), *((child, False) for child in reversed(node.children))]


class Written(NamedTuple):
    time: int  # when the producer would write it
    is_half_of_pair: bool
    record: fxt.Block


class Generator:
    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._numbers = itertools.count()
        self._flow_spots: dict[int, tuple[int, int]] = {}  # a thread for each time

    def trace(self, styles: list[Style], roots: int) -> bytes:
        threads = {(PID, FIRST_TID + number): style for number, style in enumerate(styles)}
        names = [fxt.thread_name(thread, f"worker {thread[1]}") for thread in threads]
        streams = [self._thread(thread, style, roots) for thread, style in threads.items()]
        return fxt.encode([*fxt.preamble(), *names, *self._interleave([*streams, self._flows()])])

    def _tree(self, start: int, end: int, levels: int) -> Node:
        count = self._random.randint(0, 3) if levels and start < end else 0
        cuts = sorted(self._random.randrange(start, end + 1, GRID) for _ in range(2 * count))
        children = [self._tree(*span, levels - 1) for span in zip(cuts[::2], cuts[1::2])]
        return Node(start, end, children)

    def _chain(self, start: int) -> Node:
        root = node = Node(start, start + 2 * DEEP * GRID)
        for _ in range(DEEP):
            inset_start, inset_end = self._random.choices((0, GRID), k=2)
            node.children.append(Node(node.start + inset_start, node.end - inset_end))
            node = node.children[0]
        return root

    def _thread(self, thread: tuple[int, int], style: Style, roots: int) -> list[fxt.Block]:
        width = ROOT_CELLS * GRID
        trees = [self._tree(n * width, (n + 1) * width, levels=4) for n in range(1, roots + 1)]
        if style.is_deep:
            trees.append(self._chain(trees[-1].end))
        written = [item for tree in trees for item in self._write(tree, thread, style)]
        if style.overlaps:
            written += [self._stray(tree, thread) for tree in trees for _ in range(2)]
        if not style.needs_extra_rows:
            self._note_flow_spots(trees, thread)
        written.sort(key=lambda item: item.time)
        return self._shuffle(written) if style.is_shuffled else [item.record for item in written]

    def _complete(self, start: int, end: int, thread: tuple[int, int]) -> Written:
        number = next(self._numbers)
        record = fxt.complete(start, end, thread, f"s{number}", fxt.int32("number", number))
        return Written(end, False, record)

    def _write(self, tree: Node, thread: tuple[int, int], style: Style) -> Iterator[Written]:
        are_pairs = []
        for node, is_leaving in tree.walk():
            if not is_leaving:
                are_pairs.append(self._random.random() < style.pair_share)
                if are_pairs[-1]:
                    name = f"s{next(self._numbers)}"
                    yield Written(node.start, True, fxt.begin(node.start, thread, name))
            elif are_pairs.pop():
                last_words = fxt.int32("end", next(self._numbers))
                yield Written(node.end, True, fxt.end(node.end, thread, "", last_words))
            else:
                yield self._complete(node.start, node.end, thread)

    def _stray(self, tree: Node, thread: tuple[int, int]) -> Written:
        """A slice that takes no notice of the trees."""
        start = self._random.randrange(tree.start, tree.end, GRID)
        return self._complete(start, start + GRID * self._random.randint(1, ROOT_CELLS), thread)

    def _shuffle(self, written: list[Written]) -> list[fxt.Block]:
        """Begins and ends of one time stay in order, since nothing else says how they pair."""
        groups = defaultdict(list)
        for number, item in enumerate(written):
            groups[item.time if item.is_half_of_pair else -1 - number].append(item.record)
        shuffled = self._random.sample(list(groups.values()), len(groups))
        return [record for group in shuffled for record in group]

    def _note_flow_spots(self, trees: list[Node], thread: tuple[int, int]) -> None:
        """Just after a start, unless a slice of no length is there for Perfetto to bind to."""
        nodes = [node for tree in trees for node, is_leaving in tree.walk() if is_leaving]
        starts = {node.start for node in nodes} - {n.start for n in nodes if n.start == n.end}
        for start in sorted(starts):
            if start + OFF_GRID not in self._flow_spots or self._random.random() < 0.3:
                self._flow_spots[start + OFF_GRID] = thread

    def _flows(self) -> list[fxt.Block]:
        """A few ids, used again and again."""
        records = []
        open_ids: set[int] = set()
        for time, thread in sorted(self._flow_spots.items()):
            flow = self._random.randrange(FLOW_IDS)
            build = (self._random.choice((fxt.flow_step, fxt.flow_end)) if flow in open_ids
                     else fxt.flow_begin)
            (open_ids.discard if build is fxt.flow_end else open_ids.add)(flow)
            records.append(build(time, thread, "flow", flow))
        return self._random.sample(records, len(records))

    def _interleave(self, streams: list[list[fxt.Block]]) -> list[fxt.Block]:
        turns = [turn for stream in streams for turn in [iter(stream)] * len(stream)]
        self._random.shuffle(turns)
        return [next(turn) for turn in turns]


def random_trace(seed: int, styles: list[Style], roots: int) -> bytes:
    return Generator(seed).trace(styles, roots)

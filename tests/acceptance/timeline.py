"""What a trace holds or a viewer shows, in a form that belongs to no format."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

OPEN = -1  # the duration of a slice that never ends
MAX_DEPTH = 512


class Pointer(int):
    """An integer that each format spells in its own way."""


Value = None | bool | int | float | str | bytes
Args = dict[str, Value]


class Thread(NamedTuple):
    pid: int | None  # scheduling records give none
    tid: int


@dataclass(eq=False, slots=True)
class Slice:
    """A slice or an instant. Async spans and instants of wider scope have no thread."""

    thread: Thread | None
    start: int
    duration: int
    name: str
    category: str = ""
    args: Args = field(default_factory=dict)
    row: object = None  # the track that a viewer draws it on
    depth: int | None = None  # a complete event in a file states none

    @property
    def end(self) -> float:
        return float("inf") if self.duration == OPEN else self.start + self.duration


class Run(NamedTuple):
    """A thread's turn on a CPU."""

    thread: Thread
    cpu: int
    start: int
    duration: int


class Switch(NamedTuple):
    time: int
    cpu: int
    incoming: Thread | None  # None for the idle thread


class Log(NamedTuple):
    thread: Thread
    time: int
    message: str


class Sample(NamedTuple):
    thread: Thread
    time: int
    frames: tuple[tuple[str, int], ...]  # module and address in it, or name and 0; innermost first


class Series(NamedTuple):
    label: tuple[str, ...]  # from a file, the counter's name and key; from a viewer, its title
    points: list[tuple[int, float]]


@dataclass
class Timeline:
    slices: list[Slice] = field(default_factory=list)
    arrows: list[tuple[Slice, Slice]] = field(default_factory=list)
    counters: dict[object, Series] = field(default_factory=dict)
    switches: list[Switch] = field(default_factory=list)
    wakeups: list[tuple[Thread, int]] = field(default_factory=list)
    logs: list[Log] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    process_names: dict[int, str] = field(default_factory=dict)
    thread_names: dict[Thread, str] = field(default_factory=dict)
    # Text beside a name, where the original of a renumbered id may be.
    process_notes: dict[int, str] = field(default_factory=dict)
    thread_notes: dict[Thread, str] = field(default_factory=dict)
    wall_time_of_zero: int | None = None
    errors: dict[str, int] = field(default_factory=dict)

    def add_error(self, name: str) -> None:
        self.errors[name] = self.errors.get(name, 0) + 1

    def add_point(self, key: object, label: tuple[str, ...], time: int, value: float) -> None:
        self.counters.setdefault(key, Series(label, [])).points.append((time, value))

    def runs(self) -> list[Run]:
        """Turns that have a length and an end; the idle thread's are left out."""
        runs = []
        last_on_cpu: dict[int, Switch] = {}
        for switch in sorted(self.switches, key=lambda switch: switch.time):
            last = last_on_cpu.get(switch.cpu)
            if last and last.incoming and last.time < switch.time:
                runs.append(Run(last.incoming, last.cpu, last.time, switch.time - last.time))
            last_on_cpu[switch.cpu] = switch
        return runs

    def slices_by_thread(self) -> dict[Thread, list[Slice]]:
        groups = defaultdict(list)
        for item in self.slices:
            if item.thread:
                groups[item.thread].append(item)
        return groups


def decode_text(data: bytes) -> str:
    """Each byte that is not part of valid UTF-8 becomes one U+FFFD."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        escaped = data.decode(errors="surrogateescape")
        return "".join("\ufffd" if "\udc80" <= char <= "\udcff" else char for char in escaped)

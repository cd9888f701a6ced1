"""Random Perfetto traces with all that makes a packet depend on those before it."""

import random
from collections.abc import Iterator

from harness import FIXTURES  # noqa: F401 (it puts the builder on the path)
from pftrace import message, number, text, varint

START, STEP, STEPS = 1_000_000, 1000, 300
PID, CPUS, TIDS = 10, 3, range(20, 28)
BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4


def packet(sequence: int, *fields: bytes) -> bytes:
    return message(1, number(10, sequence), *fields)


def moments(rng: random.Random, count: int) -> list[int]:
    """On a grid, so that many fall together and on the edges."""
    return sorted(START + STEP * rng.randrange(STEPS) for _ in range(count))


def nesting(rng: random.Random, count: int) -> Iterator[tuple[int, int]]:
    """Times and types of the events of one track."""
    depth = 0
    for time in moments(rng, count):
        kind = rng.choice([BEGIN, BEGIN, INSTANT, *[END] * min(depth, 4)])
        depth += {BEGIN: 1, END: -1}.get(kind, 0)
        yield time, kind


class Sequence:
    """A thread as Chrome writes it: interned names, time deltas, and thread time as a delta."""

    def __init__(self, rng: random.Random, ident: int) -> None:
        self.rng, self.id, self.time = rng, ident, 0
        self.track, self.cpu_time, self.total = 100 * ident, 100 * ident + 1, 100 * ident + 2
        self.names: list[str] = []

    def clear(self, time: int) -> Iterator[bytes]:
        self.time, self.names = time, []
        yield packet(self.id, number(13, 1), message(59, number(58, 64), message(
            11, number(11, self.track), number(31, self.cpu_time))), message(
            6, message(1, number(1, 6), number(2, time)),
            message(1, number(1, 64), number(2, time // STEP), number(3, 1), number(4, STEP))))
        for fields in (
                [number(1, self.track), message(4, number(1, PID), number(2, PID + self.id))],
                [number(1, self.cpu_time), number(5, self.track),
                 message(8, number(1, 1), number(5, 1))],
                [number(1, self.total), number(5, self.track), text(2, "total"),
                 message(8, number(5, 1))]):
            yield packet(self.id, number(8, 0), message(60, *fields))

    def event(self, time: int, is_named: bool, *fields: bytes) -> bytes:
        name, interned = f"name {self.rng.randrange(12)}", b""
        if is_named and name not in self.names:
            self.names.append(name)
            interned = message(12, message(2, number(1, len(self.names)), text(2, name)))
        delta, self.time = (time - self.time) // STEP, time
        named = number(10, self.names.index(name) + 1) if is_named else b""
        return packet(self.id, number(8, delta), number(13, 2), interned, message(11, named, *fields))

    def packets(self) -> Iterator[bytes]:
        yield from self.clear(START)
        for time, kind in nesting(self.rng, 120):
            if self.rng.random() < 0.04:
                yield from self.clear(time)
            argument = message(4, text(10, f"a{kind}"), number(4, self.rng.randrange(99)))
            yield self.event(time, kind != END, number(9, kind), argument,
                             number(12, self.rng.randrange(1, 500)))
            if self.rng.random() < 0.1:
                yield self.event(time, False, number(9, COUNTER), number(11, self.total),
                                 number(30, self.rng.randrange(-9, 30)))


def children_first(rng: random.Random, sequence: int) -> Iterator[bytes]:
    """Each slice is written when it ends, with a name that is interned anew."""
    yield packet(sequence, message(60, number(1, 7), text(2, "late")))
    starts: list[int] = []
    for time in sorted(set(moments(rng, 90))):
        if not starts or rng.random() < 0.6 - len(starts) / 20:
            starts.append(time)
            continue
        name = message(12, message(2, number(1, 1), text(2, f"to {time}")))
        yield packet(sequence, number(8, starts.pop()), number(13, 3), name,
                     message(11, number(9, BEGIN), number(11, 7), number(10, 1)))
        yield packet(sequence, number(8, time), message(11, number(9, END), number(11, 7)))


def old_producer(rng: random.Random, sequence: int) -> Iterator[bytes]:
    """Legacy events on the sequence's thread, with microseconds as deltas."""
    yield packet(sequence, number(13, 1), message(
        6, message(1, number(1, 6), number(2, START)), message(1, number(1, 3), number(2, START))))
    yield packet(sequence, message(44, number(1, PID), number(2, 99), number(6, START // STEP)))
    times = sorted(set(moments(rng, 40)))
    spans: list[int] = []
    for last, time, following in zip([START, *times], times, times[1:]):
        if rng.random() < 0.5:
            legacy = [number(2, ord("X")), number(3, (following - time) // STEP)]
        elif spans and rng.random() < 0.5:
            legacy = [number(2, ord("e")), number(6, spans.pop(0))]
        else:
            spans.append(time)
            legacy = [number(2, ord("b")), number(6, time)]
        yield packet(sequence, message(11, number(1, (time - last) // STEP), text(22, "old"),
                                       text(23, "legacy"), message(6, *legacy)))


def marker(time: int, tid: int, body: str) -> bytes:
    return message(2, number(1, time), number(2, tid), message(3, text(2, body + "\n")))


def markers(rng: random.Random) -> Iterator[tuple[int, bytes]]:
    """Each has a time of its own, off the grid, since ties between CPUs have no order."""
    for index, (time, kind) in enumerate(nesting(rng, 80)):
        body = {BEGIN: f"B|{PID}|work {index}", END: f"E|{PID}"}.get(kind, f"C|{PID}|level|{index}")
        yield time + index + 1, marker(time + index + 1, 20, body)
    for cookie in range(8):
        begin, end = (time + 100 + 2 * cookie for time in moments(rng, 2))
        forms = [("S", "F", "load", "load"), ("G", "H", "queue|job", "queue")][cookie % 2]
        yield begin, marker(begin, 21, f"{forms[0]}|{PID}|{forms[2]}|{cookie}")
        yield end + 1, marker(end + 1, 22, f"{forms[1]}|{PID}|{forms[3]}|{cookie}")
    for time in set(moments(rng, 15)):
        yield time, message(2, number(1, time), number(2, 0), message(
            11, number(1, rng.randrange(1, 9) * 1000), number(2, rng.randrange(CPUS))))


def columns(rows: list[list[int]], numbers: list[int]) -> bytes:
    """The first of each row is its time."""
    deltas = [[row[0] - last[0], *row[1:]] for last, row in zip([[0], *rows], rows)]
    return b"".join(message(field, *map(varint, column))
                    for field, column in zip(numbers, zip(*deltas)))


def bundles(rng: random.Random, sequence: int) -> Iterator[bytes]:
    """Compact scheduling and plain markers, a CPU at a time for each fifth of the trace."""
    running, states = [0] * CPUS, dict.fromkeys(TIDS, 1)
    switches: list[tuple[int, list[int]]] = []
    wakings: list[tuple[int, list[int]]] = []
    for cpu in range(CPUS):  # Perfetto skips a CPU's first compact switch
        switches += [(cpu, [START + 200 + 2 * cpu + i, 0, 0, 120, 0]) for i in range(2)]
    for time in sorted(set(moments(rng, 250)) - {START}):
        cpu, tid = rng.randrange(CPUS), rng.choice([0, *TIDS])
        if tid and tid in running:
            continue
        if states.get(tid):
            states[tid] = 0
            wakings.append((cpu, [time, tid, cpu, 120, tid and tid - TIDS[0] + 1]))
        elif tid != running[cpu]:
            state = rng.choice([0, 1, 1, 2]) if running[cpu] else 0
            states[running[cpu]], running[cpu] = state, tid
            switches.append((cpu, [time, state, tid, 120, tid and tid - TIDS[0] + 1]))
    plain = sorted((time, rng.randrange(CPUS), event) for time, event in markers(rng))
    names = b"".join(text(5, name) for name in ["swapper", *(f"t{tid}" for tid in TIDS)])
    for first in range(START, START + STEP * STEPS, STEP * STEPS // 5):
        stretch = range(first, first + STEP * STEPS // 5)
        for cpu in reversed(range(CPUS)):
            compact = [columns([row for on, row in rows if on == cpu and row[0] in stretch], numbers)
                       for rows, numbers in ((switches, [1, 2, 3, 4, 6]), (wakings, [7, 8, 9, 10, 11]))]
            events = [event for time, on, event in plain if on == cpu and time in stretch]
            yield packet(sequence, message(1, number(1, cpu), *events, message(4, names, *compact)))


def random_trace(seed: int) -> bytes:
    rng = random.Random(seed)
    streams = [list(stream)[::-1] for stream in (
        Sequence(rng, 2).packets(), Sequence(rng, 3).packets(), children_first(rng, 4),
        old_producer(rng, 5), bundles(rng, 6))]
    packets = [packet(1, message(60, number(1, 1), message(3, number(1, PID), text(6, "app"))))]
    while streams := [stream for stream in streams if stream]:
        stream = rng.choice(streams)
        packets += [stream.pop() for _ in range(min(len(stream), rng.randrange(1, 20)))]
    return b"".join(packets)

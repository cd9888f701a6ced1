"""Large synthetic traces, each in the manner of one kind of producer.

A workload is a head and a round of records that repeats. Every word of a round is a linear
function of the round's number, so later rounds are made by adding one big integer.
"""

import pathlib
import random
import sys
from collections.abc import Callable
from typing import NamedTuple

sys.path.insert(0, str(pathlib.Path(__file__).resolve().parents[2] / "fixtures"))

import fxt

ROUND_TICKS = 10**9
ROUND_MARK = "@@@@@"  # in a name, this becomes the round's number
MAIN = (100, 101)


class Workload(NamedTuple):
    head: list[fxt.Block]
    round: Callable[[int], list[fxt.Block]]
    rounds: int | None = None  # fixed, for those that are defined by a count and not a size


def calls() -> Workload:
    """magic-trace: begins and ends nanoseconds apart, and the outermost begins written last."""
    names = range(10, 610)
    head = [fxt.thread_slot(1, *MAIN), fxt.string_slot(2, "address"), fxt.string_slot(3, "symbol")]
    head += [fxt.string_slot(slot, f"module_{slot % 37}_function_{slot}") for slot in names]

    def begin(ticks: int, name: int) -> fxt.Block:
        address = fxt.pointer(2, 0x7F3A_0000_0000 + name * 4096)
        return fxt.begin(ticks, 1, name, address, fxt.string(3, name))

    def one_round(number: int) -> list[fxt.Block]:
        chance = random.Random(1)
        start = now = number * ROUND_TICKS
        stack, records = [names[0], names[1]], []
        for _ in range(200_000):
            now += chance.choice((0, 1, 1, 2, 3, 7, 20))
            if len(stack) > 2 and chance.random() < len(stack) / 24:
                records.append(fxt.end(now, 1, stack.pop()))
            else:
                stack.append(names[int(chance.paretovariate(0.4)) % len(names)])
                records.append(begin(now, stack[-1]))
        records += [fxt.end(now + 1, 1, name) for name in reversed(stack)]
        return records + [begin(start - 1, name) for name in stack[:2]]

    return Workload(head, one_round)


def system() -> Workload:
    """Fuchsia: a provider of slices, then one of context switches, at a CPU's tick rate."""
    threads = {slot: (1000 + slot // 8, 4000 + slot) for slot in range(1, 161)}
    head = [fxt.tick_rate(2_993_000_000), fxt.string_slot(1, "benchmark"),
            fxt.string_slot(2, "example_event"), fxt.thread_slot(1, *threads[1]),
            fxt.provider_info(2, "kernel"), fxt.tick_rate(2_993_000_000)]
    for slot, thread in threads.items():
        head += [fxt.thread_slot(slot, *thread), fxt.thread_name(thread, f"worker-thread-{slot}")]

    def one_round(number: int) -> list[fxt.Block]:
        chance = random.Random(2)
        start = number * ROUND_TICKS
        records = [fxt.provider_section(1)]
        records += [fxt.complete(at, at + 90_000, 1, 2, category=1)
                    for at in range(start, start + ROUND_TICKS, 300_000)]
        records.append(fxt.provider_section(2))
        for step in range(15_000):
            cpu, turn = step % 4, step // 4
            outgoing, incoming = (1 + cpu * 40 + (turn + i) * 7 % 30 for i in (0, 1))
            ticks = start + step * 60_000 + chance.randrange(50_000)
            records.append(fxt.old_context_switch(ticks, cpu, outgoing, 3, incoming))
        return records

    return Workload(head, one_round)


def spans() -> Workload:
    """ocaml-trace: all inline, children before parents, with counters and async spans."""

    def one_round(number: int) -> list[fxt.Block]:
        records = []
        for step in range(5_000):
            at = number * ROUND_TICKS + step * 10_000
            records += [
                fxt.instant(at + 1000, MAIN, f"hello {step % 200}"),
                fxt.counter(at + 2000, MAIN, "queue", 0, fxt.double("load", step / 7)),
                fxt.async_begin(at + 3000, MAIN, "request", step),
                fxt.complete(at, at + 4000, MAIN, "inner.loop", fxt.int32("i", step)),
                fxt.async_end(at + 5000, MAIN, "request", step),
                fxt.complete(at, at + 9000, MAIN, "outer.loop", fxt.string("state", "running")),
            ]
        return records

    return Workload([], one_round)


def flows() -> Workload:
    """ftr: short slices, each written after the flow event in it, passing work between threads."""

    def one_round(number: int) -> list[fxt.Block]:
        records = []
        for step in range(40_000):
            at, thread = number * ROUND_TICKS + step * 2000, (100, 101 + step % 3)
            hop, flow = divmod(step, 1000)
            write = fxt.flow_begin if hop == 0 else fxt.flow_end if hop == 39 else fxt.flow_step
            records += [write(at + 100, thread, 1, 0x55E8_0000_0000 + 32 * flow),
                        fxt.complete(at, at + 5000, thread, 1)]
        return records

    return Workload([fxt.tick_rate(2_245_000_000), fxt.string_slot(1, "process")], one_round)


def names() -> Workload:
    """Ten million distinct names, half of them inline and half through one slot."""

    def one_round(number: int) -> list[fxt.Block]:
        records = []
        for step in range(25_000):
            at, name = number * ROUND_TICKS + step * 100, f"{ROUND_MARK}-{step}"
            records += [fxt.complete(at, at + 10, 1, f"in {name}"),
                        fxt.string_slot(1, f"at {name}"), fxt.complete(at + 50, at + 60, 1, 1)]
        return records

    return Workload([fxt.thread_slot(1, *MAIN)], one_round, rounds=200)


def ids() -> Workload:
    """Ten million async and flow ids, few of them open at once."""

    def one_round(number: int) -> list[fxt.Block]:
        records = []
        for step in range(25_000):
            at, unique = number * ROUND_TICKS + step * 100, number * 25_000 + step
            records += [fxt.async_begin(at, 1, 1, unique), fxt.flow_begin(at + 1, 1, 1, unique),
                        fxt.flow_end(at + 2, 1, 1, unique), fxt.async_end(at + 250, 1, 1, unique),
                        fxt.complete(at, at + 10, 1, 1)]
        return records

    return Workload([fxt.thread_slot(1, *MAIN), fxt.string_slot(1, "work")], one_round, rounds=200)


TIMED = {"calls": calls, "system": system, "spans": spans, "flows": flows}
FOR_MEMORY = {"names": names, "ids": ids}


def write(workload: Workload, path: pathlib.Path, size: int) -> None:
    first, second = (fxt.encode(workload.round(number)) for number in (1, 2))
    words = int.from_bytes(first, "little")
    step = int.from_bytes(second, "little") - words
    with path.open("wb") as out:
        out.write(fxt.encode([*fxt.preamble("benchmark"), *workload.head]))
        for number in range(workload.rounds or -(-size // len(first))):
            data = words.to_bytes(len(first), "little")
            out.write(data.replace(ROUND_MARK.encode(), b"%05d" % number))
            words += step

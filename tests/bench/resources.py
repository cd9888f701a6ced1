"""Measures what depends on more than the number of events: the memory that a million of each kind
of live state take, and the temporary space for long names that are given by slot.

Temporary space is read from /proc, so this needs Linux.
"""

import pathlib
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence

import workloads
from workloads import MAIN, Workload

import fxt  # from the folder that `workloads` has added to the path

COUNT = 1_000_000
ROUND = 10_000
STEP = 100  # nanoseconds from one item to the next
LAST = (COUNT + ROUND) * STEP  # all have started by then
ROW = "{:<17}" + " {:>10}" * 8
HEAD = [fxt.thread_slot(1, *MAIN), fxt.string_slot(1, "work")]

Item = Callable[[int, int], list[fxt.Block]]  # takes its number and its time

LIVE_STATE: dict[str, Item] = {
    "threads": lambda n, at: [fxt.complete(at, at + 10, (100, n), 1)],
    "named-threads": lambda n, at: [fxt.thread_name((100, n), "worker"),
                                    fxt.complete(at, at + 10, (100, n), 1)],
    "nested": lambda n, at: [fxt.begin(at, 1, 1), fxt.end(2 * LAST - at, 1)],
    "overlaps": lambda n, at: [fxt.complete(at, at + LAST, 1, 1)],
    "open-spans": lambda n, at: [fxt.async_begin(at, 1, 1, n), fxt.async_end(at + LAST, 1, 1, n)],
    "counters": lambda n, at: [fxt.counter(at, 1, 1, n, fxt.int32(1, 7))],
    "open-flows": lambda n, at: [fxt.complete(at, at + 10, 1, 1), fxt.flow_begin(at + 1, 1, 1, n)],
}


def million_of(item: Item) -> Workload:
    def one_round(number: int) -> list[fxt.Block]:
        return [record for n in range(number * ROUND, (number + 1) * ROUND)
                for record in item(n, n * STEP)]

    return Workload(HEAD, one_round, rounds=COUNT // ROUND)


def long_names() -> Workload:
    """20,000 names of 600 bytes, as C++ templates have, over a million begins and ends."""
    slots = range(2, 20_002)
    names = [fxt.string_slot(slot, f"f{slot}<".ljust(599, "T") + ">") for slot in slots]

    def one_round(number: int) -> list[fxt.Block]:
        start = number * len(slots) * STEP
        return [record for slot in slots for record in (fxt.begin(start + slot * STEP, 1, slot),
                                                        fxt.end(start + slot * STEP + 10, 1, slot))]

    return Workload(HEAD + names, one_round, rounds=25)


def jobs(trace: pathlib.Path, out: pathlib.Path) -> Iterator[tuple[str, list[str | pathlib.Path]]]:
    for extension in ("pftrace", "json"):
        output = out / f"out.{extension}"
        yield extension, [trace, "-o", output]
        yield "cut", [trace, "-o", output, "--begin=1us"]
        yield "split", ["split", trace, "-o", output, f"--every={LAST * 2 // 3}ns"]
    yield "merge", [trace, trace.with_name("empty.fxt"), "-o", out / "out.pftrace"]
    yield "stats", ["stats", trace]


def temporary_bytes(parent: int) -> int:
    """The size of the nameless files that the child of `parent` has open."""
    try:
        child = pathlib.Path(f"/proc/{parent}/task/{parent}/children").read_text().strip()
        files = [link.stat() for link in pathlib.Path(f"/proc/{child or parent}/fd").iterdir()]
    except OSError:  # one has just been closed
        return 0
    return sum(file.st_size for file in files if file.st_nlink == 0)


def measure(command: Sequence[str | pathlib.Path], out: pathlib.Path) -> tuple[float, float]:
    """Peak memory and peak temporary space, in MB."""
    out.mkdir()
    report = out / "memory"
    space = 0
    with subprocess.Popen(["time", "-q", "-f", "%M", "-o", report, *command],
                          stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            space = max(space, temporary_bytes(run.pid))
            time.sleep(0.002)
    if run.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed")
    memory = int(report.read_text()) * 1024
    shutil.rmtree(out)
    return memory / 1e6, space / 1e6


def report(program: Sequence[str | pathlib.Path], scratch: pathlib.Path, only: list[str]) -> None:
    """`only` may name some of the workloads."""
    everything = {name: million_of(item) for name, item in LIVE_STATE.items()}
    everything["long-names"] = long_names()
    trace, out = scratch / "in.fxt", scratch / "out"
    trace.with_name("empty.fxt").write_bytes(fxt.encode(fxt.preamble()))
    print("Peak MB of memory/temporary space, after the MB of the input")
    print(ROW.format("", *(job for job, _ in jobs(trace, out))))
    for name, workload in everything.items():
        if name in only or "resources" in only:
            workloads.write(workload, trace, 0)
            peaks = [measure([*program, *arguments], out) for _, arguments in jobs(trace, out)]
            print(ROW.format(f"{name} {trace.stat().st_size / 1e6:.0f}",
                             *(f"{memory:.0f}/{space:.0f}" for memory, space in peaks)), flush=True)


NAMES = {"resources", "long-names", *LIVE_STATE}

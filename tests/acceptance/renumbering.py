"""Finds which shown thread stands for each thread of a file, and checks that choice of ids."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from timeline import Thread, Timeline

OVERLAP_THREAD = re.compile(r"(.*) \(overlap \d+\)", re.DOTALL)


def is_holdable(number: int) -> bool:
    return 0 < number < 2**31


def fold_overlap_threads(shown: Timeline) -> None:
    """Gives the slices of each "<thread> (overlap N)" back to <thread>, as another row of it."""
    threads = shown.slices_by_thread()
    labels = {(thread.pid, shown.thread_names.get(thread) or f"tid {thread.tid}"): thread
              for thread in [*shown.thread_names, *threads]}
    for thread, slices in threads.items():
        if match := OVERLAP_THREAD.fullmatch(shown.thread_names.get(thread, "")):
            for item in slices:
                item.thread = labels.get((thread.pid, match[1]), thread)


def activity(timeline: Timeline) -> Iterator[tuple[Thread, object]]:
    """What threads did, by which they can be recognised under other ids."""
    yield from ((item.thread, (item.start, item.name)) for item in timeline.slices if item.thread)
    yield from ((log.thread, log.time) for log in timeline.logs)
    yield from ((run.thread, (run.cpu, run.start)) for run in timeline.runs())
    yield from ((thread, ("woken", time)) for thread, time in timeline.wakeups)


def likeliest(thread: Thread, tally: Counter[Thread]) -> Thread:
    """Scheduling gives no pid, so the same tid is preferred where it is seen with one."""
    best = max(tally, key=lambda other: (tally[other], other.tid == thread.tid))
    with_pid = [other for other in tally if other.tid == best.tid and other.pid is not None]
    return with_pid[0] if best.pid is None and with_pid else best


def match_threads(held: Timeline, shown: Timeline) -> dict[Thread, Thread]:
    doers = defaultdict(set)
    for thread, deed in activity(shown):
        doers[deed].add(thread)
    votes: dict[Thread, Counter[Thread]] = defaultdict(Counter)
    for thread, deed in activity(held):
        votes[thread].update(doers[deed])
    return {thread: likeliest(thread, tally) for thread, tally in votes.items() if tally}


def match_processes(threads: Mapping[Thread, Thread]) -> set[tuple[int, int]]:
    return {(old.pid, new.pid) for old, new in threads.items()
            if old.pid is not None and new.pid is not None}


def id_faults(threads: Mapping[Thread, Thread]) -> Iterator[str]:
    """Ids must be holdable, must not merge, and may change only if unholdable or taken."""
    tids = {(old.tid, new.tid) for old, new in threads.items()}
    pids = match_processes(threads)
    for kind, pairs in (("tid", tids), ("pid", pids)):
        uses = Counter(new for _, new in pairs)
        for old, new in sorted(pairs):
            if not is_holdable(new) or uses[new] > 1:
                yield f"{kind} {old} became {new}, which is unholdable or merged with another"
            elif new != old and is_holdable(old) and old not in uses:
                yield f"{kind} {old} became {new} for no reason"
    if len({old for old, _ in pids}) != len(pids):
        yield f"a process was split: {sorted(pids)}"
    whole = [new for old, new in threads.items() if old.pid is not None and new.pid is not None]
    if len(set(whole)) != len(whole):
        yield f"threads of different processes were merged: {threads}"


def hidden_originals(threads: Mapping[Thread, Thread], shown: Timeline) -> Iterator[str]:
    """A renumbered id must stay visible in the name or beside it. Stand-ins had none."""
    def mentions(number: int, *texts: str) -> bool:
        return number < 0 or str(number) in re.findall(r"\d+", " ".join(texts))

    for old, new in threads.items():
        texts = [text for table in (shown.thread_names, shown.thread_notes)
                 for thread, text in table.items() if thread.tid == new.tid]
        if old.tid != new.tid and not mentions(old.tid, *texts):
            yield f"tid {old.tid} became {new.tid}, and the original is not shown"
    for old_pid, pid in match_processes(threads):
        texts = [shown.process_names.get(pid, ""), shown.process_notes.get(pid, "")]
        if old_pid != pid and not mentions(old_pid, *texts):
            yield f"pid {old_pid} became {pid}, and the original is not shown"

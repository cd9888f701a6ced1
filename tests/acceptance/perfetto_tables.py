"""What Perfetto's SQL shows of a trace, in a form that a stretch of it can be compared by."""

import json
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import run, setting

NEVER = 2**63

# Each row is a kind, a start, a length (null for a moment), and what tells it from others.
TIMED_ROWS = """
with arguments as (
  select arg_set_id, group_concat(key || '=' || coalesce(display_value, ''), ' ') text
  from (select * from args  -- but for Perfetto's own bookkeeping
        where key not glob '*utid' and key not glob 'legacy_unnestable_*' order by arg_set_id, key)
  group by arg_set_id),
owner as (
  select track.id, coalesce(thread.tid, process.pid) owner from track
  left join thread_track tt on tt.id = track.id left join process_track pt on pt.id = track.id
  left join thread_counter_track tc on tc.id = track.id
  left join process_counter_track pc on pc.id = track.id
  left join thread on thread.utid = coalesce(tt.utid, tc.utid)
  left join process on process.upid = coalesce(pt.upid, pc.upid))
select json_array('slice', ts, dur, owner, name, category, depth) row
  from slice join owner on owner.id = track_id
union all select json_array('arguments', ts, dur, name, text)
  from slice join arguments using (arg_set_id)
union all select json_array('thread time', ts, dur, name, thread_ts, thread_dur)
  from slice where thread_ts is not null
union all select json_array('counter', ts, null, track.name, owner, cpu.cpu, quote(value))
  from counter join track on track.id = track_id join owner on owner.id = track_id
  left join cpu_counter_track cpu on cpu.id = track_id
  where track_id not in (select id from perf_counter_track)  -- the samples have these
union all select json_array('thread state', ts, dur, tid, state, cpu)
  from thread_state join thread using (utid)
union all select json_array('turn', ts, dur, cpu, tid, priority, process.name)
  from sched join thread using (utid) left join process using (upid)
union all select json_array('ftrace', ts, null, name, cpu) from ftrace_event
union all select json_array('log', ts, null, prio, tag, msg) from android_logs
union all select json_array('sample', ts, null, tid, c.depth, f.name, f.rel_pc)
  from (select ts, utid, callsite_id from perf_sample
        union all select ts, utid, callsite_id from cpu_profile_stack_sample)
  join thread using (utid) left join stack_profile_callsite c on c.id = callsite_id
  left join stack_profile_frame f on f.id = frame_id
union all select json_array('arrow', min(a.ts, b.ts), max(a.ts, b.ts) - min(a.ts, b.ts), a.name, b.name)
  from flow join slice a on a.id = slice_out join slice b on b.id = slice_in
union all select json_array('error', 0, null, name, sum(value)) from stats
  where value > 0 and severity in ('error', 'data_loss') group by name
"""
CLIPPED = ("slice", "thread state", "turn")
WHOLE = ("arguments", "thread time", "arrow")


def query(path: Path, rows: str) -> list[list[Any]]:
    """`rows` selects JSON arrays as `row`. They come in hex, so that no CSV quoting matters."""
    output = run(setting("TRACE_PROCESSOR"), "-Q", f"select hex(row) row from ({rows})", path)
    return [json.loads(bytes.fromhex(line.strip('"')).decode(errors="replace"))
            for line in output.decode().split()[1:]]


def row_counts(path: Path) -> dict[str, int]:
    """Of every table that is not empty."""
    tables = query(path, "select json_array(name) row from perfetto_tables")
    counts = query(path, " union all ".join(
        f"select json_array('{name}', count(*)) row from {name}" for name, in tables))
    return {name: count for name, count in counts if count}


@dataclass
class Shown:
    rows: dict[str, list[list[Any]]]

    @property
    def errors(self) -> dict[str, int]:
        return {name: count for _, _, name, count in self.rows["error"]}

    @property
    def times(self) -> list[int]:
        return sorted(row[0] for kind, rows in self.rows.items() if kind != "error" for row in rows)

    def inside(self, begin: int, end: int) -> Counter[Hashable]:
        return Counter((kind, *row) for kind in self.rows for row in self._inside(kind, begin, end))

    def _inside(self, kind: str, begin: int, end: int) -> Iterator[tuple[Hashable, ...]]:
        for start, length, *rest in self.rows[kind]:
            stop = NEVER if length == -1 else start + (length or 0)
            if kind in CLIPPED and max(start, begin) < min(stop, end):
                yield max(start, begin), min(stop, end), *rest
            elif kind in WHOLE and begin < start and stop < end:
                yield start, stop, *rest
            elif kind == "slice" and begin <= start == stop < end:
                yield start, stop, *rest
            elif kind not in ("error", *CLIPPED, *WHOLE) and begin < start < end:
                yield start, *rest
        if kind == "counter":
            last = {tuple(track): value for time, _, *track, value in
                    sorted(self.rows[kind], key=lambda row: int(row[0])) if time <= begin}
            yield from ((begin, *track, value) for track, value in last.items())


def show(path: Path) -> Shown:
    rows: dict[str, list[list[Any]]] = defaultdict(list, error=[])
    for kind, *row in query(path, TIMED_ROWS):
        rows[kind].append(row)
    return Shown(rows)


def cut_faults(whole: Shown, cut: Shown, begin: int, end: int) -> list[str]:
    """How a cut departs from that stretch of the whole."""
    faults = [f"new error {name}: {count}" for name, count in cut.errors.items()
              if count > whole.errors.get(name, 0)]
    faults += [f"an event at {time} lies outside" for time in cut.times
               if not begin <= time <= end][:3]
    # Perfetto ends the last turn of a CPU with the trace.
    end = min(end, whole.times[-1])
    wanted, got = whole.inside(begin, end), cut.inside(begin, end)
    for word, rows in (("lacks", wanted - got), ("adds", got - wanted)):
        faults += [f"{word} {rows.total()}, such as {row}" for row in list(rows)[:4]]
    return faults

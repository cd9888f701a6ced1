"""Asks the Perfetto engine in TRACE_PROCESSOR what it shows of a trace, in one load."""

import functools
import json
import math
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import strict_json
from harness import run, setting
from strict_json import JsonObject, nanoseconds
from timeline import Args, Log, Pointer, Sample, Slice, Switch, Thread, Timeline, Value

Rows = dict[str, list[list[Any]]]

# Each row is a JSON array in hex, so that no engine's CSV quoting matters.
QUERY = """
select hex(row) row from (
select json_array('thread', utid, pid, tid, thread.name) row
  from thread left join process using (upid)
union all select json_array('process', pid, name) from process
union all select json_array('track', id, parent_id, name) from track
union all select json_array('thread_track', id, utid) from thread_track
union all select json_array('slice', id, track_id, ts, dur, depth, name, category, arg_set_id)
  from slice
union all select json_array('arg', arg_set_id, key, value_type, int_value, quote(real_value),
  string_value) from args where {wanted_args}
union all select json_array('flow', slice_out, slice_in) from flow
union all select json_array('counter', track_id, ts, quote(value)) from counter
  where track_id not in (select id from perf_counter_track)  -- v47 makes these from call stacks
  and track_id not in (select id from thread_counter_track where name = 'thread_time')
union all select json_array('switch', ts, cpu, utid) from sched
union all select json_array('log', utid, ts, msg) from android_logs
union all select json_array('sample', utid, ts, callsite_id) from perf_sample
union all select json_array('callsite', c.id, c.parent_id, m.name, f.rel_pc)
  from stack_profile_callsite c join stack_profile_frame f on c.frame_id = f.id
  join stack_profile_mapping m on f.mapping = m.id
union all select json_array('error', name, sum(value)) from stats
  where value > 0 and (severity in ('error', 'data_loss') or name glob 'track_event_*'
    or name glob 'track_hierarchy_*' or name glob 'interned_data_*' or name glob '*_skipped*'
    or name glob 'flow_*')
  group by name
)"""

MARKING_ARGS = "key glob '*message*' or key = 'frames'"
ARGUMENT_PREFIXES = {".json": "args.", ".pftrace": "debug.", ".fxt": ""}
CHILD_FIRST_JSON = json.dumps({"traceEvents": [
    {"ph": "X", "pid": 1, "tid": 1, "ts": 1, "dur": duration, "name": name}
    for name, duration in (("child", 1), ("parent", 5))]})


def load(path: Path, with_args: bool) -> Rows:
    """The arguments that mark a log or a backtrace always come."""
    query = QUERY.format(wanted_args="1" if with_args else MARKING_ARGS)
    rows: Rows = defaultdict(list)
    for line in run(setting("TRACE_PROCESSOR"), "-Q", query, path).decode().split()[1:]:
        kind, *row = json.loads(bytes.fromhex(line.strip('"')).decode(errors="replace"))
        rows[kind].append(row)
    return rows


def real_of(quoted: str) -> float:
    return math.nan if quoted == "NULL" else float(quoted)


def value_of(kind: str, integer: int, real: str, text: str | None) -> Value:
    match kind:
        case "int": return integer
        case "uint": return integer % 2**64
        case "pointer": return Pointer(integer % 2**64)
        case "bool": return bool(integer)
        case "real": return real_of(real)
        case "string": return text or ""
    return None


class Viewer:
    def __init__(self, rows: Rows, argument_prefix: str, time_offset: int) -> None:
        self._prefix = argument_prefix
        self._rows = rows
        self._offset = time_offset
        self._shown = Timeline(errors={name: count for name, count in rows["error"]})
        self._threads = {utid: Thread(pid, tid) for utid, pid, tid, _ in rows["thread"]}
        self._track_threads = {track: self._threads[utid] for track, utid in rows["thread_track"]}
        self._tracks = {track: (parent, name) for track, parent, name in rows["track"]}
        self._callsites = {callsite: rest for callsite, *rest in rows["callsite"]}

    def view(self) -> Timeline:
        shown, rows, offset = self._shown, self._rows, self._offset
        slices = self._read_slices()
        shown.arrows = [(slices[source], slices[target]) for source, target in rows["flow"]]
        shown.process_names = {pid: name or "" for pid, name in rows["process"]}
        shown.thread_names = {Thread(pid, tid): name or "" for _, pid, tid, name in rows["thread"]}
        shown.logs += [Log(self._threads[utid], time, text) for utid, time, text in rows["log"]]
        shown.samples = [Sample(self._threads[utid], time, self._frames(callsite))
                         for utid, time, callsite in rows["sample"]]
        for time, cpu, utid in rows["switch"]:
            thread = self._threads[utid]
            shown.switches.append(Switch(time + offset, cpu, thread if thread.tid else None))
        for track, time, value in rows["counter"]:
            shown.add_point(track, (self._tracks[track][1] or "",), time + offset, real_of(value))
        return shown

    def _read_slices(self) -> dict[int, Slice]:
        arg_sets: dict[int, Args] = defaultdict(dict)
        for arg_set, key, *value in self._rows["arg"]:
            if key.startswith(self._prefix) or "log_message" in key:
                arg_sets[arg_set][key.removeprefix(self._prefix)] = value_of(*value)
        slices = {}
        for number, track, time, duration, depth, name, category, arg_set in self._rows["slice"]:
            name = "" if name in (None, "[No name]") else name
            slices[number] = Slice(self._thread_of(track), time + self._offset, duration, name,
                                   category or "", arg_sets[arg_set], track, depth)
            self._add(slices[number])
        return slices

    def _add(self, item: Slice) -> None:
        if item.name == "log" and item.thread and "message" in item.args:
            self._shown.logs.append(Log(item.thread, item.start, str(item.args["message"])))
        elif not any("log_message" in key for key in item.args):  # also in android_logs
            self._shown.slices.append(item)

    def _thread_of(self, track: int | None) -> Thread | None:
        while track is not None and track not in self._track_threads:
            track = self._tracks[track][0]
        return self._track_threads.get(track)

    def _frames(self, callsite: int | None) -> tuple[tuple[str, int], ...]:
        frames = []
        while callsite is not None:
            callsite, module, address = self._callsites[callsite]
            frames.append(((module or "").removeprefix("/"), address))
        return tuple(frames)


def undo_truncated_durations(shown: Timeline, document: JsonObject) -> None:
    """v47 reads `dur` as a double and truncates it, so that an exact 8.190 shows as 8189 ns."""
    offset = strict_json.time_offset(document)
    written = {}
    for event in document["traceEvents"]:
        if event["ph"] == "X":
            truncated = int(float(event["dur"]) * 1000)
            key = (nanoseconds(event["ts"]) + offset, truncated, event.get("name", ""))
            written[key] = nanoseconds(event["dur"])
    for item in shown.slices:
        item.duration = written.get((item.start, item.duration, item.name), item.duration)


def view(path: Path, with_args: bool = True) -> Timeline:
    rows, prefix = load(path, with_args), ARGUMENT_PREFIXES[path.suffixes[0]]
    if path.suffix != ".json":
        return Viewer(rows, prefix, time_offset=0).view()
    document = strict_json.parse(path.read_bytes())
    shown = Viewer(rows, prefix, strict_json.time_offset(document)).view()
    undo_truncated_durations(shown, document)
    return shown


@functools.cache
def nests_child_first_json() -> bool:
    """Whether the engine puts the longer of two X events of equal start outside, as v58 does."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "child-first.json"
        path.write_text(CHILD_FIRST_JSON)
        return {item.name: item.depth for item in view(path).slices} == {"parent": 0, "child": 1}

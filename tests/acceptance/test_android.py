"""Converted, real traces show the counters, logs, frames and typed fields of their originals."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

from harness import AcceptanceTest, run, setting, traceconv

Row = tuple[Any, ...]

# Perfetto v58 shows defaults for some arguments of frames that a trace lacks; those are not listed.
# v47 gives an app's expected frame its own token for the display's, and no layer, so only the
# arguments of actual frames are compared. v58 puts a blank before a binary log's first field.
QUERY = """
with arg as (select arg_set_id, replace(replace(key, 'args.', ''), 'debug.', '') name,
  coalesce(int_value, string_value) value from args)
select hex(row) row from (
select json_array('memory', ts, cast(value as int), trim(t.name), pid) row
  from counter join process_counter_track t on t.id = track_id join process using (upid)
  where t.name glob 'mem.*'
union all select json_array('system', ts, cast(value as int), trim(t.name))
  from counter join track t on t.id = track_id where t.name glob 'Mem*' or t.name glob 'num_forks*'
union all select json_array('frame', ts, dur, s.name, arg.name, value)
  from slice s join arg using (arg_set_id)
  where arg_set_id in (select arg_set_id from arg where name = 'Jank type') and arg.name in
    ('Display frame token', 'Layer name', 'Jank type', 'Present type')
union all select json_array('frame', ts, jank_tag) from (
  select id, ts, jank_tag from actual_frame_timeline_slice
  union select id, ts, value from slice join arg using (arg_set_id) where arg.name = 'Jank tag')
union all select json_array('frame', ts, dur, s.name) from slice s join arg using (arg_set_id)
  where arg.name = 'Display frame token'
union all select json_array('log', ts, ltrim(msg)) from android_logs
union all select json_array('log', ts, ltrim(value)) from slice s join arg using (arg_set_id)
  where s.name = 'log' and arg.name = 'message'
union all select json_array('typed', ts, arg.name, value) from slice join arg using (arg_set_id)
  where arg.name glob 'chrome_*'
)"""


def shown(path: Path) -> Counter[Row]:
    lines = run(setting("TRACE_PROCESSOR"), "-Q", QUERY, path).decode().split()[1:]
    return Counter(tuple(json.loads(bytes.fromhex(line.strip('"')))) for line in lines)


class AndroidTest(AcceptanceTest):
    def check(self, name: str, extension: str, kinds: set[str]) -> None:
        source, output = setting("TRACECONV_CORPUS") / name, self.scratch(f"out.{extension}")
        traceconv(source, "--sort", "-o", output)
        expected, rows = shown(source), shown(output)
        self.assertEqual({row[0] for row in expected}, kinds)
        self.assertEqual((list(expected - rows)[:5], list(rows - expected)[:5]), ([], []))

    def test_memory_logs_and_frames(self) -> None:
        self.check_each(("json", "pftrace"), lambda extension: self.check(
            "android/perf-samples.pftrace.gz", extension, {"memory", "system", "frame", "log"}))

    def test_typed_fields_of_chrome(self) -> None:
        self.check("perfetto/chrome-subset.pftrace.gz", "json", {"typed"})

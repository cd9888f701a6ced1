"""Converted, a system trace shows the markers and counters that its original holds."""

import json
import re
import zlib
from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path
from typing import Any

from harness import FIXTURES, STATUS_DAMAGED, AcceptanceTest, read_plain, run, setting, traceconv

Row = tuple[Any, ...]

# The outputs name the counters of CPUs for people. In JSON, Perfetto adds a space and the series.
QUERY = """
select hex(row) row from (
select json_array('slice', ts, dur, s.name, depth, pid, tid) row
  from slice s join thread_track t on t.id = track_id join thread using (utid)
  left join process using (upid) where category is not 'ftrace'
union all select json_array('span', ts, dur, s.name, depth, pid)
  from slice s join process_track t on t.id = track_id join process using (upid)
  where t.name not glob '* Timeline' and s.name glob '*[^0-9]*'  -- Android's frames
union all select json_array('counter', ts, cast(value as int), trim(t.name), pid)
  from counter join process_counter_track t on t.id = track_id join process using (upid)
  where process.name is not 'Kernel' and t.name not glob 'mem.*' and t.name not glob 'oom_score*'
union all select json_array('cpu', ts, cast(value as int), 'CPU ' || cpu
  || iif(name = 'cpufreq', ' frequency kHz', ' idle state'))
  from counter join cpu_counter_track t on t.id = track_id where name in ('cpufreq', 'cpuidle')
union all select json_array('cpu', ts, cast(value as int), t.name)
  from counter join process_counter_track t on t.id = track_id join process using (upid)
  where process.name = 'Kernel'
)"""

LINE = re.compile(r"\s*.*?-(\d+) +(?:\(.*?\) )?\[\d+\] (?:\S{4} )? *(\d+\.\d+): (\w+): *(.*)")


def shown(path: Path) -> Counter[Row]:
    lines = run(setting("TRACE_PROCESSOR"), "-Q", QUERY, path).decode().split()[1:]
    return Counter(tuple(json.loads(bytes.fromhex(line.strip('"')))) for line in lines)


def to_microseconds(rows: Counter[Row]) -> Counter[Row]:
    """Perfetto reads the times of text through a double, and can be 1 ns early."""
    def nearest(nanoseconds: int) -> int:
        return round(nanoseconds, -3) if nanoseconds > 0 else nanoseconds

    return Counter((kind, nearest(time), nearest(value) if kind in ("slice", "span") else value,
                    *rest) for kind, time, value, *rest in rows.elements())


def undo_truncated_durations(rows: Counter[Row], output: Path) -> Counter[Row]:
    """v47 reads JSON's `dur` as a double and truncates it. The exact one is in the file."""
    exact = {(event["ts"] * 1000, int(float(event["dur"]) * 1000), event["tid"]): event["dur"] * 1000
             for event in json.loads(output.read_bytes(), parse_float=Decimal)["traceEvents"]
             if event["ph"] == "X"}
    return Counter((kind, time, int(exact.get((time, value, rest[-1]), value)), *rest)
                   for kind, time, value, *rest in rows.elements())


def events_in(path: Path) -> list[tuple[int, int, str, str]]:
    """The tid, time, name and body of each."""
    text = read_plain(path).decode().replace("\\n\\\n", "\n")
    return [(int(match[1]), int(Decimal(match[2]) * 10**9), match[3], match[4])
            for match in map(LINE.fullmatch, text.splitlines()) if match]


def markers_in(path: Path) -> Counter[Row]:
    """The rows that B, E and C markers stand for."""
    rows: Counter[Row] = Counter()
    stacks: dict[int, list[tuple[int, str, int]]] = defaultdict(list)
    for tid, time, event, body in events_in(path):
        letter, *fields = body.split("|", 2) if event == "0" else [""]
        if letter == "B":
            stacks[tid].append((time, fields[1], int(fields[0])))
        elif letter == "E" and stacks[tid]:
            start, name, pid = stacks[tid].pop()
            rows["slice", start, time - start, name, len(stacks[tid]), pid, tid] += 1
        elif letter == "C":
            name, value = fields[1].split("|")
            rows["counter", time, int(value), name, int(fields[0])] += 1
    for tid, stack in stacks.items():
        rows.update(("slice", start, -1, name, depth, pid, tid)
                    for depth, (start, name, pid) in enumerate(stack))
    return rows


def corpus(name: str) -> Path:
    return setting("TRACECONV_CORPUS") / name


class FtraceTest(AcceptanceTest):
    def assert_outputs_show(self, source: Path, expected: Counter[Row], counts: dict[str, int],
                            status: int = 0) -> None:
        self.assertEqual(Counter(row[0] for row in expected.elements()), counts)

        def check(extension: str) -> None:
            output = self.scratch(f"out.{extension}")
            traceconv(source, "-o", output, "--sort", status=status)
            rows = shown(output)
            if extension == "json":
                rows = undo_truncated_durations(rows, output)
            self.assertEqual((list(expected - rows)[:5], list(rows - expected)[:5]), ([], []))

        self.check_each(("json", "pftrace"), check)

    def test_all_nine_markers_and_cpu_states(self) -> None:
        source = FIXTURES / "ftrace.txt"
        self.assert_outputs_show(source, to_microseconds(shown(source)),
                                 {"slice": 3, "span": 5, "counter": 1, "cpu": 2})

    def test_atrace_text(self) -> None:
        source = corpus("systrace/atrace.txt")
        self.assert_outputs_show(source, to_microseconds(shown(source)),
                                 {"slice": 463, "span": 17, "counter": 88})

    def test_packed_atrace_with_stale_bytes_after_its_stream(self) -> None:
        source = corpus("systrace/atrace-z.ctrace")
        stream = zlib.decompressobj()
        text = self.save("atrace.txt", stream.decompress(source.read_bytes()[len("TRACE:\n"):]))
        self.assertTrue(stream.eof and stream.unused_data)
        self.assert_outputs_show(source, to_microseconds(shown(text)),
                                 {"slice": 463, "span": 17, "counter": 88}, STATUS_DAMAGED)

    def test_old_page_that_perfetto_shows_empty(self) -> None:
        source = corpus("systrace/android2012-js-string.html.gz")
        self.assert_outputs_show(source, markers_in(source), {"slice": 5984, "counter": 1611})

    def test_markers_in_protobuf(self) -> None:
        source = corpus("android/compose-atrace.pftrace.gz")
        self.assert_outputs_show(source, shown(source), {"slice": 3122, "span": 1})

    def test_cpu_states_in_protobuf(self) -> None:
        source = corpus("perfetto/android-ftrace.pftrace")
        self.assert_outputs_show(source, shown(source), {"cpu": 11855, "slice": 1})

    def test_other_events_are_instants_with_all_of_their_fields(self) -> None:
        source = corpus("systrace/trace-cmd-report.txt")
        events = json.loads(self.convert(source, "json").read_bytes())["traceEvents"]
        spelled = [(event["tid"], event["ts"] * 1000, event["name"],
                    " ".join(f"{key}={value}" for key, value in event["args"].items()
                             if key != "common_cpu"))
                   for event in events if event["ph"] == "i"]
        self.assertEqual(len(spelled), 804)
        self.assertCountEqual(spelled, events_in(source))

    def test_kernel_events_that_are_not_read_are_named(self) -> None:
        binder, generic = b"\x92\x03\x00", b"\xba\x14\x06\x0a\x04mine"
        bundle = b"".join(b"\x12%c%s" % (len(event), event) for event in (binder, generic))
        source = self.save("in.pftrace", b"\x0a%c\x0a%c%s" % (len(bundle) + 2, len(bundle), bundle))
        report = traceconv("check", "--json", source).decode()
        self.assertRegex(report, r"(?s)skipped_ftrace.*binder transactions.*mine")

"""JSON to JSON is a copy, whole and in part."""
import json
import subprocess
from typing import Any

from harness import FIXTURES, AcceptanceTest, setting, traceconv

Event = dict[str, Any]
EPOCH = 1_700_000_000_000_000
SWITCH = (" a-5 [000] {}: sched_switch: prev_comm=b prev_pid=6 prev_prio=120 prev_state=R+ ==> "
          "next_comm=a next_pid=5 next_prio=120\n")
SYNC = "tracing_mark_write: trace_event_clock_sync: parent_ts="


def event(phase: str, name: str, ts: int, **more: Any) -> Event:
    return {"ph": phase, "name": name, "ts": ts, "pid": 1, "tid": 2, **more}


def copy(trace: Any, *options: str) -> Any:
    return json.loads(traceconv("-", "--to", "json", *options, stdin=json.dumps(trace).encode()))


def messages(trace: Any, *options: str) -> str:
    return subprocess.run([setting("TRACECONV"), "-", "--to", "json", *options], check=True,
                          input=json.dumps(trace), capture_output=True, text=True).stderr


def chunk(ts: int, node: int, deltas: list[int]) -> Event:
    profile = {"nodes": [{"id": node}], "samples": [node] * len(deltas)}
    return event("P", "ProfileChunk", ts, id="0x1",
                 args={"data": {"cpuProfile": profile, "timeDeltas": deltas}})


class Whole(AcceptanceTest):
    def test_fixtures_parse_equal(self) -> None:
        for name in ["every-phase", "form-array", "fuchsia-system", "epoch"]:
            source = FIXTURES / f"{name}.json"
            with self.subTest(name):
                self.assertEqual(json.loads(traceconv(source, "--to", "json", "--no-rebase")),
                                 json.loads(source.read_bytes()))

    def test_keys_keep_their_text_and_side(self) -> None:
        early, late = b'"distributedInfo": {\n  "rank": 1 }', b'"z" : [1.50, 2]'
        events = b'"traceEvents":[\n{"ph":"I", "ts":1.0, "pid":0, "tid":"a b", "id":-1}\n]'
        text = b"{" + b",\n".join([early, events, late]) + b"}\n"
        self.assertEqual(traceconv("-", "--to", "json", stdin=text), text)

    def test_keys_of_another_format_do_not_hide_a_trace(self) -> None:
        event = {"ph": "X", "pid": 1, "tid": 1, "ts": 1, "dur": 2, "name": "a"}
        for keys in ({"eventType": "signpostEvent", "machTimestamp": 24, "signpostID": 1},
                     {"nodes": [{"id": 1, "callFrame": {}}], "startTime": 0, "endTime": 1}):
            trace = json.dumps({**keys, "traceEvents": [event]}).encode()
            output = subprocess.check_output([setting("TRACECONV"), "-", "-q", "--to=json"],
                                             input=trace)
            self.assertEqual(json.loads(output)["traceEvents"], [event])

    def test_syntax_is_mended(self) -> None:
        text = b'{"a":[01,],"traceEvents":[{"ph":"i","ts":1,"args":{"x":NaN,},},],"b":{"c":[1,'
        self.assertEqual(json.loads(traceconv("-", "--to", "json", stdin=text, status=3)),
                         {"a": [1], "b": {"c": [1]},
                          "traceEvents": [{"ph": "i", "ts": 1, "args": {"x": "NaN"}}]})

    def test_wide_ids_are_renumbered(self) -> None:
        label, instant = copy([event("i", "a", 1, tid=2**40 + 7)])
        self.assertEqual(instant, event("i", "a", 1, tid=7))
        self.assertEqual((label["tid"], label["args"]["original_tid"]), (7, 2**40 + 7))

    def test_large_times_are_moved_with_their_anchor(self) -> None:
        moved = copy({"metadata": {"a": 1}, "baseTimeNanoseconds": 5,
                      "traceEvents": [event("M", "m", 0), event("i", "a", EPOCH)]})
        offset = moved["metadata"]["traceconv_time_offset_ns"]
        self.assertEqual([e["ts"] for e in moved["traceEvents"]], [0, EPOCH - offset // 1000])
        self.assertEqual((moved["metadata"]["a"], moved["baseTimeNanoseconds"]), (1, offset + 5))

    def test_ftrace_beside_events_has_one_clock_sync(self) -> None:
        header, line = "# tracer: nop\n", SWITCH.format("1.000000")
        synced = f"{header} a-5 [000] 1.000000: {SYNC}1.0\n{line}"
        for text, events in [(synced, [event("i", "a", 1)]), (header + line, [])]:
            trace = {"systemTraceEvents": text, "traceEvents": events}
            self.assertEqual(copy(trace), trace)
        added = copy({"systemTraceEvents": header + line, "traceEvents": [event("i", "a", 1)]})
        self.assertRegex(added["systemTraceEvents"].replace(line, "L"), f"^{header}.*{SYNC}.*\nL$")

    def test_sort_is_suggested_where_viewers_go_wrong(self) -> None:
        def span(phase: str, name: str, ts: int) -> Event:
            return event(phase, name, ts, cat="c", id=1)

        stray = [event("B", "a", 0), event("E", "b", 1), event("E", "a", 2)]
        misread = [
            stray,
            [event("B", "a", 0), event("X", "b", 0, dur=3), event("E", "a", 4)],
            [span("b", "a", 0), span("b", "b", 1), span("e", "a", 2), span("e", "b", 3)],
            [event("X", "a", 1, dur=0), event("X", "b", 1, dur=3), event("s", "f", 1, id=1)]]
        plain = [
            [event("B", "a", 0), event("E", "a", 1)],
            [event("X", "child", 1, dur=1), event("X", "parent", 0, dur=3)],
            [span("b", "a", 1), span("e", "a", 2), span("b", "a", 0), span("e", "a", 3)]]
        for trace in misread + plain:
            self.assertEqual(messages(trace).count("--sort"), trace in misread, trace)
        self.assertIn("an end has no begin, and is copied as it is (once", messages(stray))
        self.assertEqual(copy(stray, "--repair"), copy(stray, "--sort"))
        self.assertEqual(len(copy(stray, "--sort")["traceEvents"]), 2)

    def test_sorting_puts_names_before_other_metadata(self) -> None:
        trace = [event("M", "thread_sort_index", 0, args={"sort_index": 1}),
                 event("M", "thread_name", 0, args={"name": "t"})]
        self.assertEqual([e["name"] for e in copy(trace, "--sort")["traceEvents"]],
                         ["thread_name", "thread_sort_index"])


class Parts(AcceptanceTest):
    def test_clipping_changes_only_times(self) -> None:
        name = event("M", "thread_name", 0, tid=9, args={"name": "idle"})
        trace = [event("I", "early", 0), event("C", "n", 1, args={"v": 1}),
                 event("C", "n", 2, args={"v": 2}), event("B", "open", 3, tid=3),
                 event("X", "x", 5, dur=10, cname="red"), event("I", "in", 12, pid="text"),
                 event("B", "b", 16, tid=0), event("E", "b", 30, tid=0, args={"r": 1}), name]
        self.assertEqual(copy(trace, "--begin", "10us", "--end", "20us"), [
            event("C", "n", 10, args={"v": 2}), event("B", "open", 10, tid=3),
            event("X", "x", 10, dur=5, cname="red"), trace[5], trace[6],
            event("E", "b", 20, tid=0, args={"r": 1}), name, event("E", "open", 20, tid=3)])

    def test_a_parent_clipped_to_its_child_goes_first(self) -> None:
        trace = [event("X", "child", 1, dur=8), event("X", "parent", 0, dur=10)]
        self.assertEqual(copy(trace, "--begin", "2us", "--end", "4us"),
                         [event("X", "parent", 2, dur=2), event("X", "child", 2, dur=2)])

    def test_a_profile_keeps_its_header_nodes_and_sample_times(self) -> None:
        def header(ts: int) -> Event:
            return event("P", "Profile", ts, id="0x1", args={"data": {"startTime": ts}})

        trace = [header(0), chunk(9, 1, [4, 4]), chunk(25, 2, [4, 4, 4]), chunk(40, 3, [9])]
        self.assertEqual(copy(trace, "--begin", "10us", "--end", "20us"),
                         [header(10), chunk(10, 1, []), chunk(20, 2, [2, 4])])

    def test_samples_and_ftrace_lines_are_cut(self) -> None:
        samples = [{"ts": ts * 10**6, "tid": 5, "sf": 1} for ts in (1, 3, 5)]
        lines = [SWITCH.format(f"{second}.000000000") for second in range(6)]
        trace = {"traceEvents": [], "samples": samples, "stackFrames": {"1": {"name": "f"}},
                 "systemTraceEvents": "# tracer: nop\n" + lines[1] + lines[3] + lines[5]}
        self.assertEqual(copy(trace, "--begin", "@2s", "--end", "@4s"),
                         {**trace, "samples": samples[1:2],
                          "systemTraceEvents": "# tracer: nop\n" + lines[2] + lines[3]})

    def test_each_piece_has_the_keys_and_metadata(self) -> None:
        name = event("M", "process_name", 0, args={"name": "p"})
        events = [event("I", "a", 0), event("I", "b", 10)]
        trace = {"distributedInfo": {"rank": 1}, "traceEvents": [name, *events], "z": 1}
        output = self.scratch("piece.json")
        traceconv("split", "-", "-o", output, "--every", "10us", stdin=json.dumps(trace).encode())
        self.assertEqual([json.loads(p.read_bytes()) for p in sorted(output.parent.iterdir())],
                         [{**trace, "traceEvents": [name, e]} for e in events])

    def test_a_merge_names_the_keys_that_it_drops(self) -> None:
        trace = {"distributedInfo": {}, "traceEvents": [event("i", "a", 1)], "z": 1}
        other = self.save("other.json", json.dumps(trace).encode())
        self.assertIn("left out: distributedInfo, z (", messages(trace, str(other)))

"""JSON output agrees with what Fuchsia's own converter made of the same trace."""

import json
from decimal import Decimal

import json_viewer
import strict_json
from harness import AcceptanceTest, corpus_file
from strict_json import JsonObject

TOLERANCE_NS = 2  # Fuchsia's converter works in doubles
COMPARED_KEYS = ("ph", "cat", "name", "pid", "tid", "s", "args")


def is_idle(thread: JsonObject) -> bool:
    return bool(thread["pid"] == 0 and thread["prio"] == 0)


def with_scope_restored(event: JsonObject) -> JsonObject:
    """An instant of process scope is kept on its thread, with the scope as an argument."""
    if event.get("args") == {"instant_scope": "process"}:
        return event | {"s": "p", "args": None}
    return event


class ExampleBenchmarkTest(AcceptanceTest):
    def setUp(self) -> None:
        super().setUp()
        reference = corpus_file("fuchsia/example_benchmark_expected.json").read_bytes()
        self.reference = json.loads(reference, parse_float=Decimal)
        trace = corpus_file("fuchsia/example_benchmark.fxt")
        self.output = self.convert(trace, "json").read_bytes()

    def system_events(self, phase: str) -> list[JsonObject]:
        events = [e for e in self.reference["systemTraceEvents"]["events"] if e["ph"] == phase]
        self.assertTrue(events)
        return events

    def test_events(self) -> None:
        streamed = self.convert(corpus_file("fuchsia/example_benchmark.fxt"), "json", "--stream")
        events = [e for e in strict_json.parse(streamed.read_bytes())["traceEvents"]
                  if e["ph"] != "M"]
        self.assertEqual(len(events), len(self.reference["traceEvents"]))
        for ours, theirs in zip(map(with_scope_restored, events), self.reference["traceEvents"]):
            self.assertEqual([ours.get(key) for key in COMPARED_KEYS],
                             [theirs.get(key) for key in COMPARED_KEYS])
            for key in ("ts", "dur"):
                error_ns = 1000 * abs(ours.get(key, 0) - theirs.get(key, 0))
                self.assertLessEqual(error_ns, TOLERANCE_NS, f"{ours} against {theirs}")

    def test_names(self) -> None:
        shown = json_viewer.view(self.output)
        thread_names = {thread.tid: name for thread, name in shown.thread_names.items()}
        for phase, key, names in (("p", "pid", shown.process_names), ("t", "tid", thread_names)):
            for event in self.system_events(phase):
                if 0 < event[key] < 2**31:
                    self.assertEqual(names.get(event[key]), event["name"])
                else:
                    self.assertIn(event["name"], names.values())

    def test_context_switches(self) -> None:
        # Of switches at one instant the last counts: those before it bridge a gap.
        switches = {(s.cpu, s.time): s for s in json_viewer.view(self.output).switches}
        reference = sorted(self.system_events("k"), key=lambda e: (e["cpu"], e["ts"]))
        self.assertEqual(len(switches), len(reference))
        for key, theirs in zip(sorted(switches), reference):
            ours = switches[key]
            self.assertEqual((ours.cpu, ours.incoming is None),
                             (theirs["cpu"], is_idle(theirs["in"])), theirs)
            self.assertLessEqual(abs(ours.time - 1000 * theirs["ts"]), TOLERANCE_NS, theirs)
            if ours.incoming and 0 < theirs["in"]["tid"] < 2**31:
                self.assertEqual(ours.incoming.tid, theirs["in"]["tid"], theirs)

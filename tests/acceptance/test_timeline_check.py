"""`check --timeline` names each fault of pairing, and `check` alone does not."""

import json

from harness import AcceptanceTest, traceconv
from test_summaries import OTHER_THREAD, THREAD, trace_of

import fxt

SLICES = [fxt.complete(10, 20, THREAD, "a"), fxt.complete(30, 40, OTHER_THREAD, "b")]
FLOW_BEGIN, FLOW_END = fxt.flow_begin(15, THREAD, "f", 1), fxt.flow_end(35, OTHER_THREAD, "f", 1)
FAULTS: list[tuple[str, list[fxt.Block]]] = [
    ("lost_end", [*SLICES, fxt.end(50, THREAD)]),
    ("lost_end", [*SLICES, fxt.async_end(50, THREAD, "span", 1)]),
    ("unfinished", [*SLICES, fxt.begin(50, THREAD, "c")]),
    ("unfinished", [*SLICES, fxt.async_begin(50, THREAD, "span", 1)]),
    ("overlap", [*SLICES, fxt.complete(15, 25, THREAD, "c")]),
    ("loose_flow", [*SLICES, FLOW_BEGIN]),
    ("loose_flow", [*SLICES, fxt.flow_begin(12, THREAD, "f", 1), FLOW_BEGIN, FLOW_END]),
    ("lost_flow_end", [*SLICES, FLOW_END]),
    ("unbound_flow", [*SLICES, fxt.flow_begin(5, THREAD, "f", 1), FLOW_END]),
    ("no_events", []),
]


def findings(trace: bytes, *options: str, status: int = 0) -> list[tuple[str, int]]:
    [file] = json.loads(traceconv("check", "-", "--json", *options, stdin=trace, status=status))[
        "files"
    ]
    return [(finding["kind"], finding["count"]) for finding in file["findings"]]


class TimelineCheckTest(AcceptanceTest):
    def test_each_fault(self) -> None:
        for kind, records in FAULTS:
            with self.subTest(kind):
                trace = trace_of(*records)
                self.assertEqual(findings(trace, "--strict"), [])
                self.assertEqual(findings(trace, "--timeline"), [(kind, 1)])
                self.assertIn(
                    kind.encode(),
                    traceconv("check", "-", "--timeline", "--strict", "-q", stdin=trace, status=1),
                )

    def test_sound_traces_pass_in_each_format(self) -> None:
        deep = [fxt.complete(100 + n, 999 - n, THREAD, "deep") for n in range(300)]
        for records in ([*SLICES, FLOW_BEGIN, FLOW_END, *deep], [fxt.instant(1, THREAD, "alone")]):
            for form in ("fxt", "json", "perfetto"):
                trace = traceconv("-", f"--to={form}", stdin=trace_of(*records))
                self.assertEqual(findings(trace, "--timeline", "--strict"), [], form)

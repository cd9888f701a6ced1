"""Chrome DevTools and speedscope show each slice of the JSON output, with its duration."""

import json
import re
import subprocess
from pathlib import Path

from fxt_meaning import meaning_of
from harness import (FIXTURES, HANG_SECONDS, AcceptanceTest, expected_status, fixture_files,
                     read_plain, setting, traceconv)
from test_viewers import DUPLICATES, fixtures
from timeline import OPEN

FIGURE = re.compile(r"(\w+)=(-?\d+)")


def shown_by_viewers(outputs: list[Path]) -> tuple[dict[Path, dict[str, int]], str]:
    """The figures for each file, and the errors. One call takes all, as it starts a browser."""
    result = subprocess.run([setting("VIEWERS"), *outputs], capture_output=True, text=True,
                            timeout=HANG_SECONDS)
    lines = [line.partition(" devtools=") for line in result.stdout.splitlines()]
    return {Path(path): {key: int(value) for key, value in FIGURE.findall(mark + rest)}
            for path, mark, rest in lines}, result.stderr


def thread_slices(trace: Path) -> list[int]:
    """Their durations. The independent readers cannot tell one of no length from an instant."""
    table = traceconv(trace, "--to", "jsonl", status=expected_status(trace))
    return [row["duration_ns"] if row["finished"] else OPEN
            for row in map(json.loads, table.splitlines()) if not row["async"]]


class DevToolsAndSpeedscopeTest(AcceptanceTest):
    def setUp(self) -> None:
        super().setUp()
        setting("VIEWERS")

    def assert_shows(self, shown: dict[str, int], durations: list[int]) -> None:
        """A slice that never ends has no duration to show, and a viewer may leave it out."""
        ended = [duration for duration in durations if duration != OPEN]
        self.assertIn(shown["devtools"], range(len(ended), len(durations) + 1))
        if OPEN in durations:
            self.assertGreaterEqual(shown["devtools_ns"], sum(ended))
        else:
            self.assertEqual(shown["devtools_ns"], sum(ended))
        # speedscope cannot nest slices of no length.
        lasting = sum(duration > 0 for duration in durations)
        self.assertIn(shown["speedscope"], range(lasting, len(durations) + 1))
        if 0 not in durations:
            self.assertEqual(shown["speedscope_ignored_ends"], 0)

    def test_fixtures(self) -> None:
        traces = [path for path in fixture_files() if path.name not in DUPLICATES]
        traces += sorted(FIXTURES.glob("*.pftrace"))
        durations = {trace: thread_slices(trace) for trace in traces}
        for trace in fixtures():
            self.assertCountEqual([duration for duration in durations[trace] if duration > 0],
                                  [item.duration for item in meaning_of(read_plain(trace)).slices
                                   if item.thread and item.duration > 0], trace.name)
        # speedscope refuses a trace that has no slice.
        outputs = {trace: self.convert(trace, "json") for trace in traces if any(durations[trace])}
        self.assertIn(FIXTURES / "demo.ftf", outputs)
        shown, errors = shown_by_viewers(list(outputs.values()))
        self.assertCountEqual(shown, outputs.values(), errors)
        for trace, output in outputs.items():
            with self.subTest(trace.name):
                self.assertEqual([line for line in errors.splitlines() if str(output) in line], [])
                self.assert_shows(shown[output], durations[trace])


class DevToolsEventsTest(AcceptanceTest):
    def phases(self, category: str) -> list[str]:
        events = [{"ph": "X", "pid": 1, "tid": 1, "ts": start, "dur": 5, "name": "Paint",
                   "cat": category} for start in (0, 5)]
        output = traceconv("-", "--sort", "--to=json", stdin=json.dumps(events).encode())
        return [event["ph"] for event in json.loads(output)["traceEvents"] if event["ph"] != "M"]

    def test_they_stay_whole_where_others_that_touch_become_pairs(self) -> None:
        self.assertEqual(self.phases("devtools.timeline"), ["X", "X"])
        self.assertEqual(self.phases("other"), ["B", "E", "B", "E"])

"""`stats` over many inputs and on busy threads, and flame graphs of a merge."""

import json
import random
from operator import itemgetter
from pathlib import Path

from harness import FIXTURES, AcceptanceTest, traceconv
from test_summaries import OTHER_THREAD, THREAD, Row, by_name, stats, timing_of, trace_of

import fxt


def compilation(headers: dict[str, int]) -> bytes:
    """As clang writes one, in microseconds. Every run has the same ids."""
    events, now = [], 0
    for header, time in headers.items():
        events.append(
            {
                "ph": "X",
                "pid": 7,
                "tid": 7,
                "ts": now,
                "dur": time,
                "name": "Source",
                "args": {"detail": header},
            }
        )
        now += time
    events += [
        {"ph": "X", "pid": 7, "tid": 7, "ts": 0, "dur": now + 5, "name": "Frontend"},
        {"ph": "M", "pid": 7, "tid": 7, "name": "process_name", "args": {"name": "clang"}},
    ]
    return json.dumps({"traceEvents": events}).encode()


class PoolingTest(AcceptanceTest):
    def build(self, count: int) -> tuple[list[Path], dict[str, list[int]]]:
        chance = random.Random(1)
        times: dict[str, list[int]] = {f"{letter}.h": [] for letter in "abcdef"}
        paths = []
        for number in range(count):
            headers = {name: chance.randrange(1, 999) for name in chance.sample(list(times), 3)}
            paths.append(self.save(f"{number}.json", compilation(headers)))
            for name, time in headers.items():
                times[name].append(1000 * time)
        return paths, times

    def test_the_costliest_headers_of_hundreds_of_files(self) -> None:
        paths, times = self.build(200)
        report = json.loads(
            traceconv("stats", *paths, "--json", "--name-by=detail", "--only=Source")
        )
        expected: list[Row] = [
            {"name": f"Source: {name}", "total_ns": sum(own), "self_ns": sum(own), **timing_of(own)}
            for name, own in times.items()
        ]
        self.assertEqual(
            report["by_total"], sorted(expected, key=itemgetter("total_ns"), reverse=True)
        )
        self.assertEqual(
            (report["files"], report["slice_count"], report["process_count"]),
            (list(map(str, paths)), 800, 200),
        )
        self.assertEqual(report["bytes"], sum(path.stat().st_size for path in paths))
        self.assertEqual(sum(kind["bytes"] for kind in report["kinds"]), report["bytes"])

    def test_formats_mix(self) -> None:
        paths = [
            FIXTURES / name for name in ("demo.ftf", "track-events.pftrace", "every-phase.json")
        ]
        alone = [stats(path.read_bytes()) for path in paths]
        pooled = json.loads(traceconv("stats", *paths, "--json", "--top=1000"))
        self.assertEqual(pooled["format"], "mixed")
        for field in ("events", "duration_ns", "slice_ns", "async_count", "thread_count"):
            self.assertEqual(pooled[field], sum(report[field] for report in alone), field)
        for field in ("threads", "busy"):
            self.assertCountEqual(
                pooled[field],
                [
                    row | {"input": number}
                    for number, report in enumerate(alone)
                    for row in report[field]
                ],
            )

    def test_stacks_of_a_merge_pool_by_name(self) -> None:
        paths, times = self.build(20)
        self.assertEqual(
            traceconv(*paths, "--to=folded").decode().splitlines(),
            [
                "clang;Frontend 100000",
                f"clang;Frontend;Source {sum(sum(own) for own in times.values())}",
            ],
        )

    def test_busy_shares_and_gaps(self) -> None:
        kernels = [
            (100, 200, "a"),
            (150, 300, "overlaps"),
            (120, 130, "inner"),
            (300, 400, "touches"),
            (410, 420, "b"),
            (470, 480, "c"),
            (500, 510, "d"),
            (540, 600, "e"),
        ]
        trace = trace_of(
            fxt.begin(0, OTHER_THREAD, "unfinished"),
            fxt.instant(1000, THREAD, "last"),
            *(fxt.complete(start, end, THREAD, name) for start, end, name in kernels),
        )
        host, stream = stats(trace)["busy"]
        self.assertEqual((host["tid"], host["busy_share"], host["gaps"]), (3, 1, []))
        self.assertEqual((stream["busy_ns"], stream["busy_share"]), (390, 0.39))
        self.assertEqual(
            [(gap["start_ns"], gap["duration_ns"], gap["next"]) for gap in stream["gaps"]],
            [(420, 50, "c"), (510, 30, "e"), (480, 20, "d")],
        )
        [stream] = stats(trace, "--tid=2", "--begin=350ns", "--for=100ns")["busy"]
        self.assertEqual((stream["busy_share"], len(stream["gaps"])), (0.6, 1))

    def test_only_keeps_self_times_and_a_filter_does_not(self) -> None:
        trace = trace_of(
            fxt.complete(0, 100, THREAD, "outer"), fxt.complete(10, 40, THREAD, "inner")
        )
        for option, time in (("--only=outer", 70), ("--name=outer", 100)):
            self.assertEqual(
                by_name(stats(trace, option)["by_self"], "self_ns"), {"outer": (time,)}
            )

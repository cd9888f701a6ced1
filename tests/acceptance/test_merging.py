"""Merged traces keep every slice, and their inputs stay apart."""

import json
from collections import Counter
from pathlib import Path

from clipping import FORMATS, arrows, links, shapes, view
from fxt_meaning import meaning_of
from harness import FIXTURES, STATUS_DAMAGED, AcceptanceTest, setting, traceconv
from random_trees import Style, random_trace
from timeline import Timeline

import fxt

THREAD = (1, 2)
WALL_TIME = 1_700_000_000 * 10**9


def lengths(shown: Timeline) -> Counter[tuple[str, int]]:
    return Counter((item.name, item.duration) for item in shown.slices)


class MergeTest(AcceptanceTest):
    def trace(self, name: str, *records: fxt.Block) -> Path:
        return self.save(name, fxt.encode([*fxt.preamble(), *records]))

    def merge(
        self, *arguments: str | Path, extension: str = "json", in_perfetto: bool = False
    ) -> Timeline:
        output = self.scratch(f"all.{extension}")
        traceconv(*arguments, "-o", output)
        return view(output, in_perfetto)

    def test_traces_with_the_same_ids_lose_no_slice_and_join_no_flow(self) -> None:
        traces = [
            random_trace(seed, [Style(0.5), Style(0, True), Style(1)], roots=6) for seed in range(3)
        ]
        held = [meaning_of(trace) for trace in traces]
        first, second, third = (self.save(f"{n}.fxt", trace) for n, trace in enumerate(traces))
        inputs = [first, self.convert(second, "json", "--sort"), self.convert(third, "pftrace")]

        def check(extension: str) -> None:
            shown = self.merge(*inputs, extension=extension)
            self.assertEqual(shown.errors, {})
            self.assertEqual(shapes(shown.slices), shapes(s for one in held for s in one.slices))
            self.assertEqual(links(shown.arrows), links(a for one in held for a in one.arrows))
            for source, target in shown.arrows:
                assert source.thread and target.thread
                self.assertEqual(source.thread.pid, target.thread.pid)

        self.check_each(FORMATS, check)

    def test_processes_and_colliding_threads_are_labelled(self) -> None:
        a = self.trace(
            "a.fxt",
            fxt.process_name(1, "app"),
            fxt.thread_name(THREAD, "main"),
            fxt.instant(1, THREAD, "a"),
        )
        b = self.trace(
            "b.fxt",
            fxt.instant(1, THREAD, "b"),
            fxt.process_name(5, "alone"),
            fxt.thread_name((5, 6), "free"),
            fxt.instant(1, (5, 6), "c"),
        )
        for extension in FORMATS:
            shown = self.merge(a, b, extension=extension)
            places = {
                item.name: (shown.process_names[item.thread.pid], shown.thread_names[item.thread])
                for item in shown.slices
                if item.thread and item.thread.pid
            }
            self.assertEqual(
                places,
                {
                    "a": ("app (a.fxt)", "main"),
                    "c": ("alone (b.fxt)", "free"),
                    "b": ("pid 1 (b.fxt)", "tid 2 (b.fxt)"),
                },
            )
        self.assertEqual({item.name for item in self.merge(a, b, "--pid", "1").slices}, {"a", "b"})

    def test_processes_with_neither_id_nor_name_are_labelled(self) -> None:
        inputs = [
            self.save(name, b'[{"ph": "i", "name": "i", "ts": 1}]') for name in ("a.json", "b.json")
        ]
        self.assertCountEqual(
            self.merge(*inputs).process_names.values(),
            ["unknown process (a.json)", "unknown process (b.json)"],
        )

    def test_filters_go_by_the_names_that_the_inputs_give(self) -> None:
        def trace(name: str) -> Path:
            events = [
                {"ph": "M", "name": "thread_name", "pid": 1, "tid": 2, "args": {"name": "main"}},
                {"ph": "i", "name": f"{name} main", "pid": 1, "tid": 2, "ts": 1},
                {"ph": "i", "name": f"{name} span", "pid": "Spans", "tid": "Steps", "ts": 1},
            ]
            return self.save(f"{name}.json", json.dumps(events).encode())

        for options, kept in {
            "--thread main": "main",
            "--pid Spans": "span",
            "--exclude-thread main": "span",
        }.items():
            shown = self.merge(trace("a"), trace("b"), *options.split())
            self.assertCountEqual([item.name for item in shown.slices], [f"a {kept}", f"b {kept}"])

    def test_spans_counters_and_cpus_stay_apart(self) -> None:
        def trace(name: str, start: int) -> Path:
            return self.trace(
                name,
                fxt.async_begin(start, THREAD, "span", 1),
                fxt.async_end(start + 100, THREAD, "span", 1),
                fxt.counter(start, THREAD, "heap", 1, fxt.int64("used", start)),
                fxt.context_switch(start, 0, 0, 3, 2),
                fxt.context_switch(start + 100, 0, 2, 3, 0),
            )

        for extension in FORMATS:
            shown = self.merge(trace("a.fxt", 10), trace("b.fxt", 50), extension=extension)
            self.assertEqual(shapes(shown.slices), {("span", 10, 100): 1, ("span", 50, 100): 1})
            self.assertEqual(
                sorted(series.points for series in shown.counters.values()),
                [[(10, 10)], [(50, 50)]],
            )
            self.assertEqual(
                [(run.cpu, run.start, run.duration) for run in shown.runs()],
                [(0, 10, 100), (1, 50, 100)],
            )
            self.assertEqual(len({run.thread.tid for run in shown.runs()}), 2)

    def test_alignment(self) -> None:
        a = self.trace(
            "a.fxt", fxt.anchored_tick_rate(10**9, 1000, WALL_TIME), fxt.instant(1500, THREAD, "a")
        )
        late_anchor = {
            "traceEvents": [{"ph": "i", "pid": 1, "tid": 2, "ts": 0.2, "name": "b"}],
            "baseTimeNanoseconds": WALL_TIME + 7000,
        }
        b = self.save("b.json", json.dumps(late_anchor).encode())
        c = self.trace("c.fxt", fxt.instant(30, THREAD, "c"))
        cases: list[tuple[list[str | Path], list[int]]] = [
            ([a, b], [1500, 8200]),
            ([b, a], [0, 6700]),  # moved later, since FXT has no negative times
            ([a, b, c], [1500, 200, 30]),
            ([a, b, "--align", "none"], [1500, 200]),
            ([a, b, c, "--align", "start"], [1500, 1500, 1500]),
            ([a, b, "--shift", "b.json=-1us"], [1500, 7200]),
            ([c, "--shift", f"{c}=1s"], [10**9 + 30]),
        ]
        for arguments, starts in cases:
            shown = self.merge(*arguments, extension="fxt")
            self.assertEqual(
                [s.start for s in sorted(shown.slices, key=lambda s: s.name)], starts, arguments
            )
        self.assertEqual(self.merge(a, b).wall_time_of_zero, WALL_TIME - 1000)

    def test_an_early_mapping_does_not_move_the_first_input(self) -> None:
        a = self.trace("a.fxt", fxt.instant(100, THREAD, "a"))
        b = self.trace(
            "b.fxt",
            fxt.module(0, THREAD, 1, "libc.so", b"id"),
            fxt.mapping(0, THREAD, 1, start=4096, size=4096, module_address=0, flags=5),
            fxt.backtrace(9000, THREAD, 4100),
        )
        shown = self.merge(a, b, "--align", "start", extension="pftrace")
        self.assertEqual(shapes(shown.slices), {("a", 100, 0): 1})
        self.assertEqual([sample.frames for sample in shown.samples], [(("libc.so", 4),)])

    def test_the_table_has_each_row_s_file_and_its_own_ids(self) -> None:
        inputs = [self.trace(name, fxt.complete(1, 2, THREAD, name)) for name in ("a", "b")]
        rows = [json.loads(line) for line in traceconv(*inputs, "--to", "jsonl").splitlines()]
        self.assertCountEqual(
            [(row["file"], row["name"], row["pid"], row["tid"]) for row in rows],
            [(str(path), path.name, *THREAD) for path in inputs],
        )

    def test_hundreds_of_inputs(self) -> None:
        inputs = [
            self.trace(f"{n}.fxt", fxt.complete(n, 1000, THREAD, f"s{n}")) for n in range(300)
        ]
        shown = self.merge(*inputs, extension="pftrace")
        self.assertEqual(shapes(shown.slices), {(f"s{n}", n, 1000 - n): 1 for n in range(300)})
        self.assertEqual(len(set(shown.process_names.values())), 300)

    def test_a_blob_that_is_cut_does_not_spoil_what_follows(self) -> None:
        whole = self.trace("a.fxt", fxt.large_blob_event(1, THREAD, "blob", bytes(range(1, 201))))
        cut = self.save("cut.fxt", whole.read_bytes()[:-100])
        output = self.scratch("all.fxt")
        traceconv(cut, FIXTURES / "every-record.fxt", "-o", output, status=STATUS_DAMAGED)
        traceconv("check", output)

    def test_a_blob_stays_whole_when_the_trace_is_moved_and_sorted_again(self) -> None:
        mixed = [fxt.begin(0, THREAD, "pair"), fxt.complete(1, 2, THREAD, "complete")]
        source = self.trace("a.fxt", *mixed, fxt.large_blob_event(5, THREAD, "blob", b"payload"))
        output = self.scratch("moved.fxt")
        traceconv(source, "--shift", "a.fxt=-3ns", "-o", output)
        traceconv("check", "--strict", output)

    def check_in_perfetto(self, *inputs: Path) -> None:
        alone = [view(self.convert(source, "pftrace"), in_perfetto=True) for source in inputs]
        shown = self.merge(*inputs, extension="pftrace", in_perfetto=True)
        self.assertEqual(lengths(shown), sum(map(lengths, alone), Counter()))
        self.assertEqual(arrows(shown), sum(map(arrows, alone), Counter()))

    def test_real_traces_in_perfetto(self) -> None:
        corpus = setting("TRACECONV_CORPUS")
        setting("TRACE_PROCESSOR")
        pairs = [
            ("json/kineto-rank0.json.gz", "json/kineto-rank1.json.gz"),
            ("fxt/fuchsia/simple_trace.fxt", "json/chrome-flows.json"),
        ]
        self.check_each(
            pairs, lambda pair: self.check_in_perfetto(*(corpus / name for name in pair))
        )

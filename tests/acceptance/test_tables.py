"""Each table holds what the trace does, and Parquet gives its readers the rows of JSON Lines."""

import json
import math
import os
import random
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import crossing
from harness import (FIXTURES, IS_EXHAUSTIVE, AcceptanceTest, is_sampled, run, setting,
                     traceconv)

import fxt
import pftrace

Row = dict[str, Any]

MANUAL = FIXTURES.parent / "docs" / "tables.md"
TABLES = ("slices", "counters", "instants", "flows", "samples", "sched")
MAIN, WORKER = (1, 2), (1, 3)
NAMES = [fxt.process_name(1, "app"), fxt.thread_name(MAIN, "main"),
         fxt.thread_name(WORKER, "worker")]
GROUP_ROWS = 131072
BLOCKED = 3
UNIT, BYTES, COUNTER, COUNTER_VALUE = 3, 3, 4, 30  # in Perfetto's schema


def rows_in(lines: bytes) -> list[Row]:
    return [json.loads(line) for line in lines.split(b"\n")[:-1]]


def rows_of(source: Path, table: str, *options: str) -> list[Row]:
    return rows_in(traceconv(source, "--table", table, "--to", "jsonl", *options))


def pick(rows: Iterable[Row], *columns: str) -> list[tuple[Any, ...]]:
    return [tuple(row[column] for column in columns) for row in rows]


class TableTest(AcceptanceTest):
    def trace(self, *records: fxt.Block) -> Path:
        return self.save("in.fxt", fxt.encode([*fxt.preamble(), *NAMES, *records]))

    def duckdb(self) -> str:
        program = os.environ.get("DUCKDB") or shutil.which("duckdb")
        if not program:
            self.skipTest("duckdb is not on PATH, and DUCKDB is not set")
        return program


class RowsTest(TableTest):
    def test_slices_have_ids_parents_and_tracks(self) -> None:
        trace = self.trace(
            fxt.complete(20, 30, MAIN, "child"), fxt.complete(10, 50, MAIN, "parent"),
            fxt.complete(40, 60, MAIN, "across"), fxt.complete(41, 61, (1, 9), "unnamed"),
            fxt.complete(42, 62, (1, 9), "across"), fxt.async_begin(70, MAIN, "request", 7),
            fxt.async_begin(71, WORKER, "query", 7), fxt.async_end(72, WORKER, "query", 7),
            fxt.async_end(80, MAIN, "request", 7))
        self.assertEqual(sorted(pick(rows_of(trace, "slices"), "id", "parent_id", "name", "track")),
                         [(1, 0, "parent", "main"), (2, 1, "child", "main"),
                          (3, 0, "across", "main (overlap 1)"), (4, 0, "unnamed", ""),
                          (5, 0, "across", "(overlap 1)"), (6, 0, "request", "request"),
                          (7, 6, "query", "request")])

    def test_children_add_up_to_what_their_parents_lack(self) -> None:
        rows = rows_of(FIXTURES / "thumbnails.fxt", "slices")
        inside: Counter[int] = Counter()
        for row in rows:
            inside[row["parent_id"]] += row["duration_ns"]
        self.assertEqual(sorted(row["id"] for row in rows), list(range(1, 161)))
        self.assertEqual([row["duration_ns"] - inside[row["id"]] for row in rows],
                         [row["self_ns"] for row in rows])

    def test_tracks_of_a_tree_and_their_units(self) -> None:
        tree = self.save("in.pftrace", b"".join([
            pftrace.named_track(1, 0, "GPU 0"), pftrace.named_track(2, 1, "Queue"),
            pftrace.counter_track(3, 1, "Memory", pftrace.number(UNIT, BYTES)),
            pftrace.span(10, 20, 2, "gemm"),
            pftrace.packet(pftrace.at(15), pftrace.event(COUNTER, pftrace.on(3),
                                                         pftrace.number(COUNTER_VALUE, 7)))]))
        self.assertEqual(pick(rows_of(tree, "slices"), "name", "track"), [("gemm", "GPU 0 / Queue")])
        self.assertEqual(pick(rows_of(tree, "counters"), "name", "int_value", "unit"),
                         [("GPU 0 / Memory (bytes)", 7, "bytes")])

    def test_counters_keep_large_integers(self) -> None:
        values = [fxt.int64("exact", 2**53 + 1), fxt.uint64("huge", 2**64 - 1),
                  fxt.double("part", -2.5), fxt.double("nan", math.nan),
                  fxt.double("low", -math.inf), fxt.double("high", 1e30), fxt.uint32("small", 4),
                  fxt.string("text", "no value")]
        rows = rows_of(self.trace(fxt.counter(5, MAIN, "heap", 9, *values)), "counters")
        self.assertEqual(set(pick(rows, "process", "name", "counter_id", "time_ns")),
                         {("app", "heap", 9, 5)})
        self.assertEqual(pick(rows, "series", "value", "int_value"),
                         [("exact", 2.0**53, 2**53 + 1), ("huge", 2.0**64, 2**63 - 1),
                          ("part", -2.5, -2), ("nan", "NaN", 0), ("low", "-Infinity", -2**63),
                          ("high", 1e30, 2**63 - 1), ("small", 4.0, 4)])

    def test_instants_of_each_kind(self) -> None:
        trace = self.trace(fxt.log(4, WORKER, "hello"), fxt.async_instant(3, MAIN, "step", 7),
                           fxt.instant(1, MAIN, "tick", fxt.int32("n", 1)),
                           fxt.instant(2, MAIN, "all", scope=2),
                           fxt.large_blob_event(5, MAIN, "image", b"bytes"))
        self.assertEqual(pick(rows_of(trace, "instants"), "time_ns", "name", "kind", "track", "args"),
                         [(1, "tick", "thread", "main", '{"n":1}'), (2, "all", "global", "", "{}"),
                          (3, "step", "async", "step", "{}"), (4, "hello", "log", "worker", "{}"),
                          (5, "image", "thread", "main", "{}")])

    def test_a_flow_has_a_row_for_each_arrow(self) -> None:
        trace = self.trace(
            fxt.complete(10, 20, MAIN, "send"), fxt.flow_begin(11, MAIN, "job", 5),
            fxt.complete(30, 40, WORKER, "work"), fxt.flow_step(31, WORKER, "job", 5),
            fxt.flow_end(50, MAIN, "job", 5), fxt.flow_begin(60, MAIN, "again", 5),
            fxt.flow_end(61, WORKER, "again", 5), fxt.flow_begin(70, MAIN, "never", 6))
        self.assertEqual(
            pick(rows_of(trace, "flows"), "flow_id", "from_thread", "from_slice",
                 "from_slice_start_ns", "from_time_ns", "thread", "slice", "slice_start_ns",
                 "time_ns"),
            [(1, "main", "send", 10, 11, "worker", "work", 30, 31),
             (1, "worker", "work", 30, 31, "main", "", 50, 50),
             (2, "main", "", 60, 60, "worker", "", 61, 61)])

    def test_turns_on_cpus(self) -> None:
        trace = self.trace(
            fxt.context_switch(10, 1, 0, BLOCKED, 2), fxt.context_switch(15, 0, 0, BLOCKED, 3),
            fxt.context_switch(20, 1, 2, BLOCKED, 0), fxt.context_switch(30, 1, 0, BLOCKED, 2),
            fxt.context_switch(35, 1, 8, BLOCKED, 0), fxt.instant(50, MAIN, "last"))
        self.assertEqual(pick(rows_of(trace, "sched"), "cpu", "pid", "thread", "start_ns",
                              "duration_ns", "end_state", "finished"),
                         [(1, 1, "main", 10, 10, "S", True), (1, 1, "main", 30, 5, "", True),
                          (0, 1, "worker", 15, 35, "", False)])

    def test_samples(self) -> None:
        trace = self.trace(fxt.backtrace(9, WORKER, 0x30, 0x20), fxt.backtrace(4, MAIN))
        self.assertEqual(pick(rows_of(trace, "samples"), "thread", "time_ns", "name", "stack"),
                         [("main", 4, "", "[]"), ("worker", 9, "0x30", '["0x20","0x30"]')])
        counts = self.save("in.folded", b"main;parse 3 5\nmain 7 1\n")
        columns = ("name", "depth", "timed", "weight", "weight_type")
        self.assertEqual(pick(rows_of(counts, "samples", "--weight", "before", "--samples"), *columns),
                         [("parse", 2, False, 3, "before/count"), ("main", 1, False, 7, "before/count")])

    def test_cuts_and_filters_apply(self) -> None:
        trace = self.trace(*(fxt.instant(time, thread, "tick")
                             for time in range(5) for thread in (MAIN, WORKER)))
        rows = rows_of(trace, "instants", "--begin", "2ns", "--end", "4ns", "--thread", "w*")
        self.assertEqual(pick(rows, "thread", "time_ns"), [("worker", 2), ("worker", 3)])

    def test_a_length_past_63_bits_is_exact_or_reported(self) -> None:
        trace = self.save("in.json", b"""[{"ph":"B","name":"a","ts":-4e15,"pid":1,"tid":1},
                                          {"ph":"E","ts":6e15,"pid":1,"tid":1}]""")
        self.assertEqual(pick(rows_of(trace, "slices"), "duration_ns"), [(10**19,)])
        traceconv(trace, "--to", "parquet", "--strict", status=1)

    def test_only_a_table_takes_the_option(self) -> None:
        traceconv(FIXTURES / "demo.ftf", "--table", "flows", "--to", "json", status=2)
        traceconv(FIXTURES / "demo.ftf", "--table", "rows", "--to", "jsonl", status=2)

    def test_real_traces_agree_with_the_suites_own_reading(self) -> None:
        def check(name: str) -> None:
            source = setting("TRACECONV_CORPUS") / name
            held = crossing.meaning_for("json", crossing.records_of(source))
            self.assertCountEqual(
                pick(rows_of(source, "counters"), "time_ns", "value"),
                [point for series in held.counters.values() for point in series.points])
            self.assertCountEqual(
                pick((row for row in rows_of(source, "sched")
                      if row["finished"] and row["duration_ns"]), "tid", "cpu", "start_ns",
                     "duration_ns"), [(turn.thread.tid, *turn[1:]) for turn in held.runs()])
            self.assertCountEqual(
                pick(rows_of(source, "flows"), "from_slice", "from_slice_start_ns", "slice",
                     "slice_start_ns"), [(a.name, a.start, b.name, b.start) for a, b in held.arrows])
            self.assertTrue(held.counters or held.switches or held.arrows)

        setting("TRACECONV_CORPUS")
        self.check_each(["perfetto/android-ftrace.pftrace", "fxt/fuchsia/example_benchmark.fxt",
                         "json/kineto-cuda-alexnet.json.gz"], check)


def spelled(value: Any) -> Any:
    """As JSON Lines has it."""
    if isinstance(value, float) and (not math.isfinite(value) or 0 < abs(value) < 2.0**-1022):
        return json.dumps(value)
    return value


def range_of(values: Sequence[Any]) -> list[Any] | None:
    known = [value.encode() if isinstance(value, str) else value for value in values
             if value == value]
    if not known or isinstance(known[0], bytes) and max(len(min(known)), len(max(known))) > 256:
        return None
    return [end.decode() if isinstance(end, bytes) else end for end in (min(known), max(known))]


class ParquetTest(TableTest):
    def write_both(self, sources: Iterable[Path], tables: Sequence[str]) -> list[Path]:
        """Beside each Parquet file lies the same table as JSON Lines."""
        folder, written = self.scratch(""), []
        for number, source in enumerate(sources):
            for table in tables:
                path = folder / f"{number}-{source.name}-{table}.parquet"
                statuses = {subprocess.run([setting("TRACECONV"), source, "--table", table, "-o",
                                            str(output)], capture_output=True).returncode
                            for output in (path, f"{path}.jsonl")}
                self.assertIn(statuses, ({0}, {1}, {3}), path.name)
                written += [path] if statuses != {1} else []
        self.assertTrue(written)
        return written

    def check_in_pyarrow(self, paths: list[Path]) -> list[Any]:
        run(setting("PYARROW_PYTHON"), Path(__file__).with_name("pyarrow_rows.py"), *paths)
        groups = []
        for path in paths:
            with self.subTest(path.name):
                read = json.loads(Path(f"{path}.pyarrow").read_bytes())
                rows, columns = rows_in(Path(f"{path}.jsonl").read_bytes()), read["columns"]
                self.assertEqual(list(columns), list(rows[0] if rows else read["types"]))
                for name, values in columns.items():
                    self.assertTrue([*map(spelled, values)] == [row[name] for row in rows], name)
                start = 0
                for count, ranges in read["groups"]:
                    self.assertEqual(ranges, [range_of(values[start:start + count])
                                              for values in columns.values()])
                    start += count
                groups.append([count for count, _ in read["groups"]])
        return groups

    def check_in_duckdb(self, paths: list[Path]) -> None:
        script = "".join(f"""
            CREATE OR REPLACE TABLE lines AS FROM '{path}' LIMIT 0;
            COPY lines FROM '{path}.jsonl' (FORMAT json);
            SELECT (SELECT count(*) FROM '{path}'),
              (SELECT count(*) FROM (FROM lines EXCEPT ALL FROM '{path}'));""" for path in paths)
        counts = run(self.duckdb(), "-csv", "-noheader", "-bail", stdin=script.encode()).split()
        self.assertEqual(len(counts), len(paths))
        for path, count in zip(paths, counts):
            lines = Path(f"{path}.jsonl").read_bytes().count(b"\n")
            self.assertEqual(count.decode(), f"{lines},0", path.name)

    def check(self, sources: Iterable[Path], tables: Sequence[str] = TABLES) -> list[Any]:
        setting("PYARROW_PYTHON")
        paths = self.write_both(sources, tables)
        self.check_in_duckdb(paths)
        return self.check_in_pyarrow(paths)

    def test_fixtures(self) -> None:
        names = ("demo.ftf", "every-record.fxt", "text.fxt", "big-ids.fxt", "epoch.fxt",
                 "flows.fxt", "every-phase.json", "sched.pftrace")
        self.assertIn([], self.check(FIXTURES / name for name in names))

    def test_real_traces(self) -> None:
        files = [path for path in sorted(setting("TRACECONV_CORPUS").rglob("*"))
                 if path.is_file() and not is_sampled(path)
                 and (IS_EXHAUSTIVE or path.parent.name != "viewer-cases")]
        self.check_each([tuple(files[::2]), tuple(files[1::2])], self.check)

    def test_steps_of_every_width_and_pages_of_every_length(self) -> None:
        chance = random.Random(1)
        sources = [self.trace(*(fxt.counter(n, MAIN, f"c{chance.getrandbits(bits) % 300}", 0,
                                            fxt.int64("v", chance.getrandbits(bits) - 2**bits // 2),
                                            fxt.double("d", chance.choice([0.0, math.nan, 1.5])))
                                for n in range(count)))
                   for bits, count in ((0, 1), (1, 16), (7, 17), (8, 64), (15, 65), (22, 2048),
                                       (23, 2049), (24, 300), (32, 300), (64, 300))]
        self.check(sources, ["counters"])

    def test_groups_are_bounded_by_rows_and_by_text(self) -> None:
        many = self.trace(*(fxt.instant(n, MAIN, f"{n % 70000}") for n in range(GROUP_ROWS + 1)))
        long = self.trace(*(fxt.instant(n, MAIN, f"{n}".ljust(30000)) for n in range(100)))
        self.assertEqual(self.check([many, long], ["instants"]), [[GROUP_ROWS, 1], [70, 30]])
        self.assertEqual(len({traceconv(many, "--table=instants", "--to=parquet", *options)
                              for options in (["-j1"], ["-j5"], ["--memory=1M"])}), 1)


class ManualTest(TableTest):
    def blocks_of(self, language: str) -> list[str]:
        return re.findall(rf"^```{language}\n(.*?)^```", MANUAL.read_text(),
                          re.DOTALL | re.MULTILINE)

    def test_each_column_is_described(self) -> None:
        described = set(re.findall(r"`(\w+)`", MANUAL.read_text()))
        for table in TABLES:
            rows = [row for name in ("every-record.fxt", "flows.fxt")
                    for row in rows_of(FIXTURES / name, table)]
            self.assertEqual({table, *rows[0]} - described, set())

    def test_the_queries_run_in_duckdb(self) -> None:
        folder = self.scratch("tables")
        folder.mkdir()
        self_times: Counter[str] = Counter()
        for name in ("thumbnails.fxt", "demo.ftf", "epoch.fxt", "text.fxt", "big-ids.fxt"):
            traceconv(FIXTURES / name, "-o", folder / f"{name}.parquet")
            for row in rows_of(FIXTURES / name, "slices"):
                self_times[row["name"]] += 0 if row["async"] else row["self_ns"]
        hottest, slowest, callers, copies = (
            json.loads(run(self.duckdb(), "-json", "-c", sql.replace("'tables/", f"'{folder}/")))
            for sql in self.blocks_of("sql"))
        self.assertEqual((hottest[0]["name"], int(hottest[0]["self_ns"])),
                         self_times.most_common(1)[0])
        self.assertEqual(pick(slowest, "duration_ns", "path"),
                         [(534000, "/orders"), (154000, "/users/17"), (149000, "/users/23")])
        self.assertEqual(pick(callers, "caller", "calls"), [("decode_scan", 4)])
        self.assertEqual(pick(copies, "name", "gb_per_second"),
                         [("memcpy_avx2", 9.0), ("memcpy_bytewise", 1.9)])

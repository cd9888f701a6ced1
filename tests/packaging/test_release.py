"""What worked with release 0.1.0 still does. Later versions may only add to it."""

import functools
import json
import re
from pathlib import Path
from typing import Any

import json_viewer
import pftrace_viewer
from fxt_meaning import meaning_of
from harness import FIXTURES, run
from installation import (C_COMPILER, TRACE, PackagingTest, new_folder, only, pkg_config, prefix,
                          program, text_of)
from timeline import Timeline

RELEASED = Path(__file__).parent / "released"
RELEASED_INCLUDE = RELEASED / "include"
HEADERS = sorted((RELEASED_INCLUDE / "traceconv").iterdir())
INCLUDES = "".join(f"#include <traceconv/{header.name}>\n" for header in HEADERS)

EVERY_COMMAND = ("convert", "check", "dump", "stats", "split")
WRITING = ("convert", "split")
SELECTING = (*WRITING, "stats")
GLOB_OPTIONS = [f"--{form}{field}" for form in ("", "exclude-")
                for field in ("pid", "tid", "thread", "category", "name")]
OPTIONS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("--from fxt", "--tick-rate 24MHz", "--tick-rate=2.4e9", "--strict", "-j 2",
                     "--jobs 2", "-q", "--quiet", "-h", "--help", "-V", "--version",
                     "--columns time:us,_,tid,probe", "--pair lock=unlock"), EVERY_COMMAND),
    **dict.fromkeys(("--memory 64M", "--begin 1us", "--begin @2s", "--end 1.5s",
                     "--min-duration 10ns", "--max-depth 2", "--no-args",
                     *(f"{option} 4*" for option in GLOB_OPTIONS)), SELECTING),
    **dict.fromkeys(("--to json", "--to perfetto.zst", "--no-rebase"), WRITING),
    **dict.fromkeys(("--sort", "--repair", "--align start", "--align none",
                     f"--shift {TRACE.name}=-1.5ms"), ("convert",)),
    **dict.fromkeys(("--top 3", "--rate bytes"), ("stats",)),
    "--json": ("check", "stats"),
}
INPUT_FORMATS = {"fxt": "demo.ftf", "json": "form-array.json", "perfetto": "track-events.pftrace",
                 "log": "signposts.ndjson", "xctrace": "signposts.xml",
                 "probes": "probes-perf.txt", "ftrace": "ftrace.txt"}
OUTPUT_FORMATS = {"fxt": (".fxt", ".ftf"), "json": (".json",),
                  "perfetto": (".pftrace", ".perfetto-trace", ".pb"), "folded": (".folded",),
                  "svg": (".svg",), "jsonl": (".jsonl",)}

Fields = dict[str, type]


def fields(kind: type, names: str) -> Fields:
    return dict.fromkeys(names.split(), kind)


CHECKED_FILE = fields(str, "file result") | fields(int, "records events") | {"findings": list}
FINDING = (fields(str, "kind severity message unit")
           | fields(int, "count first_offset first_line amount"))
STATS = fields(str, "file format") | fields(int, "bytes events start_ns duration_ns process_count "
                                                 "thread_count slice_count slice_ns async_count")
STATS_LISTS = {
    **dict.fromkeys(("kinds", "categories", "names"), {"name": str} | fields(int, "count bytes")),
    **dict.fromkeys(("by_self", "by_total", "async"), {"name": str}
                    | fields(int, "count total_ns self_ns mean_ns p50_ns p99_ns max_ns")),
    "threads": fields(str, "process thread") | fields(int, "pid tid count bytes"),
}
RATE = {"name": str, "per_second": float} | fields(int, "count total_ns sum")
TABLE_ROW = (fields(str, "file process thread name category args") | fields(bool, "async finished")
             | fields(int, "pid tid start_ns duration_ns self_ns depth"))

# How many slices and async spans end in each trace, and the sum of their durations.
KNOWN_SLICES = {"demo": (27, 3_430_875), "epoch-times": (1, 1), "overlap": (2, 9000),
                "signposts": (9, 57_000_000), "thumbnails": (160, 1_562_848_420)}


def current_include() -> Path:
    return prefix() / "include"


@functools.cache
def released_code() -> str:
    return re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in HEADERS), flags=re.S)


def released_prototypes() -> dict[str, str]:
    found = re.finditer(r"^TRACECONV_API\b[^;]*?\b(traceconv_\w+)\([^;]*;", released_code(), re.M)
    return {match[1]: match[0] for match in found}


def released_constants() -> list[str]:
    """C expressions: each enumerator, each macro that is a number, and each field's place."""
    code = released_code()
    constants = re.findall(r"^ +(TRACECONV_\w+) = ", code, re.M)
    constants += re.findall(r"^#define (TRACECONV_\w+) [(\d]", code, re.M)
    for name, body in re.findall(r"^typedef struct (\w+) \{(.*?)^\}", code, re.M | re.S):
        for pointer, plain in re.findall(r"\(\*(\w+)\)[^;]*;|(\w+);", body):
            constants += [f"offsetof({name}, {pointer or plain})",
                          f"sizeof((({name} *)0)->{pointer or plain})"]
    return constants


def values_of(constants: list[str], include: Path) -> dict[str, str]:
    prints = "".join(f'printf("%lld\\n", (long long)({constant}));\n' for constant in constants)
    source = f"{INCLUDES}#include <stdio.h>\nint main(void) {{\n{prints}}}\n"
    binary = new_folder() / "constants"
    run(*C_COMPILER, "-I", include, "-xc", "-", "-o", binary, stdin=source.encode())
    return dict(zip(constants, text_of(binary).split(), strict=True))


def public_macros(include: Path) -> set[tuple[str, int]]:
    """Each name, and how many commas its parameters have. Private ones end in an underscore."""
    listing = run(*C_COMPILER, "-I", include, "-xc", "-dM", "-E", "-", stdin=INCLUDES.encode())
    found = re.findall(r"^#define (TRACECONV_\w+)(\S*)", listing.decode(), re.M)
    return {(name, parameters.count(",")) for name, parameters in found
            if not name.endswith(("_", "_H"))}


def released_example(name: str, include: Path) -> Path:
    binary = new_folder() / name
    run(*C_COMPILER, "-Werror=implicit-function-declaration", "-I", include,
        RELEASED / "examples" / f"{name}.c", *pkg_config(prefix(), "--libs"), "-pthread",
        f"-Wl,-rpath,{pkg_config(prefix(), '--variable=libdir')[0]}", "-o", binary)
    return binary


def json_from(*arguments: str | Path, status: int = 0) -> Any:
    return json.loads(run(program(), *arguments, status=status))


def table_of(trace: Path) -> list[Any]:
    return [json.loads(line) for line in run(program(), trace, "--to", "jsonl").splitlines()]


def read_independently(trace: Path) -> Timeline:
    if trace.suffix == ".fxt":
        return meaning_of(trace.read_bytes())
    view = json_viewer.view if trace.suffix == ".json" else pftrace_viewer.view
    return view(trace.read_bytes())


class Library(PackagingTest):
    def test_constants_and_fields_keep_their_values(self) -> None:
        constants = released_constants()
        released = values_of(constants, RELEASED_INCLUDE)
        self.assertEqual(released["TRACECONV_ERR_USAGE"], "-6")
        self.assertEqual(released["TRACECONV_INLINE_STRING"], "32768")
        self.assertEqual(released["offsetof(traceconv_cursor, next)"], "0")
        self.assertEqual(values_of(constants, current_include()), released)

    def test_macros_stay(self) -> None:
        released = public_macros(RELEASED_INCLUDE)
        self.assertIn(("TRACECONV_TRACE_COUNTER", 2), released)
        self.assertEqual(released - public_macros(current_include()), set())

    def test_functions_are_still_exported(self) -> None:
        self.assertIn("traceconv_convert", released_prototypes())
        for library, which in (("libtraceconv.so.0", "--dynamic"), ("libtraceconv.a", "-g")):
            with self.subTest(library):
                listing = text_of("nm", "--defined-only", which, only(prefix(), library))
                self.assertEqual(set(released_prototypes()) - set(listing.split()), set())

    def test_functions_keep_their_types(self) -> None:
        """The compiler refuses a second declaration that differs, and a name that has none."""
        inline = re.findall(r"^static inline [^(]*\b(traceconv_\w+[^_])\(", released_code(), re.M)
        self.assertIn("traceconv_fast_event", inline)
        uses = "".join(f"(void){name};\n" for name in [*released_prototypes(), *inline])
        source = f"{INCLUDES}void use(void) {{\n{uses}}}\n{''.join(released_prototypes().values())}"
        run(*C_COMPILER, "-I", current_include(), "-xc", "-fsyntax-only", "-",
            stdin=source.encode())

    def test_examples_run_with_the_released_headers(self) -> None:
        self.assert_examples_run(RELEASED_INCLUDE)

    def test_examples_run_with_the_current_headers(self) -> None:
        self.assert_examples_run(current_include())

    def assert_examples_run(self, include: Path) -> None:
        self.assert_counts_slices(released_example("read_trace", include))
        for example, name, count in (("image_copy", "copy", 8), ("signposts", "receive", 4)):
            trace = new_folder() / "recorded.fxt"
            run(released_example(example, include), trace)
            run(program(), "check", "--strict", trace)
            names = [item.name for item in meaning_of(trace.read_bytes()).slices]
            self.assertEqual(names.count(name), count, example)


class CommandLine(PackagingTest):
    def setUp(self) -> None:
        self.folder = new_folder()

    def command_line(self, command: str, trace: Path) -> list[str | Path]:
        if command == "convert":
            return [program(), trace, "-o", self.folder / "out.fxt"]
        if command == "split":
            return [program(), command, trace, "-o", self.folder / "part.fxt", "--every", "1h"]
        return [program(), command, trace]

    def test_each_command_takes_its_options(self) -> None:
        for option, commands in OPTIONS.items():
            for command in commands:
                with self.subTest(command, option=option):
                    run(*self.command_line(command, TRACE), *option.split())

    def test_each_command_keeps_its_exit_statuses(self) -> None:
        damaged = FIXTURES / "damaged-cut.fxt"
        for command in EVERY_COMMAND:
            with self.subTest(command):
                run(*self.command_line(command, self.folder / "absent.fxt"), status=1)
                run(*self.command_line(command, damaged), "--strict", status=1)
                run(*self.command_line(command, TRACE), "--no-such-option", status=2)
                run(*self.command_line(command, TRACE), "--jobs", "none", status=2)
                run(*self.command_line(command, damaged), status=3)

    def test_input_formats_keep_their_names(self) -> None:
        for name, fixture in INPUT_FORMATS.items():
            with self.subTest(name):
                report = json_from("stats", "--json", "--from", name, FIXTURES / fixture)
                self.assertEqual(report["format"], name)

    def test_output_formats_keep_their_names_and_extensions(self) -> None:
        for name, extensions in OUTPUT_FORMATS.items():
            with self.subTest(name):
                written = run(program(), TRACE, "--to", name)
                self.assertTrue(written)
                self.assertEqual(run(program(), name, TRACE), written)
                for extension in extensions:
                    output = self.folder / f"out{extension}"
                    run(program(), "--output", output, "--", TRACE)
                    self.assertEqual(output.read_bytes(), written)

    def test_a_further_extension_compresses(self) -> None:
        for extension, magic in (("gz", b"\x1f\x8b"), ("zst", b"\x28\xb5\x2f\xfd")):
            output = self.folder / f"out.fxt.{extension}"
            run(program(), "-", "-o", output, stdin=TRACE.read_bytes())
            self.assertEqual(output.read_bytes()[:len(magic)], magic)
            self.assertEqual(run(program(), output, "--to", "fxt", "-o", "-"), TRACE.read_bytes())

    def test_dump_split_and_merge_write_their_files(self) -> None:
        run(program(), "dump", TRACE, "-o", self.folder / "dump.txt")
        run(program(), "split", TRACE, "-o", self.folder / "part.json", "--size", "200M")
        run(program(), TRACE, TRACE, "-o", self.folder / "both.pftrace")
        self.assertCountEqual([path.name for path in self.folder.iterdir()],
                              ["dump.txt", "part-001.json", "both.pftrace"])


class Reports(PackagingTest):
    def assert_has(self, entry: dict[str, object], expected: Fields) -> None:
        self.assertEqual({key: type(entry.get(key)) for key in expected}, expected)

    def test_check(self) -> None:
        whole, damaged, failed = json_from("check", "--json", TRACE,
                                           FIXTURES / "damaged-event.json",
                                           new_folder() / "absent.fxt", status=1)["files"]
        for entry, result in ((whole, "ok"), (damaged, "damaged"), (failed, "failed")):
            self.assert_has(entry, CHECKED_FILE)
            self.assertEqual(entry["result"], result)
        [cut] = [finding for finding in damaged["findings"] if finding["kind"] == "cut_record"]
        self.assert_has(cut, FINDING)
        self.assertEqual((cut["severity"], cut["unit"]), ("damage", "bytes"))
        self.assert_has(failed["error"], {"message": str})

    def test_stats(self) -> None:
        report = json_from("stats", "--json", TRACE)
        self.assert_has(report, STATS)
        for name, expected in STATS_LISTS.items():
            with self.subTest(name):
                self.assert_has(report[name][0], expected)
        rated = json_from("stats", "--json", "--rate", "bytes", FIXTURES / "thumbnails.fxt")
        self.assert_has(rated["rates"][0], RATE)

    def test_json_lines(self) -> None:
        rows = table_of(TRACE)
        self.assertEqual({row["async"] for row in rows}, {False, True})
        for row in rows:
            self.assert_has(row, TABLE_ROW)


class Traces(PackagingTest):
    def test_each_reads_whole_with_its_slices(self) -> None:
        traces = sorted((RELEASED / "traces").iterdir())
        self.assertEqual({trace.stem for trace in traces}, set(KNOWN_SLICES))
        for trace in traces:
            with self.subTest(trace.name):
                run(program(), "check", "--strict", trace)
                read = [(row["name"], row["start_ns"], row["duration_ns"])
                        for row in table_of(trace) if row["finished"]]
                self.assertEqual((len(read), sum(duration for _, _, duration in read)),
                                 KNOWN_SLICES[trace.stem])
                # The independent readers do not tell a slice of no length from an instant.
                self.assertCountEqual([item for item in read if item[2] > 0],
                                      [(item.name, item.start, item.duration)
                                       for item in read_independently(trace).slices
                                       if item.duration > 0])

"""Signposts in each output, against times that are worked out here from the files themselves."""

import json
import re
import subprocess
import xml.dom.minidom
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from harness import FIXTURES, IS_EXHAUSTIVE, AcceptanceTest, setting, traceconv
from timeline import OPEN, Thread, Timeline
from viewing import view

OUTPUTS = ("pftrace", "json", "fxt")
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
EXPLAINED = {"xctrace-real-time-profile-xcode26.xml": '"time-profile" holds no signposts',
             "xctrace-real-toc-xcode26-excerpt.xml": "table of contents"}
TEXT_LINE = re.compile(r"^(\S+ \S+) (?:Sp|0x\w+ +Signpost)\b(?=.*\[([\w.]+:\w+)\])"
                       r"(?=.*\[spid (\w+), \w+, +(\w+)\]).*\] ([^:\n]*)", re.MULTILINE)


class Post(NamedTuple):
    time: int
    kind: str
    category: str
    name: str
    id: str


class Span(NamedTuple):
    start: int
    duration: int
    category: str
    name: str


def pair(posts: Iterable[Post]) -> list[Span]:
    """Enough for the corpus, whose files each have one process and no lone end."""
    spans = []
    starts: dict[tuple[str, str, str], int] = {}
    for time, kind, category, name, identifier in posts:
        if kind == "begin":
            starts[category, name, identifier] = time
        else:
            start = starts.pop((category, name, identifier)) if kind == "end" else time
            spans.append(Span(start, time - start, category, name))
    return spans + [Span(time, OPEN, *key[:2]) for key, time in starts.items()]


def wall_time(text: str) -> int:
    moment = datetime.fromisoformat(text)
    moment = moment.replace(tzinfo=moment.tzinfo or timezone.utc)
    return (moment - EPOCH) // timedelta(microseconds=1) * 1000


def posts_in_json(text: str) -> Iterator[Post]:
    is_array = "\n[{" in text
    entries = (json.loads(text[text.index("\n[{"):]) if is_array
               else [json.loads(line) for line in text.splitlines()])
    entries = [entry for entry in entries if "eventType" in entry]
    for entry in entries:
        # All are from Apple silicon, but one entry alone cannot show that.
        time = (entry["machTimestamp"] * 125 // 3 if len(entries) > 1
                else wall_time(entry["timestamp"]))
        yield Post(time, entry["signpostType"], f"{entry['subsystem']}:{entry['category']}",
                   entry["signpostName"], entry["signpostID"])


def posts_in_xml(text: str) -> Iterator[Post]:
    root = ElementTree.fromstring(text)
    values = {element.get("id"): element.text or "" for element in root.iter() if element.get("id")}
    columns = [element.text for element in root.iter("mnemonic")]
    for element in root.iter("row"):
        row = {column: values.get(cell.get("ref") or cell.get("id"), "")
               for column, cell in zip(columns, element)}
        identity = (f"{row['subsystem']}:{row.get('category', 'PointsOfInterest')}", row["name"],
                    row.get("identifier", ""))
        if "duration" in row:
            yield Post(int(row["start"]), "begin", *identity)
            yield Post(int(row["start"]) + int(row["duration"]), "end", *identity)
        else:
            yield Post(int(row["time"]), row.get("event-type", "event").lower(), *identity)


def spans_in(path: Path) -> list[Span]:
    text = path.read_text()
    if path.suffix == ".txt":
        return pair(Post(wall_time(time), kind, category, name, identifier)
                    for time, category, identifier, kind, name in TEXT_LINE.findall(text))
    return pair(posts_in_xml(text) if path.suffix == ".xml" else posts_in_json(text))


def spans_shown(shown: Timeline) -> list[Span]:
    return sorted(Span(item.start, item.duration, item.category, item.name)
                  for item in shown.slices)


def corpus() -> list[Path]:
    return sorted((setting("TRACECONV_CORPUS") / "signposts").iterdir())


def convertible_corpus() -> list[Path]:
    return [path for path in corpus() if path.name not in EXPLAINED]


def fixtures() -> list[Path]:
    return sorted(FIXTURES.glob("signposts*"))


def records(data: bytes) -> list[bytes]:
    """The dump, without offsets."""
    return [line.split(b" ", 1)[1] for line in traceconv("dump", "-", stdin=data).splitlines()]


# The run in the fixtures: start and length in milliseconds, category, name and some arguments.
INTERVALS: list[tuple[int, int | None, str, str, dict[str, object]]] = [
    (2, 4, "load", "fetch", {"message": "a.png", "end_message": "found", "tid": 700}),
    (3, 5, "load", "fetch", {"message": "b & <c>.png", "end_message": "two\nlines",
                             "end_tid": 701}),
    (4, 7, "cache", "fetch", {}),
    (5, 10, "load", "fetch", {"tid": 710}),
    (20, 3, "load", "lock", {"tid": 700}),
    (21, 8, "load", "lock", {"tid": 701}),
    (30, 9, "load", "hand over", {"end_pid": 71, "end_tid": 710}),
    (41, 11, "load", "zoom", {"animation": True}),
    (53, 0, "load", "empty", {}),
    (60, None, "load", "save", {}),
]
INSTANTS: list[tuple[int, int | None, str, str, dict[str, object]]] = [
    (1, 0, "load", "launch", {"unpaired": "end", "end_message": "cold"}),
    (40, 0, "load", "café", {"message": "50%"}),
]
TIME_ZERO = {
    "signposts.ndjson": 100 * 10**9, "signposts-pretty.log": 100 * 10**9,
    "signposts-compact.log": wall_time("2026-03-01 09:30:00"),
    "signposts-default.log": wall_time("2026-03-01 08:30:00"),
    "signposts.xml": 0, "signposts-intervals.xml": 0,
}


class Signposts(AcceptanceTest):
    def shown(self, source: Path, extension: str, in_perfetto: bool) -> Timeline:
        output = self.convert(source, extension)
        shown = view(output, in_perfetto)
        self.assertEqual(shown.errors, {})
        return shown

    def assert_shows_the_run(self, name: str, extension: str, in_perfetto: bool) -> None:
        shown = self.shown(FIXTURES / name, extension, in_perfetto)
        expected = INTERVALS + ([] if "intervals" in name else INSTANTS)
        arguments = {Span(TIME_ZERO[name] + start * 10**6,
                          OPEN if length is None else length * 10**6,
                          f"org.example.gallery:{category}", title): args
                     for start, length, category, title, args in expected}
        self.assertEqual(spans_shown(shown), sorted(arguments))
        rows = defaultdict(set)
        for item in shown.slices:
            wanted = arguments[Span(item.start, item.duration, item.category, item.name)]
            self.assertEqual({key: item.args.get(key) for key in wanted}, wanted)
            if not item.thread:
                rows[item.row].add((item.category, item.name))
        self.assertEqual([names for names in rows.values() if len(names) > 1], [])
        self.assertEqual((shown.process_names[70], shown.process_names[71]),
                         ("Gallery", "Photo Helper"))
        if name.endswith(".xml"):
            self.assertEqual(shown.thread_names[Thread(70, 701)], "decoder (2)")

    def assert_shows_differences(self, source: Path, extension: str, in_perfetto: bool) -> None:
        expected = sorted(spans_in(source))
        self.assertTrue(expected)
        self.assertEqual(spans_shown(self.shown(source, extension, in_perfetto)), expected)

    def test_every_form_shows_the_run(self) -> None:
        self.check_each(((name, extension) for name in TIME_ZERO for extension in OUTPUTS[:2]),
                        lambda case: self.assert_shows_the_run(*case, in_perfetto=False))

    def test_perfetto_shows_the_run(self) -> None:
        setting("TRACE_PROCESSOR")
        names = TIME_ZERO if IS_EXHAUSTIVE else ["signposts.xml"]
        self.check_each(((name, extension) for name in names for extension in OUTPUTS),
                        lambda case: self.assert_shows_the_run(*case, in_perfetto=True))

    def test_rows_are_named_by_subsystem_and_category(self) -> None:
        output = self.convert(FIXTURES / "signposts.ndjson", "pftrace").read_bytes()
        for row in (b"load fetch", b"cache fetch", b"load hand over"):
            self.assertIn(b"org.example.gallery:" + row, output)

    def test_corpus_converts(self) -> None:
        def check(source: Path) -> None:
            for extension in OUTPUTS[:2]:
                self.assert_shows_differences(source, extension, in_perfetto=False)
            fxt = self.convert(source, "fxt")
            self.assertEqual(spans_shown(self.shown(fxt, "pftrace", in_perfetto=False)),
                             sorted(spans_in(source)))

        self.check_each(convertible_corpus(), check)

    def test_corpus_durations_in_perfetto(self) -> None:
        """Each file in one output in turn, unless the run is exhaustive."""
        setting("TRACE_PROCESSOR")
        cases = [(source, extension) for number, source in enumerate(convertible_corpus())
                 for extension in (OUTPUTS if IS_EXHAUSTIVE else [OUTPUTS[number % 3]])]
        self.check_each(cases, lambda case: self.assert_shows_differences(*case, in_perfetto=True))

    def test_corpus_files_without_signposts_are_explained(self) -> None:
        for name, cause in EXPLAINED.items():
            source, output = setting("TRACECONV_CORPUS") / "signposts" / name, self.scratch("a.fxt")
            result = subprocess.run([setting("TRACECONV"), source, "-o", output],
                                    capture_output=True, text=True)
            self.assertEqual((result.returncode, output.exists()), (1, False))
            self.assertIn(cause, result.stderr)
            self.assertIn("""/data/table[@schema="os-signpost"]'`""", result.stderr)

    def test_wall_clock_anchor(self) -> None:
        start = wall_time("2026-03-01 08:30:00")
        for name, expected in (("signposts.ndjson", start - 100 * 10**9),
                               ("signposts-compact.log", None)):
            shown = self.shown(FIXTURES / name, "pftrace", in_perfetto=False)
            self.assertEqual(shown.wall_time_of_zero, expected)

    def assert_saving_changes_nothing(self, path: Path) -> None:
        data = path.read_bytes()
        variants = {
            "CRLF": data.replace(b"\n", b"\r\n"),
            "CR": data.replace(b"\n", b"\r"),
            "mark": b"\xef\xbb\xbf" + data,
            "UTF-16": data.decode().encode("utf-16"),
            "prompt": b"Last login: today\n[me@mac ~]$ log show --predicate 'a IN {1}'\n" + data,
            "^C": data + b"^C",
            "^C and a prompt": data + b"^C\nme@mac ~ % \n",
            "no last line end": data.rstrip(b"\n"),
        }
        if path.suffix == ".xml":
            variants["indented"] = xml.dom.minidom.parseString(data).toprettyxml().encode()
            variants["one line"] = data.replace(b">\n", b">")
        expected = records(data)
        for change, variant in variants.items():
            self.assertEqual(records(variant), expected, change)

    def test_saving_changes_nothing(self) -> None:
        self.check_each(fixtures(), self.assert_saving_changes_nothing)

    def test_saving_changes_nothing_in_the_corpus(self) -> None:
        self.check_each(convertible_corpus(), self.assert_saving_changes_nothing)

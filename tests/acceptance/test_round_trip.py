"""FXT converts to the same bytes and to valid JSON, with the documented exit status."""

import shutil
import unittest
from pathlib import Path

import strict_json
from harness import (FIXTURES, AcceptanceTest, corpus_files, expected_status, fixture_files,
                     read_plain, run, traceconv)


class FixtureRoundTripTest(AcceptanceTest):
    def files(self) -> list[Path]:
        return fixture_files()

    def assert_same_bytes(self, copy: bytes, path: Path) -> None:
        original = read_plain(path)
        if copy != original:
            pairs = enumerate(zip(copy, original))
            offset = next((at for at, (a, b) in pairs if a != b), min(len(copy), len(original)))
            self.fail(f"the copy differs from offset {offset}")

    def test_from_a_file(self) -> None:
        def check(path: Path) -> None:
            self.assert_same_bytes(self.convert(path, "fxt").read_bytes(), path)

        self.check_each(self.files(), check)

    def test_from_a_pipe(self) -> None:
        def check(path: Path) -> None:
            copy = traceconv("-", "-o", "-", "--to", "fxt", stdin=read_plain(path),
                             status=expected_status(path))
            self.assert_same_bytes(copy, path)

        self.check_each(self.files(), check)

    @unittest.skipUnless(shutil.which("zstd"), "the zstd program is not installed")
    def test_from_zstd_in_two_frames(self) -> None:
        def check(path: Path) -> None:
            plain = read_plain(path)
            mid_word = len(plain) // 2 | 1
            halves = plain[:mid_word], plain[mid_word:]
            frames = [run("zstd", "-c", stdin=half) for half in halves]
            packed = self.save("told-by-content", b"".join(frames))
            copy = traceconv(packed, "-o", "-", "--to", "fxt", status=expected_status(path))
            self.assert_same_bytes(copy, path)

        self.check_each(self.files(), check)

    def test_check_gives_the_same_status(self) -> None:
        def check(path: Path) -> None:
            traceconv("check", path, status=expected_status(path))

        self.check_each(self.files(), check)

    def test_json_is_strictly_valid(self) -> None:
        def check(path: Path) -> None:
            document = strict_json.parse(self.convert(path, "json").read_bytes())
            self.assertIsInstance(document["traceEvents"], list)

        self.check_each(self.files(), check)


class CorpusRoundTripTest(FixtureRoundTripTest):
    def files(self) -> list[Path]:
        return corpus_files()


class EquivalentInputTest(AcceptanceTest):
    def test_byte_order_and_compression_do_not_change_the_output(self) -> None:
        pairs = [("every-record.fxt", "every-record-be.fxt"), ("demo.ftf", "demo.ftf.gz"),
                 ("demo.ftf", "demo.ftf.zst")]
        for pair in pairs:
            for extension in ("json", "pftrace"):
                with self.subTest(pair=pair, extension=extension):
                    first, second = (self.convert(FIXTURES / name, extension) for name in pair)
                    self.assertEqual(first.read_bytes(), second.read_bytes())

    def test_conforming_fixtures_have_no_quirk(self) -> None:
        for name in ("demo.ftf", "every-record.fxt", "every-record-be.fxt"):
            with self.subTest(name):
                traceconv("check", "--strict", FIXTURES / name)

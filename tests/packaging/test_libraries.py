"""The installed headers and libraries, and the files that describe them to build systems."""

import re
import subprocess
from pathlib import Path

from harness import run
from installation import (C_COMPILER, CXX_COMPILER, ROOT, PackagingTest, build_with_cmake,
                          links_shared_library, new_folder, only, pkg_config, prefix, text_of,
                          version)

WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wsign-conversion", "-Wshadow",
            "-Wcast-qual", "-Wundef", "-Werror"]
LANGUAGES = {
    "C11": [*C_COMPILER, "-xc", "-std=c11", "-Wstrict-prototypes"],
    "C++11": [*CXX_COMPILER, "-xc++", "-std=c++11"],
}
CONSUMER = Path(__file__).parent / "consumer"


def headers() -> list[Path]:
    return sorted((prefix() / "include" / "traceconv").iterdir())


def declared_functions() -> set[str]:
    code = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in headers()), flags=re.S)
    return set(re.findall(r"(?<!#define )\bTRACECONV_API\b[^;]*?\b(traceconv_\w+)\(", code))


def defined_symbols(library: str, which: str) -> set[str]:
    listing = text_of("nm", "--defined-only", which, only(prefix(), library))
    return set(re.findall(r"^[0-9a-f]+ \w (\S+)$", listing, flags=re.M))


class Headers(PackagingTest):
    def test_all_are_installed(self) -> None:
        self.assertEqual([path.name for path in headers()],
                         sorted(path.name for path in (ROOT / "include" / "traceconv").glob("*.h")))

    def test_each_compiles_alone_and_twice(self) -> None:
        flags = pkg_config(prefix(), "--cflags")
        for header in headers():
            for language, compiler in LANGUAGES.items():
                with self.subTest(header=header.name, language=language):
                    run(*compiler, *WARNINGS, *flags, "-fsyntax-only", "-",
                        stdin=f"#include <traceconv/{header.name}>\n".encode() * 2)

    def test_every_function_links_from_cxx(self) -> None:
        source = [f"#include <traceconv/{header.name}>" for header in headers()]
        source += [f"auto *use_{name} = &{name};" for name in declared_functions()]
        source.append("int main() {}")
        run(*LANGUAGES["C++11"], "-", "-o", new_folder() / "user",
            *pkg_config(prefix(), "--cflags", "--libs"), stdin="\n".join(source).encode())


class Libraries(PackagingTest):
    def test_each_exposes_what_the_headers_declare_and_no_more(self) -> None:
        declared = declared_functions()
        self.assertIn("traceconv_version", declared)
        self.assertEqual(defined_symbols("libtraceconv.so", "--dynamic"), declared)
        self.assertEqual(defined_symbols("libtraceconv.a", "--extern-only"), declared)

    def test_shared_has_a_soname_and_needs_no_cjson(self) -> None:
        dynamic = text_of("readelf", "--dynamic", only(prefix(), "libtraceconv.so"))
        self.assertRegex(dynamic, r"SONAME.*\[libtraceconv\.so\.0\]")
        self.assertNotIn("cjson", dynamic)

    def test_static_is_machine_code(self) -> None:
        sections = text_of("readelf", "--sections", "--wide", only(prefix(), "libtraceconv.a"))
        self.assertIn(".text.traceconv_version", sections)
        self.assertNotIn(".gnu.lto_", sections)


class BuildSystems(PackagingTest):
    def test_pkg_config_knows_the_version(self) -> None:
        self.assertEqual(pkg_config(prefix(), "--modversion"), [version()])

    def test_find_package_gives_both_libraries(self) -> None:
        built = build_with_cmake(CONSUMER, f"-DCMAKE_PREFIX_PATH={prefix()}",
                                 f"-DWANTED_VERSION={version()}")
        self.assertTrue(links_shared_library(built / "with_shared"))
        self.assertFalse(links_shared_library(built / "with_static"))
        self.assert_counts_slices(built / "with_shared")
        self.assert_counts_slices(built / "with_static")

    def test_find_package_refuses_a_later_version(self) -> None:
        later = int(version().split(".")[0]) + 1
        result = subprocess.run(["cmake", "-S", str(CONSUMER), "-B", str(new_folder()),
                                 f"-DCMAKE_PREFIX_PATH={prefix()}", f"-DWANTED_VERSION={later}"],
                                capture_output=True, text=True)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn(f"version: {version()}", result.stderr)

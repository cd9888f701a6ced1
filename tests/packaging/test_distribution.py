"""The ways in which the project reaches a user: a .deb, a git clone, and FetchContent.

Git gives what is committed, not what is in the work tree. Those builds are unoptimised, for speed.
"""

import json
import re
import subprocess
import unittest
from pathlib import Path

from harness import run, setting
from installation import (ROOT, TRACE, PackagingTest, build_with_cmake, links_shared_library, need,
                          new_folder, only, prefix, text_of, version)


def files_under(folder: Path) -> set[Path]:
    return {path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir()}


class DebianPackage(PackagingTest):
    package: Path
    unpacked: Path

    @classmethod
    def setUpClass(cls) -> None:
        need("dpkg-deb", "dpkg-shlibdeps")
        folder = new_folder()
        run("cpack", "--config", setting("TRACECONV_PACKAGE_BUILD") / "CPackConfig.cmake",
            "-B", folder)
        [cls.package] = folder.glob("*.deb")
        cls.unpacked = new_folder()
        run("dpkg-deb", "-x", cls.package, cls.unpacked)

    def field(self, name: str) -> str:
        return text_of("dpkg-deb", "--field", self.package, name).strip()

    def test_its_program_converts(self) -> None:
        self.assert_converts(self.unpacked / "usr" / "bin" / "traceconv")
        self.assert_opens_and_tabulates(self.unpacked / "usr" / "bin" / "traceconv")

    def test_it_holds_all_that_is_installed(self) -> None:
        self.assertEqual(files_under(self.unpacked / "usr"), files_under(prefix()))

    def test_it_states_its_version_and_maintainer(self) -> None:
        self.assertEqual(self.field("Version"), version())
        self.assertRegex(self.field("Maintainer"), r"^.+ <.+>$")

    def test_it_depends_on_the_package_of_each_library_that_it_loads(self) -> None:
        depends = {entry.split()[0] for entry in self.field("Depends").split(",")}
        dynamic = text_of("readelf", "--dynamic", self.unpacked / "usr" / "bin" / "traceconv",
                          only(self.unpacked, "libtraceconv.so"))
        libraries = set(re.findall(r"NEEDED.*\[(.+)\]", dynamic))
        self.assertIn("libz.so.1", libraries)
        self.assertNotIn("microhttpd", text_of("readelf", "--dynamic",
                                               only(self.unpacked, "libtraceconv.so")))
        for library in libraries:
            owners = text_of("dpkg-query", "--search", f"*/{library}").splitlines()
            self.assertTrue(depends & {line.split(":")[0] for line in owners}, library)


class FromGit(PackagingTest):
    def setUp(self) -> None:
        need("git")
        if not (ROOT / ".git").exists():
            raise unittest.SkipTest("the sources are not a git checkout")

    def test_a_clone_builds_a_program_that_converts(self) -> None:
        clone = new_folder() / "traceconv"
        run("git", "clone", "--depth=1", ROOT.as_uri(), clone)
        built = build_with_cmake(clone, "-DCMAKE_BUILD_TYPE=None")
        self.assert_converts(built / "traceconv")
        self.assert_opens_and_tabulates(built / "traceconv")

        run("cmake", built, "-DTRACECONV_OPEN=OFF")
        run("cmake", "--build", built, "--target", "traceconv")
        refusal = subprocess.run([built / "traceconv", "open", TRACE, "--no-browser"],
                                 capture_output=True, text=True)
        self.assertEqual((refusal.returncode, refusal.stdout), (1, ""))
        self.assertIn("without libmicrohttpd", refusal.stderr)
        self.assertEqual(text_of("git", "-C", clone, "status", "--porcelain", "--ignored"), "")

    def test_fetch_content_gives_the_libraries_and_imposes_nothing(self) -> None:
        commit = text_of("git", "-C", ROOT, "rev-parse", "HEAD").strip()
        built = build_with_cmake(Path(__file__).parent / "consumer", f"-DGIT_URL={ROOT.as_uri()}",
                                 f"-DGIT_COMMIT={commit}", "-DCMAKE_C_FLAGS=",
                                 "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
        self.assertTrue(links_shared_library(built / "with_shared"))
        self.assertFalse(links_shared_library(built / "with_static"))
        self.assert_counts_slices(built / "with_shared")
        self.assert_counts_slices(built / "with_static")

        cache = (built / "CMakeCache.txt").read_text()
        self.assertEqual(re.findall(r"CMAKE_BUILD_TYPE:\w+=(.*)", cache), [""])
        self.assertEqual(re.findall(r"\w*(?:cjson|criterion|\bCPACK_)\w*", cache), [])

        commands = json.loads((built / "compile_commands.json").read_text())
        self.assertEqual([entry["file"] for entry in commands if "-src/cli/" in entry["file"]], [])
        parent_flags = {flag for entry in commands if entry["directory"] == str(built)
                        for flag in entry["command"].split() if flag.startswith("-")}
        self.assertEqual(parent_flags, {f"-I{built}/_deps/traceconv-src/include", "-o", "-c"})

        destination = new_folder()
        run("cmake", "--install", built, "--prefix", destination)
        self.assertEqual(files_under(destination), set())

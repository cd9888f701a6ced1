"""Runs the Python tests of a folder as unittest does, and lists those that were skipped.

usage: run_python_tests.py FOLDER LIST [NAME...]

Each skip adds a line to the file LIST: its reason, a tab and the test. Given names, only the tests
that contain one of them run.
"""

import sys
import unittest


def main(folder: str, skip_list: str, *names: str) -> int:
    arguments = ["unittest", "discover", "-s", folder, *(f"-k{name}" for name in names)]
    result = unittest.main(module=None, argv=arguments, exit=False).result
    with open(skip_list, "a", encoding="utf-8") as skips:
        skips.writelines(f"{reason}\t{test.id()}\n" for test, reason in result.skipped)
    return 0 if result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

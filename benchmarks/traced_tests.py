"""Runs pytest in the current folder, and writes down each call that its files make of one another.

Usage, with an interpreter that has the tests' dependencies: traced_tests.py OUTPUT
"""

import inspect
import json
import os
import sys
import threading
from itertools import islice
from types import CodeType, FrameType

import pytest

ROOT = os.getcwd() + os.sep
calls: set[tuple[str, CodeType, int, str, int, str]] = set()


def note(frame: FrameType, event: str, _: object) -> None:
    callee, caller = frame.f_code, frame.f_back
    if event != "call" or caller is None or not callee.co_flags & inspect.CO_OPTIMIZED:
        return
    source = caller.f_code
    if callee.co_filename.startswith(ROOT) and source.co_filename.startswith(ROOT):
        # The file's name is kept beside the code, since equal code in two files counts as one.
        declared = (callee.co_filename, callee.co_firstlineno, callee.co_name)
        calls.add((source.co_filename, source, caller.f_lasti, *declared))


def main() -> None:
    threading.setprofile(note)
    sys.setprofile(note)
    pytest.main(["-q", "--tb=no", "-p", "no:cacheprovider"])
    sys.setprofile(None)
    rows = [
        {
            "file": file.removeprefix(ROOT),
            "span": next(islice(code.co_positions(), instruction // 2, None)),
            "callee": [callee_file.removeprefix(ROOT), first_line, name],
        }
        for file, code, instruction, callee_file, first_line, name in calls
    ]
    with open(sys.argv[1], "w", encoding="utf-8") as output:
        json.dump(rows, output)


if __name__ == "__main__":
    main()

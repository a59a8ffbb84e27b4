"""Runs a build of Khronos's conformance suite, and counts the results."""

import argparse
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

RESULTS = ("pass", "fail", "skip", "time-out", "not run")
VERDICTS = {"passed": "pass", "FAILED": "fail", "test not supported": "skip"}

# Opening a GPU takes longer than most tests do.
TESTS_PER_PROCESS = 8
# The tests behind one that takes this long go to other processes.
SLOW_SECONDS = 5

# They test sharing with other APIs, and the old SPIR, which the driver reports as absent.
ABSENT = re.compile(r"(d3d\d+|gl|gles|vulkan|spir)$")


@dataclass(frozen=True)
class Test:
    program: Path
    name: str
    is_whole_suite: bool

    @property
    def suite(self) -> str:
        return self.program.name.removeprefix("test_")


def tests_of(program: Path) -> list[Test]:
    listing = subprocess.run([program, "--list"], cwd=program.parent, capture_output=True, text=True, check=False)
    names = re.findall(r"^\t(\w+)$", listing.stdout, re.MULTILINE)
    return [Test(program, name, is_whole_suite=len(names) == 1) for name in names]


def run_until_failure(
    tests: list[Test], logs: Path, seconds: float, deadline: float, give_up: Callable[[list[Test]], None]
) -> dict[Test, str]:
    """Gives the results of one process, which has at least one. A fault would lose the device for later tests."""
    first = tests[0]
    log = logs / f"{first.suite}.{first.name}.log"
    results: dict[Test, str] = {}
    with log.open("w") as output:
        # The one test of `conversions` would take its own name for that of a conversion, and pass with nothing done.
        names = [test.name for test in tests if not test.is_whole_suite]
        command = ["stdbuf", "-oL", str(first.program), "-w", *names]
        process = subprocess.Popen(command, cwd=first.program.parent, stdout=output, stderr=output, start_new_session=True)
    durations: dict[Test, float] = {}
    progress = time.monotonic()
    while len(results) < len(tests) and "fail" not in results.values():
        time.sleep(0.05)
        has_ended = process.poll() is not None
        text = log.read_text(errors="replace")
        for test in tests:
            if test not in results and (verdict := re.search(rf"\b{test.name} ({'|'.join(VERDICTS)})$", text, re.MULTILINE)):
                results[test] = VERDICTS[verdict[1]]
                durations[test] = time.monotonic() - progress
                progress = time.monotonic()
        waiting = [test for test in tests if test not in results]
        if results and process.returncode == 0:
            break  # Some suites drop one of the names that they are given, which a later process then gets.
        running = next((test for test in waiting if f"{test.name}..." in text), None)
        if running and len(waiting) > 1 and time.monotonic() > progress + SLOW_SECONDS:
            give_up([test for test in waiting if test != running])
            tests = [*results, running]
        if waiting and (has_ended or time.monotonic() > min(progress + seconds, deadline)):
            # A suite that the device cannot run ends well, before its first test.
            ending = "skip" if process.returncode == 0 else "fail" if has_ended else "time-out"
            results[running or waiting[0]] = ending
            break
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    with (logs / "results.txt").open("a") as listing:
        for test, result in results.items():
            duration = durations.get(test, time.monotonic() - progress)
            listing.write(f"{test.suite}/{test.name}\t{result}\t{duration:.1f} s\t{log.name}\n")
    return results


class Schedule:
    """Hands groups of tests to the threads that run them."""

    def __init__(self, groups: list[list[Test]], logs: Path, seconds: float, deadline: float) -> None:
        self.results = {test: "not run" for group in groups for test in group}
        self._waiting, self._logs, self._seconds, self._deadline = deque(groups), logs, seconds, deadline
        self._changed, self._running = threading.Condition(), 0

    def work(self) -> None:
        while group := self._take():
            try:
                self._run(group)
            finally:
                with self._changed:
                    self._running -= 1
                    self._changed.notify_all()

    def _take(self) -> list[Test] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._running == 0)
            if not self._waiting or time.monotonic() > self._deadline:
                return None
            self._running += 1
            return self._waiting.popleft()

    def _run(self, group: list[Test]) -> None:
        def give_up(tests: list[Test]) -> None:
            group[:] = [test for test in group if test not in tests]
            # They are likely to be slow too, and slow tests should start first.
            with self._changed:
                self._waiting.extendleft([test] for test in tests)
                self._changed.notify_all()

        while group and time.monotonic() < self._deadline:
            results = run_until_failure(list(group), self._logs, self._seconds, self._deadline, give_up)
            self.results.update(results)
            group[:] = [test for test in group if test not in results]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("logs", type=Path)
    parser.add_argument("only", type=re.compile)
    arguments = parser.parse_args()
    each = float(os.environ.get("CTS_TEST_SECONDS", "600"))
    deadline = time.monotonic() + float(os.environ.get("CTS_TOTAL_SECONDS", "inf"))

    found = sorted(path for path in arguments.folder.resolve().rglob("test_*") if path.is_file())
    programs = [path for path in found if os.access(path, os.X_OK) and not path.suffix]
    jobs = int(os.environ.get("CTS_JOBS", len(os.sched_getaffinity(0))))
    with ThreadPoolExecutor(jobs) as pool:
        suites = pool.map(tests_of, [path for path in programs if not ABSENT.match(path.name.removeprefix("test_"))])
        groups = []
        for listed in suites:
            wanted = [test for test in listed if arguments.only.search(f"{test.suite}/{test.name}")]
            groups.append([wanted[at : at + TESTS_PER_PROCESS] for at in range(0, len(wanted), TESTS_PER_PROCESS)])
        # The suites take turns, so that a run which is cut short has tried them all.
        turns = [group for turn in zip_longest(*groups) for group in turn if group]
        if not turns:
            sys.exit(f"error: no built test of the conformance suite in {arguments.folder} matches")
        arguments.logs.mkdir(parents=True, exist_ok=True)
        (arguments.logs / "results.txt").write_text("")
        schedule = Schedule(turns, arguments.logs, each, deadline)
        for worker in [pool.submit(schedule.work) for _ in range(jobs)]:
            worker.result()
    results = schedule.results

    for test, result in results.items():
        if result == "fail":
            print(f"fail {test.suite}/{test.name}")
    print(f"{'suite':<28}" + "".join(f"{result:>10}" for result in RESULTS))
    for suite in [*sorted({test.suite for test in results}), "all"]:
        counts = Counter(result for test, result in results.items() if suite in (test.suite, "all"))
        print(f"{suite:<28}" + "".join(f"{counts[result]:>10}" for result in RESULTS))
    return 0 if set(results.values()) <= {"pass", "skip"} else 1


if __name__ == "__main__":
    sys.exit(main())

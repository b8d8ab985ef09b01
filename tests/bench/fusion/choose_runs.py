"""Writes cpu/engine/runs.def from counts over the workloads that are not held out."""

import argparse
import math
import subprocess
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from tests.bench import catalog
from tests.bench.catalog import Workload
from tests.harness import cache, targets

Run = tuple[str, ...]  # kinds of op

BUILD = targets.ROOT / "build"
COUNTER = "tests/bench/kind_counter"
LONGEST_RUN = 8  # as in cpu/engine/kinds.h
HEADER = """\
// The runs of ops that share a handler: RUN(length, kinds...), the most useful first.
// scripts/choose-runs writes this file. Any list is correct, and only speed depends on it.
"""


def training_firmware(folder: Path) -> dict[Workload, Path]:
    """The tuning workloads; and the large ones again, as other people's builds would have them."""
    tuning = [workload for workload in catalog.WORKLOADS if not workload.held_out]
    large = [workload for workload in tuning if workload.name not in ("tasks", "loop")]
    small_code = [replace(each, target=targets.M4F, flags=each.flags + " -Os") for each in large]
    other_core = [
        replace(each, target=targets.M3 if each.target == targets.M0 else targets.M0)
        for each in large
        if each.target != targets.M4F  # it would be all software floating point
    ]
    return (
        catalog.build(tuning, folder)
        | catalog.build(small_code, folder / "small-code")
        | catalog.build(other_core, folder / "other-core")
    )


def weigh_stretches(workload: Workload, elf: Path) -> dict[Run, float]:
    """Runs a workload. A stretch is ops that could share a handler, with no way out among them."""
    target = workload.target
    command = [str(BUILD / COUNTER), target.board, target.cpu, str(elf), *workload.arguments(0.1)]
    output = subprocess.check_output(command, stdin=subprocess.DEVNULL, text=True)
    lines = output.split("\nstretch")[1:]
    places = [(int(times), tuple(kinds)) for times, *kinds in map(str.split, lines)]
    total = sum(times * len(kinds) for times, kinds in places)
    shares: dict[Run, float] = defaultdict(float)
    for times, kinds in places:
        # The root favours what stands in many places over one hot loop, and so other firmware.
        shares[kinds] += math.sqrt(times / total)
    return shares


def fewest_handlers(stretch: Run, runs: set[Run]) -> list[int]:
    """For the first 0, 1, 2 and more ops of the stretch, up to all."""
    fewest = [0]
    for end in range(1, len(stretch) + 1):
        starts = range(max(0, end - LONGEST_RUN), end - 1)
        fewest.append(1 + min([fewest[-1], *(fewest[i] for i in starts if stretch[i:end] in runs)]))
    return fewest


def savings(stretch: Run, runs: set[Run], reversed_runs: set[Run]) -> dict[Run, int]:
    """How many handlers each further run would save, if used once in the stretch."""
    before = fewest_handlers(stretch, runs)
    after = fewest_handlers(stretch[::-1], reversed_runs)[::-1]
    saved: dict[Run, int] = {}
    for start in range(len(stretch)):
        for end in range(start + 2, min(start + LONGEST_RUN, len(stretch)) + 1):
            run, saving = stretch[start:end], before[-1] - (before[start] + 1 + after[end])
            if saving > saved.get(run, 0):
                saved[run] = saving
    return saved


def choose(weights: dict[Run, float], count: int) -> list[Run]:
    """Takes, each time, the run that saves the most for its length."""
    runs: set[Run] = set()
    reversed_runs: set[Run] = set()
    saved: dict[Run, dict[Run, int]] = defaultdict(dict)  # by stretch
    gains: dict[Run, float] = defaultdict(float)

    def weigh_again(stretch: Run) -> None:
        old, saved[stretch] = saved[stretch], savings(stretch, runs, reversed_runs)
        for run in old | saved[stretch]:
            gains[run] += (
                (saved[stretch].get(run, 0) - old.get(run, 0)) * weights[stretch] / len(run)
            )

    holders = defaultdict(list)
    for stretch in weights:
        weigh_again(stretch)
        for run in saved[stretch]:
            holders[run].append(stretch)
    chosen = []
    for _ in range(count):
        best = max(gains, key=gains.__getitem__)
        chosen.append(best)
        runs.add(best)
        reversed_runs.add(best[::-1])
        for stretch in holders[best]:
            weigh_again(stretch)
    return chosen


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/choose-runs", description=__doc__)
    parser.add_argument("--count", type=int, default=2000, help="how many runs (2000)")
    cache.add_option(parser)
    options = parser.parse_args()

    subprocess.run(["ninja", "-C", BUILD, COUNTER], check=True)
    weights: dict[Run, float] = defaultdict(float)
    for workload, elf in training_firmware(options.cache).items():
        for stretch, weight in weigh_stretches(workload, elf).items():
            weights[stretch] += weight
    runs = choose({stretch: weight for stretch, weight in weights.items() if weight}, options.count)
    rows = [f"RUN({len(run)}, {', '.join(run)})\n" for run in runs]
    (targets.ROOT / "cpu/engine/runs.def").write_text(HEADER + "".join(rows))


if __name__ == "__main__":
    main()

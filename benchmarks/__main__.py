"""Print the project's figures, with any other solvers beside ours."""

import argparse
import re
from itertools import chain
from pathlib import Path

import numpy as np

import uncipher
from benchmarks import batches, choosing, corners, gan, paper, process, translation, verdict, words, workbench
from benchmarks.solvers import Ours, Outcome, Peer
from benchmarks.tasks import TASKS, Row, Setup
from uncipher.text.alphabet import LATIN

REPORTS = {
    "choosing": choosing.report,
    "verdict": verdict.report,
    "process": process.report,
    "scale": process.scale,
    "train": process.train,
    "batches": batches.report,
    "workbench": workbench.report,
    "paper": paper.report,
    "corners": corners.report,
    "words": words.report,
    "gan": gan.report,
    "departures": gan.departures,
    "translation": translation.report,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help=f"{', '.join([*TASKS, *REPORTS])}; all by default")
    parser.add_argument("--data", type=Path, default=Path("../shared"), help="the folder with corpora/ and ciphers/")
    parser.add_argument("--tune", action="store_true", help="take passages from dev/en.txt, not dev/en-history.txt")
    parser.add_argument("--share", type=float, default=1.0, help="run this share of each task's cases")
    parser.add_argument("--only", default="", metavar="REGEX", help="run only the rows whose label matches")
    parser.add_argument(
        "--peer",
        action="append",
        default=[],
        metavar="NAME=COMMAND",
        help="another solver; COMMAND may use {file} {kind} {lang} {seconds} {threads} {seed}, and prints plaintext",
    )
    parser.add_argument("--peer-seconds", type=float, default=1.0, help="{seconds}, where a task sets no limit")
    options = parser.parse_args()
    if unknown := set(options.tasks) - {*TASKS, *REPORTS}:
        parser.error(f"no such task: {', '.join(unknown)}")
    if not (options.data / "corpora" / "dev").is_dir():
        parser.error(f"{options.data} has no corpora/dev; name the data folder with --data")
    english = options.data / "corpora" / "dev" / ("en.txt" if options.tune else "en-history.txt")
    setup = Setup(options.data, english, options.share, options.only)
    peers = [Peer(written, options.peer_seconds) for written in options.peer]
    names = options.tasks or [*TASKS, *REPORTS]
    if set(names) & set(TASKS):
        print("| task | target | solver | result | median | slowest | `solved` | untruly |\n" + "|---" * 8 + "|")
    if set(names) & {*TASKS, "choosing", "verdict", "scale"}:
        _warm_up()
    for row in (
        row for name in names if name in TASKS for row in TASKS[name](setup) if re.search(options.only, row.label)
    ):
        for solver in [Ours(), *peers * row.peers]:
            _run(row, solver)
    for name in names:
        if name in REPORTS:
            for line in chain([""], REPORTS[name](setup)):
                print(line, flush=True)


def _warm_up() -> None:
    """Noise makes the solver try every search and language, and so load their code and tables."""
    random = np.random.default_rng(0)
    for cipher, symbols in (("auto", LATIN), ("simple", LATIN + "     "), ("homophonic", LATIN + LATIN.upper())):
        uncipher.solve("".join(random.choice(list(symbols), 120)), cipher=cipher, time_limit=2.5)


def _run(row: Row, solver: Ours | Peer) -> None:
    outcomes: list[Outcome] = []
    for seed, case in enumerate(row.cases):
        if (outcome := solver(case, seed=seed, **row.options)) is None:
            return
        outcomes.append(outcome)
    times = [1000 * one.seconds for one in outcomes]
    solved = [one for one in outcomes if one.solution and one.solution.verdict == "solved"]
    untruly = sum(not verdict.is_true(one.case, one.solution) for one in solved)
    cells = [
        row.label,
        row.target,
        solver.name,
        row.summary(outcomes),
        f"{np.median(times):,.0f} ms",
        f"{max(times):,.0f} ms",
    ]
    print(f"| {' | '.join(cells)} | {f'{len(solved)} | {untruly}' if isinstance(solver, Ours) else '|'} |", flush=True)


if __name__ == "__main__":
    main()

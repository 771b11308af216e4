"""Train robots from nothing, on seeds that no tuning has used, and print the manual's table.

Each run is added to robots.jsonl as it ends, and is not run again. So the script can be stopped
and resumed, and several copies of it can share the work, each with its own seeds.
"""

import argparse
import json
import multiprocessing
import resource
import sys
import time
from pathlib import Path
from typing import Any

RESULTS = Path(__file__).with_suffix(".jsonl")
TARGETS = {
    "Hopper-v5": 3300,
    "Walker2d-v5": 4400,
    "Ant-v5": 3500,
    "HalfCheetah-v5": 6000,
    "Swimmer-v5": 340,
}
# The course's own tasks take their exams, and their score is the median speed in m/s.
NAMES = (*TARGETS, "swimmer", "walker", "walker-terrain", "walker-pushes", "walker-rough")


def measure(name: str, seed: int, folder: Path | None) -> dict[str, Any]:
    from lib.gps import save_policy
    from lib.tasks import TASKS
    from lib.tasks.finding import find_task
    from lib.tasks.gymnasium_task import returns

    began = time.process_time()
    trained = find_task(name).train(seed)
    seconds = time.process_time() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gigabytes = peak / (1e9 if sys.platform == "darwin" else 1e6)
    if folder:
        save_policy(trained.policy, folder / f"{name}-{seed}.npz")

    row = {"name": name, "seed": seed, "cpu_seconds": round(seconds), "gb": round(gigabytes, 2)}
    if name in TARGETS:
        result, taught = returns(name, trained.policy), returns(name, trained.stages["teachers"])
        score, failures = round(result.totals.mean()), result.failures
        row |= {"teachers": round(taught.totals.mean()), "passed": score >= TARGETS[name]}
    else:
        exam = TASKS[name].exam
        assert exam is not None
        marks = exam.take(trained.policy)
        score, failures = round(marks.median_speed, 2), int((~marks.successes).sum())
        row |= {"teachers": "", "passed": marks.passed}
    return row | {"score": score, "failed_episodes": failures}


def stored() -> list[dict[str, Any]]:
    lines = RESULTS.read_text("utf-8").splitlines() if RESULTS.exists() else []
    return sorted(map(json.loads, lines), key=lambda row: row["seed"])


def table() -> str:
    lines = [
        "| Task | Seeds | After the teachers | Final | Target | Seeds that pass | CPU s |",
        "|---|---|---|---|---|---|---|",
    ]
    for name in NAMES:
        if rows := [row for row in stored() if row["name"] == name]:
            seeds, taught, scores = (
                ", ".join(str(row[key]) for row in rows) for key in ("seed", "teachers", "score")
            )
            passed = f"{sum(row['passed'] for row in rows)} of {len(rows)}"
            seconds = sorted(row["cpu_seconds"] for row in rows)
            cells = (
                f"`{name}`",
                seeds,
                taught.strip(", "),
                scores,
                TARGETS.get(name, "Its exam"),
                passed,
            )
            lines.append(f"| {' | '.join(map(str, cells))} | {seconds[0]}–{seconds[-1]} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.robots", description=__doc__)
    parser.add_argument("--tasks", nargs="*", choices=NAMES, default=NAMES)
    parser.add_argument("--seeds", nargs="*", type=int, default=range(102, 112))
    parser.add_argument("--policies", type=Path, metavar="FOLDER", help="keep the policies here")
    options = parser.parse_args()
    if options.policies:
        options.policies.mkdir(parents=True, exist_ok=True)
    for seed in options.seeds:
        for name in options.tasks:
            if (name, seed) not in {(row["name"], row["seed"]) for row in stored()}:
                with multiprocessing.get_context("spawn").Pool(1) as pool:  # for its peak memory
                    row = pool.apply(measure, (name, seed, options.policies))
                with RESULTS.open("a", encoding="utf-8") as file:
                    print(json.dumps(row), file=file)
    print(table())


if __name__ == "__main__":
    main()

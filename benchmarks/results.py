"""Train every task by every method: the tables of docs/results.md, and the walker's policies.

    python -m benchmarks.results [TASK ...] [--afresh] [--study NAME] [--method NAME] [--seeds N]

One run goes to each core. Each is added to assets/results.json as it ends, and a run that is there
is not repeated.
"""

import argparse
import json
import multiprocessing
import re
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from lib._support import resources
from lib._support.files import write_atomically
from lib.gps import METHODS, save_policy
from lib.tasks import TASKS, Training
from lib.tasks.task import Stage, Task
from lib.tasks.walking.practice import Rehearsal

DATA = resources.find("assets", "results.json")
PAGE = Path(__file__).parents[1] / "docs" / "results.md"
WALKING = [name for name, task in TASKS.items() if task.system == "walker"]
UNITS = {name: task.hidden[0] for name, task in TASKS.items()}
EXAM_SEED = 100  # kept for this page: choose no constant by these trials

CLONES = ("clone-mean", "clone-samples", "dagger")  # their teachers ignore the policy

# (study, task, units): the number of seeds for each method. In the study "constraint" all methods
# have the same settings. In "tasks" the clones have no teaching limit.
PLAN = {
    ("constraint", "walker", UNITS["walker"]): dict.fromkeys(("gps", "fixed-duals", *CLONES), 3),
    ("tasks", "swimmer", UNITS["swimmer"]): {"gps": 10} | dict.fromkeys(CLONES, 5),
    ("tasks", "walker", UNITS["walker"]): {"gps": 10} | dict.fromkeys(CLONES, 5),
    **{("tasks", task, UNITS[task]): {"gps": 5} | dict.fromkeys(CLONES, 3) for task in WALKING[1:]},
}

Result = dict[str, Any]


@dataclass(frozen=True)
class Run:
    study: str
    task: str
    units: int
    method: str
    seed: int

    def matches(self, result: Result) -> bool:
        return vars(self).items() <= result.items()


def planned() -> Iterator[Run]:
    for group, counts in PLAN.items():
        for method, count in counts.items():
            yield from (Run(*group, method, seed) for seed in range(count))


def task_of(run: Run) -> Task:
    task = replace(TASKS[run.task], hidden=(run.units,) * 2)
    if run.study == "tasks" and run.method in CLONES:
        return replace(task, settings=replace(task.settings, teaching_limit=np.inf))
    return task


def carry_out(run: Run) -> Result:
    """Train, and take the task's exam. In the study "tasks", seed 0's walkers take all four."""
    task = task_of(run)
    pushes: list[list[float]] = []

    def watched(*arguments: Any) -> Stage | None:
        stage = task.stage(*arguments)
        if isinstance(stage, Rehearsal):
            pushes.extend(stage.pushes.round(2).tolist())
        return stage

    training = Training(replace(task, stage=watched), seed=run.seed, method=run.method)
    began = time.process_time()
    policy = training.run(progress=False)
    seconds = time.process_time() - began

    first_walker = run.study == "tasks" and run.task in WALKING and run.seed == 0
    if first_walker and run.method == "gps":
        save_policy(policy, resources.find("assets", "policies", f"{run.task}.npz"))
    exams = {}
    for name in WALKING if first_walker else [run.task]:
        exam = TASKS[name].exam
        assert exam is not None
        score = exam.take(policy, seed=EXAM_SEED)
        speed = round(score.median_speed, 3)
        exams[name] = {"rate": score.rate, "speed": speed, "passed": score.passed}
    for_lesson_12 = (run.task, run.method, run.seed) == ("walker-pushes", "gps", 0)
    return vars(run) | {
        "cpu_seconds": round(seconds, 1),
        "simulator_steps": training.simulator_steps,
        "divergences": [float(f"{record.divergence:.3g}") for record in training.history],
        "exams": exams,
        "pushes": pushes if for_lesson_12 else [],
    }


def tables(results: list[Result]) -> dict[str, list[str]]:
    """The rows of each of the page's tables."""
    rows: dict[str, list[str]] = {"methods": [], "transfer": [], "divergence": [], "constraint": []}
    for (study, task, units), methods in PLAN.items():
        for method in methods:
            key = {"study": study, "task": task, "units": units, "method": method}
            runs = [result for result in results if key.items() <= result.items()]
            if not runs:
                continue
            own, names = [run["exams"][task] for run in runs], [f"`{task}`", f"`{method}`"]
            rates = [100 * exam["rate"] for exam in own]
            outcome = [
                f"{sum(exam['passed'] for exam in own)} of {len(own)}",
                _spread(rates, ".3g"),
                _spread([exam["speed"] for exam in own], ".2f"),
            ]
            first, last = ([run["divergences"][at] for run in runs] for at in (0, -1))
            if study == "constraint":
                each = ", ".join(f"{rate:.3g}" for rate in rates)
                cells = [names[1], outcome[0], each, outcome[2]]
                rows["constraint"].append(_row([*cells, _spread(last, ".2f")]))
                continue
            seconds = _spread([run["cpu_seconds"] for run in runs], ".0f")
            steps = _spread([run["simulator_steps"] / 1e6 for run in runs], ".1f")
            rows["methods"].append(_row([*names, *outcome, seconds, steps]))
            if method == "gps":
                peaks = [max(run["divergences"]) for run in runs]
                cells = [names[0], *(_spread(values, ".2f") for values in (first, peaks, last))]
                rows["divergence"].append(_row(cells))
            if task in WALKING and runs[0]["seed"] == 0:
                cells = [f"{100 * runs[0]['exams'][name]['rate']:.3g}" for name in WALKING]
                rows["transfer"].append(_row([*names, *cells]))
    return rows


def filled(page: str, results: list[Result]) -> str:
    """The page, with new rows under the heading of the table that follows each `<!-- name -->`."""
    for name, rows in tables(results).items():
        page, found = re.subn(
            rf"(<!-- {name} -->\n\n(?:\|.*\n){{2}})(?:\|.*\n)*", r"\g<1>" + "".join(rows), page
        )
        if found != 1:
            raise ValueError(f"the page must have one table marked <!-- {name} -->, got {found}")
    return page


def _spread(values: list[float], style: str) -> str:
    low, middle, high = (format(value, style) for value in np.percentile(values, [0, 50, 100]))
    return middle if low == high else f"{middle} ({low}–{high})"


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def _write(results: list[Result]) -> None:
    results.sort(key=lambda result: [result[field.name] for field in fields(Run)])
    write_atomically(DATA, ("[\n" + ",\n".join(map(json.dumps, results)) + "\n]\n").encode())
    write_atomically(PAGE, filled(PAGE.read_text(encoding="utf-8"), results).encode())


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.results", description=__doc__)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help="by default, all")
    parser.add_argument("--afresh", action="store_true", help="first forget the runs chosen")
    parser.add_argument("--study", choices=("constraint", "tasks"), help="only this one")
    parser.add_argument("--method", choices=METHODS, help="only this one")
    parser.add_argument("--seeds", type=int, metavar="N", help="only the first N")
    options = parser.parse_args(arguments)
    if unknown := set(options.tasks) - set(TASKS):
        parser.error(f"each TASK must be one of {', '.join(TASKS)}, got {unknown.pop()!r}")
    chosen = [
        run
        for run in planned()
        if run.task in (options.tasks or TASKS)
        and options.study in (None, run.study)
        and options.method in (None, run.method)
        and (options.seeds is None or run.seed < options.seeds)
    ]
    results = json.loads(DATA.read_bytes()) if DATA.exists() else []
    if options.afresh:
        results = [result for result in results if not any(run.matches(result) for run in chosen)]
    _write(results)
    missing = [run for run in chosen if not any(map(run.matches, results))]
    missing.sort(key=lambda run: (run.method != "gps", run.seed))  # the first seeds of all, first
    pool = ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn"))
    try:
        runs = {pool.submit(carry_out, run): run for run in missing}
        for ended in as_completed(runs):
            results.append(result := ended.result())
            rates = {name: exam["rate"] for name, exam in result["exams"].items()}
            print(f"{runs[ended]}: {result['cpu_seconds']:.0f} CPU s, {rates}", flush=True)
            _write(results)
    finally:
        pool.shutdown(cancel_futures=True)


if __name__ == "__main__":
    main()

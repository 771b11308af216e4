"""The six methods of the capstone on the pendulum: what each spends, and the cost that it reaches.

With --save, measure every seed, budget and surprise, and write assets/contest.json. That takes
about a quarter of an hour.
"""

import json
import sys

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.timing import duration
from lib._support.files import write_atomically
from lib.tasks.contest.contenders import CONTENDERS
from lib.tasks.contest.results import BUDGETS, PATH, SEEDS, exam_starts, measure, train_and_time
from lib.tasks.contest.swing_up import examine, total_cost

FIVE_DIGITS = np.vectorize(lambda number: float(f"{number:.5g}"))


def warm_up() -> None:
    """Imports and compilation are no part of any method's time."""
    for contender in CONTENDERS.values():
        train_and_time(contender, BUDGETS[0], seed=0)


def save() -> None:
    warm_up()
    lines = []
    for name, contender in CONTENDERS.items():
        rows = [measure(contender, seed) for seed in SEEDS]
        fields = {key: FIVE_DIGITS([row[key] for row in rows]).tolist() for key in rows[0]}
        body = ",\n".join(f'  "{key}": {json.dumps(values)}' for key, values in fields.items())
        lines.append(f" {json.dumps(name)}: {{\n{body}\n }}")
        print(f"{name}: mean cost {np.mean(fields['costs'], axis=(0, 2)).round()}", flush=True)
    write_atomically(PATH, ("{\n" + ",\n".join(lines) + "\n}\n").encode())


def main() -> None:
    warm_up()
    print(f"\nOne seed, and a budget of {BUDGETS[-1]:,} steps\n")
    print(
        "| Method | Cost | Training | Before each episode | Each control |\n|---|---|---|---|---|"
    )
    for name, contender in CONTENDERS.items():
        (agent, bill), starts = train_and_time(contender, BUDGETS[-1], seed=0), exam_starts(0)
        cost = total_cost(examine(agent(starts), starts)).mean()
        times = (duration(bill[f"{stage}_time"]) for stage in ("training", "planning", "control"))
        print(f"| {name} | {cost:.0f} | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        save() if "--save" in sys.argv[1:] else main()

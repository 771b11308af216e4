"""How long Numba compiles over the whole course. Only `lib.tabular` uses it."""

import os
import tempfile
import time


def main() -> None:
    with tempfile.TemporaryDirectory() as empty:
        os.environ["NUMBA_CACHE_DIR"] = empty  # Numba reads this when it is imported
        from benchmarks.timing import duration, seconds
        from lib import tabular
        from lib.systems.gridworld import GridWorld

        mdp = GridWorld.named("reinforcejs").mdp
        calls = {
            "value_iteration": lambda: tabular.value_iteration(mdp, 0.9),
            "policy_iteration": lambda: tabular.policy_iteration(mdp, 0.9, sweeps=5),
            "q_learning": lambda: tabular.q_learning(mdp, 0.9, 100),
            "simulator": lambda: tabular.simulator(mdp)(0, 0),
            "q_update": lambda: tabular.q_update(0.0, 1.0, 0.0, 0.5, 0.9),
        }
        times = {name: seconds(call, time.process_time) for name, call in calls.items()}
    print("\n| First call, with an empty cache | CPU time |\n|---|---|")
    for name, taken in (times | {"All": sum(times.values())}).items():
        print(f"| {name} | {duration(taken)} |")


if __name__ == "__main__":
    main()

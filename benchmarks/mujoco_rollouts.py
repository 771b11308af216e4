"""Batches of MuJoCo rollouts beside `mujoco.rollout`, on one thread and on all."""

import os
import time
from functools import partial

import mujoco
import numpy as np
from mujoco.rollout import Rollout

from benchmarks.timing import compare, header
from lib.systems.robot import Robot
from lib.systems.swimmer import Swimmer
from lib.systems.walker import Walker

HORIZON = 30


def race(robot: Robot, threads: int, samples: int) -> None:
    """The peer keeps its threads and its MjData, and gets its inputs ready in its own layout."""
    starts = robot.starts(samples, seed=0)
    controls = np.random.default_rng(0).uniform(-0.3, 0.3, (HORIZON, samples, robot.control_size))
    timed_starts = np.column_stack([np.zeros(samples), starts])
    held = controls.swapaxes(0, 1).repeat(robot.substeps, axis=1)
    data = [mujoco.MjData(robot.model) for _ in range(threads)]
    clock = time.process_time if threads == 1 else time.perf_counter
    with Rollout(nthread=threads if threads > 1 else 0) as pool:
        peer = partial(pool.rollout, robot.model, data, timed_starts, held)
        open_loop = partial(robot.rollout, starts, controls)
        closed_loop = partial(robot.simulate, lambda _, t: controls[t], starts, HORIZON)
        expected = peer()[0][:, -1, 1:]
        for name, ours in (("open", open_loop), ("closed", closed_loop)):
            np.testing.assert_allclose(ours().states[-1], expected, atol=1e-4)
            problem = f"{type(robot).__name__}, {name} loop, K = {samples:,}, threads = {threads}"
            compare(problem, ours, peer, repeats=15, clock=clock)


def main() -> None:
    print(f"T = {HORIZON}. The peer has no closed loop, so every row shows its open loop.")
    header("mujoco.rollout")
    for threads in sorted({1, os.cpu_count() or 1}):
        for robot in (Swimmer(threads=threads), Walker(threads=threads)):
            for samples in (64, 1000):
                race(robot, threads, samples)


if __name__ == "__main__":
    main()

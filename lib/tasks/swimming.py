"""The swimmer's task. No gait is given: MPPI finds the first strokes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lib._support.arrays import Array, to_numpy
from lib._support.progress import ProgressBar
from lib.gps import Policy, Settings
from lib.ilqr import ilqr
from lib.problem import Meter
from lib.simulation import Trajectory, simulate
from lib.systems.robot import Robot
from lib.systems.swimmer import Swimmer
from lib.tasks.evaluation import Exam
from lib.tasks.task import Stage, Task

_FROM_REST = 2  # this many trajectories begin at the usual start, and the others under way
_SETTLED = 55  # steps; before then, MPPI's strokes may be false starts
_STROKE = 26  # steps; first trajectories begin over this long, to cover each phase of a stroke
_PRACTICE_RUNS, _PRACTICE_STEPS = 64, 600
_FAST_ENOUGH = 0.45  # m/s in every practice run: more than the exam asks, to leave a margin


def weigh(speed: Any, heading: Any, joints: Any, controls: Any) -> np.ndarray:
    """Swim fast, point along +x, keep the joints off their limits, and spare the motors."""
    slowness_and_veer = np.stack([speed - Swimmer.target_speed, 0.5 * heading], axis=-1)
    return np.concatenate([slowness_and_veer, 0.15 * joints, 0.3 * controls], axis=-1)


def residuals(swimmer: Swimmer, x: np.ndarray, u: np.ndarray) -> np.ndarray:
    return weigh(swimmer.speed(x), swimmer.heading(x), x[..., 3:5], u)


def first_strokes(
    task: Task, meter: Meter, rng: np.random.Generator, *, progress: bool = False
) -> Trajectory:
    """One run of MPPI from rest, long enough to cut the first trajectories from."""
    from lib.mppi import MPPI  # loads PyTorch

    swimmer = task.robot()
    dynamics = meter.counting(swimmer.step)
    planner = MPPI(
        lambda x, u: dynamics(to_numpy(x), to_numpy(u)),
        _cost(task, swimmer),
        0.3**2 * np.eye(2),
        horizon=30,
        samples=48,
        temperature=0.05,
        bounds=swimmer.bounds,
        control_cost_weight=0,
        seed=int(rng.integers(2**63)),
    )
    steps = _SETTLED + _STROKE + task.horizon
    with ProgressBar(label="MPPI", total=steps, shown=progress) as bar:

        def act(x: np.ndarray, _: int) -> Array:
            bar.update()
            return planner.act(x)

        return simulate(dynamics, act, swimmer.starts(1, rng)[0], steps)


def stage(
    task: Task,
    index: int,
    policy: Policy,
    meter: Meter,
    rng: np.random.Generator,
    *,
    strokes: Trajectory | None = None,
) -> Stage | None:
    """Overlapping pieces of MPPI's strokes, which iLQR smooths and gives feedback.

    Now and then MPPI coasts, and the policy copies it. Only then is there a later round, on new
    strokes. `strokes` is a result of `first_strokes` for the first round, if there is one already.
    """
    if index and _slowest_practice(task, policy, meter, rng) > _FAST_ENOUGH:
        return None
    swimmer = task.robot()
    run = first_strokes(task, meter, rng) if index or strokes is None else strokes
    under_way = max(task.trajectories - _FROM_REST, 1)
    times = _SETTLED + _STROKE * np.arange(under_way) // under_way
    starts = run.states[times]
    if from_rest := task.trajectories - under_way:
        # These join the stroke where its joints are bent most like theirs.
        rest, stroke = swimmer.starts(from_rest, rng), run.states[_SETTLED : _SETTLED + _STROKE]
        gaps = np.linalg.norm(rest[:, None, 3:5] - stroke[:, 3:5], axis=-1)
        starts, times = np.vstack([rest, starts]), np.r_[_SETTLED + gaps.argmin(axis=1), times]
    pieces = run.controls[np.arange(task.horizon)[:, None] + times]
    dynamics, cost = meter.counting(swimmer.step), _cost(task, swimmer)
    # With more iterations each piece would go its own way, and no one policy could follow all.
    teacher = ilqr(dynamics, cost, starts, pieces, bounds=swimmer.bounds, iterations=2)
    return Stage(swimmer, starts, teacher.controller.act)


def _slowest_practice(task: Task, policy: Policy, meter: Meter, rng: np.random.Generator) -> float:
    swimmer = task.robot()
    act, starts = task.controller(swimmer, policy), swimmer.starts(_PRACTICE_RUNS, rng)
    ends = simulate(meter.counting(swimmer.step), act, starts, _PRACTICE_STEPS).states[-1]
    return float((ends - starts)[:, 0].min() / (_PRACTICE_STEPS * swimmer.dt))


def _cost(task: Task, swimmer: Robot) -> Callable[[Array, Array], np.ndarray]:
    return lambda x, u: (task.residuals(swimmer, to_numpy(x), to_numpy(u)) ** 2).sum(axis=-1) / 2


SWIMMER = Task(
    name="swimmer",
    system="swimmer",
    robot=Swimmer,
    residuals=residuals,
    cost_scale=2000.0,
    final_weight=30.0,  # speed lasts long in water; with less, the teachers' strokes fade
    features=Swimmer.features,
    process_noise=(0.001,) * 5 + (0.005,) * 5,
    stage=stage,
    rounds=(20, 10, 10),
    trajectories=8,
    horizon=50,
    hidden=(64, 64),
    noise=0.07,
    settings=Settings(
        dual_rate=20.0,
        dual_limit=5.0,
        tail=15,
        teaching_limit=15.0,
        first_fit_steps=1000,
        fit_steps=300,
        learning_rate=6e-3,
    ),
    exam=Exam(robot=lambda _: Swimmer(), seconds=60, speed=0.4, trials=20, rate=1, abreast=20),
)

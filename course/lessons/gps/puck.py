"""A puck that slides with drag, to be brought home by a student that has no speedometer."""

import numpy as np
from scipy.linalg import solve_discrete_are

from course.lessons.gps.students import Student
from lib.problem import Problem
from lib.simulation import Trajectory, simulate
from lib.systems.linear import LinearSystem

DT = 0.2  # s
START_SPREAD, GUST = np.array([0.3, 0.3]), np.array([0.01, 0.05])  # standard deviations
POSITION_WEIGHT, FORCE_WEIGHT = 10.0, 0.3

# A mass of 1 kg with a drag of 1 N for each m/s, solved exactly over one step.
_SLOWING = 1 - np.exp(-DT)
_SYSTEM = LinearSystem([[1, _SLOWING], [0, 1 - _SLOWING]], [[DT - _SLOWING], [_SLOWING]])
# The final cost is LQR's cost-to-go, so that an optimal teacher has no use for its clock.
_COST_TO_GO = solve_discrete_are(
    _SYSTEM.A, _SYSTEM.B, np.diag([POSITION_WEIGHT**2, 0]), [[FORCE_WEIGHT**2]]
)

PUCK = Problem(
    _SYSTEM.step,
    lambda x, u: np.concatenate([POSITION_WEIGHT * x[..., :1], FORCE_WEIGHT * u], axis=-1),
    starts=[[1, 0], [-1, 0]],
    horizon=20,
    start_covariance=np.diag(START_SPREAD**2),
    process_noise=np.diag(GUST**2),
    final_residuals=lambda x: x @ np.linalg.cholesky(_COST_TO_GO),
)


def drive(student: Student, starts: np.ndarray, rng: np.random.Generator) -> Trajectory:
    """One run of the student's mean, through gusts, from around each of the (K, 2) starts."""
    return simulate(
        lambda x, u: _SYSTEM.step(x, u) + GUST * rng.normal(size=x.shape),
        lambda x, _: student.mean(x),
        starts + START_SPREAD * rng.normal(size=starts.shape),
        PUCK.horizon,
    )


def exam(student: Student) -> float:
    """The student's mean cost over 200 runs, whose starts and gusts are the same every time."""
    runs = drive(student, PUCK.starts.repeat(100, axis=0), np.random.default_rng(1000))
    return float(PUCK.total_cost(runs.states, runs.controls).mean())

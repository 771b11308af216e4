"""Any `Problem` as a Gymnasium environment, so that other libraries can train on it."""

from typing import Any

import numpy as np

from lib._support import validation
from lib._support.extras import import_gymnasium
from lib.problem import Problem

gymnasium = import_gymnasium()


class ProblemEnv(gymnasium.Env):  # type: ignore[name-defined]
    """The observation is the features, one view after another, and the reward is minus the cost.

    An episode begins at one of the starts, and is truncated at the horizon. Its last step also
    pays the final cost. A failure terminates it, and pays the failed state's cost for each step
    that was left: otherwise, falling at once would be the cheapest thing to do.
    """

    def __init__(self, problem: Problem) -> None:
        if not isinstance(problem, Problem):
            raise ValueError(f"problem must be a Problem, got {problem!r:.60}")
        self.problem, self.state, self.steps = problem, problem.starts[0], 0
        low, high = (side.astype(np.float32) for side in problem.limits)
        self.action_space = gymnasium.spaces.Box(low, high)
        self.observation_space = gymnasium.spaces.Box(
            -np.inf, np.inf, self._observation().shape, np.float64
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self.state, self.steps = self.np_random.choice(self.problem.starts), 0
        return self._observation(), {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        problem = self.problem
        u = validation.floats("action", action, self.action_space.shape).clip(*problem.limits)
        cost, following = problem.step_cost(self.state, u), problem.step(self.state, u)
        blew_up = not np.isfinite(following).all()
        self.state, self.steps = self.state if blew_up else following, self.steps + 1
        failed, left = blew_up or bool(problem.has_failed(self.state)), problem.horizon - self.steps
        if failed:
            cost = cost + left * max(0.0, float(problem.step_cost(self.state, 0 * u)))
        if failed or left <= 0:
            cost = cost + problem.end_cost(self.state)
        return self._observation(), -float(cost), failed, left <= 0 and not failed, {}

    def _observation(self) -> np.ndarray:
        return self.problem.observe(self.state).astype(float).ravel()

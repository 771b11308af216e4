"""The design task of 08_lqr: carry an upright pole 2 m, quickly and gently."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lib.derivatives import linearize
from lib.lqr import infinite_horizon
from lib.simulation import Trajectory, simulate
from lib.systems.cartpole import CartPole

CARTPOLE, START, STEPS = CartPole(dt=0.05), (2.0, 0.0, 0.0, 0.0), 160
MAX_LEAN, MAX_FORCE, DEADLINE, NEAR = 0.08, 3.0, 4.0, 0.1  # rad, N, s, m


@dataclass(frozen=True)
class Outcome:
    lean: float
    force: float
    arrival: float  # from this time on, the cart stays near the goal

    def __str__(self) -> str:
        arrival = f"{self.arrival:.2f} s" if np.isfinite(self.arrival) else "not within the run"
        return (
            f"Largest lean: {self.lean:.4f} rad (limit {MAX_LEAN}). "
            f"Largest force: {self.force:.2f} N (limit {MAX_FORCE:g}). "
            f"Arrival: {arrival} (limit {DEADLINE:g} s)."
        )


def deliver(Q: ArrayLike, R: ArrayLike) -> Trajectory:
    """Run the steady gain for these prices on the real cart-pole."""
    Q, R = np.asarray(Q, dtype=float), np.asarray(R, dtype=float)
    if not (np.isfinite(Q).all() and np.isfinite(R).all()):
        raise ValueError("Q and R must be finite.")
    if np.linalg.eigvalsh(Q + Q.T).min() < -1e-9 * np.abs(Q).max() or not (R > 0).all():
        raise ValueError("No state may have a negative cost, and R must be positive.")
    if Q[0, 0] == 0:
        raise ValueError("The cart's position has no price, so nothing brings it to the goal.")
    K, _ = infinite_horizon(*linearize(CARTPOLE.step, np.zeros(4), np.zeros(1)), Q, R)
    with np.errstate(all="ignore"):
        return simulate(CARTPOLE.step, lambda x, t: K @ x, START, STEPS)


def measure(run: Trajectory) -> Outcome:
    last_away = np.flatnonzero(~(np.abs(run.states[:, 0]) <= NEAR)).max()
    arrival = round(CARTPOLE.dt * (last_away + 1), 6) if last_away < STEPS else np.inf
    return Outcome(np.abs(run.states[:, 2]).max(), np.abs(run.controls).max(), arrival)

"""Five problems that no default of `solve` was chosen on, each with a plain test of success.

If one of them is ever used to choose a default, replace it with a new one.
"""

import numpy as np

from lib.problem import Problem


def parts(x):
    return np.moveaxis(x, -1, 0)


def oven():
    """Heat a casting through the oven's wall, in kelvin and watts, with steps of a minute."""

    def dynamics(x, u):
        wall, casting = parts(x)
        radiated = 4e-9 * (wall**4 - casting**4)
        lost = 1.5 * (wall - 293)
        rates = [(u[..., 0] - radiated - lost) / 3000, radiated / 1500]
        return x + 60 * np.stack(rates, axis=-1)

    def cost(x, u):
        return (x[..., 1] - 700) ** 2 + 1e-5 * u[..., 0] ** 2

    problem = Problem(dynamics, cost=cost, starts=[[293, 293], [400, 330]], horizon=50,
                      bounds=(0, 4000))  # fmt: skip
    return problem, lambda states: abs(states[-5:, :, 1] - 700).max() < 10


def ball_on_beam():
    """Roll a ball to the middle of a beam by the beam's angular acceleration, without bounds."""

    def dynamics(x, u):
        place, speed, tilt, spin = parts(x)
        speed = speed + 0.04 * 5 / 7 * (place * spin**2 - 9.81 * np.sin(tilt))
        spin = spin + 0.04 * u[..., 0]
        return np.stack([place + 0.04 * speed, speed, tilt + 0.04 * spin, spin], axis=-1)

    def residuals(x, u):
        return np.concatenate([x * [10, 1, 3, 0.3], 0.1 * u], axis=-1)

    starts = [[0.4, 0, 0, 0], [-0.3, 0.2, 0, 0], [0.1, -0.3, 0.1, 0]]
    problem = Problem(dynamics, residuals, starts, horizon=75, stay_near=np.zeros(4))
    return problem, lambda states: abs(states[-10:, :, 0]).max() < 0.03


def docking():
    """Meet a station in low orbit in exactly 20 minutes, by the Clohessy-Wiltshire equations."""
    rate, dt = 0.0011, 30

    def dynamics(x, u):
        up, _, rise, drift = parts(x)
        tides = np.stack([3 * rate**2 * up + 2 * rate * drift, -2 * rate * rise], axis=-1)
        velocity = x[..., 2:] + dt * (tides + u)
        return np.concatenate([x[..., :2] + dt * velocity, velocity], axis=-1)

    problem = Problem(
        dynamics, lambda x, u: 300 * u, [[200, -800, 0, 0], [-150, 600, 0, 0]], horizon=40,
        final_residuals=lambda x: x * [0.5, 0.5, 50, 50], bounds=(-0.01, 0.01), control_size=2,
    )  # fmt: skip
    return problem, lambda states: (abs(states[-1]) < [10, 10, 0.1, 0.1]).all()


def fishery():
    """Harvest for the most profit. The cost is negative, and the stock must be left to recover."""

    def dynamics(x, u):
        return x + 0.3 * x * (1 - x / 1e6) - u * x

    problem = Problem(dynamics, cost=lambda x, u: -np.sqrt(1 + abs(u * x)[..., 0]),
                      starts=[[1e5], [9e5]], horizon=60, bounds=(0, 0.6))  # fmt: skip
    # The greatest lasting catch is at half of the capacity.
    return problem, lambda states: abs(states[25:35] / 5e5 - 1).max() < 0.2


def two_link_arm():
    """Lift a two-link arm of point masses against gravity, and hold its tip on a target."""
    target = np.array([1.0, 1.0])

    def tip(x):
        angles = np.cumsum(x[..., :2], axis=-1)
        return np.stack([np.cos(angles).sum(axis=-1), np.sin(angles).sum(axis=-1)], axis=-1)

    def dynamics(x, u):
        q1, q2, w1, w2 = parts(x)
        a, b, outer = 3 + 2 * np.cos(q2), 1 + np.cos(q2), 9.81 * np.cos(q1 + q2)
        t1 = u[..., 0] + np.sin(q2) * (2 * w1 + w2) * w2 - 19.62 * np.cos(q1) - outer - 3 * w1
        t2 = u[..., 1] - np.sin(q2) * w1**2 - outer - 3 * w2
        rates = (
            x[..., 2:] + 0.04 * np.stack([t1 - b * t2, a * t2 - b * t1], -1) / (a - b**2)[..., None]
        )
        return np.concatenate([x[..., :2] + 0.04 * rates, rates], axis=-1)

    def residuals(x, u):
        return np.concatenate([10 * (tip(x) - target), 0.3 * x[..., 2:], 0.01 * u], axis=-1)

    problem = Problem(dynamics, residuals, [[-1.5, 0.3, 0, 0], [-1.0, 0.8, 0, 0]], horizon=60,
                      bounds=([-50, -25], [50, 25]))  # fmt: skip
    return problem, lambda states: abs(tip(states[-10:]) - target).max() < 0.1


PROBLEMS = {make.__name__: make for make in (oven, ball_on_beam, docking, fishery, two_link_arm)}

"""A uniform pole hinged on a cart that is pushed along a rail."""

import math
from dataclasses import dataclass

from lib import validation
from lib.arrays import Array, join, namespace, plus, split


@dataclass(frozen=True)
class CartPole:
    """State (position in m, velocity, angle, angular velocity). Control (force in N).

    The angle is in rad from upright, and positive when the pole leans towards +x.
    """

    cart_mass: float = 1.0
    pole_mass: float = 0.1
    length: float = 1.0
    gravity: float = 9.81
    max_force: float = 10.0
    dt: float = 0.02

    hanging = (0.0, 0.0, math.pi, 0.0)

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            validation.positive(name, value, or_zero=name == "gravity")

    @property
    def bounds(self) -> tuple[float, float]:
        return -self.max_force, self.max_force

    def step(self, state: Array, control: Array) -> Array:
        """One step of semi-implicit Euler."""
        state, control = validation.state_and_control(state, control, 4, 1)
        position, velocity, angle, spin = split(state)
        xp = namespace(state)
        sin, cos = xp.sin(angle), xp.cos(angle)
        mass, arm = self.cart_mass + self.pole_mass, self.length / 2
        lever = self.pole_mass * arm
        # The cart:  mass × acceleration = push - cos × reaction,  with reaction = lever × spin rate
        # The pole:  4/3 × arm × spin rate = gravity × sin - cos × acceleration
        push = plus(control[..., 0], (lever, spin * spin * sin))
        imbalance = plus(cos * push, (-mass * self.gravity, sin))
        reaction = imbalance / (cos * cos - 4 / 3 * mass / self.pole_mass)
        velocity = plus(velocity, (self.dt / mass, push - cos * reaction))
        spin = plus(spin, (self.dt / lever, reaction))
        position, angle = plus(position, (self.dt, velocity)), plus(angle, (self.dt, spin))
        return join(position, velocity, angle, spin)

    def cost(self, state: Array, control: Array) -> Array:
        """Zero when the pole is upright and still, over the middle of the rail."""
        state, control = validation.state_and_control(state, control, 4, 1)
        position, velocity, angle, spin = split(state)
        drop = 1 - namespace(state).cos(angle)
        effort = control[..., 0] ** 2
        return plus(position**2, (10, drop), (0.1, velocity**2), (0.05, spin**2), (0.001, effort))

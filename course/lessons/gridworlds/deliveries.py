"""The maps on which a designed reward is tried, and what the robot does with it."""

import functools
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import shortest_path

from course.lessons.gridworlds.solving import best_actions, best_q
from lib.systems.gridworld import ACTIONS, GOAL, TRAP, WALL, GridWorld

DISCOUNTS = {"hasty": 0.0, "patient": 0.99}
LARGEST_REWARD = 1e6  # beside a larger one, rounding could hide a difference that matters
MAPS = {
    "hall": "...G",
    "rooms": "...#.. .#.#G. .#.##. .#.... ......",
    "two ways": "....-. .--... ...-.. ...G-. ......",  # the longer way keeps nearer to G
    "fence": ".......... ---------. G.........",
    "spiral": "....... ######. .....#. .###.#. .#G..#. .#####. .......",
}


@dataclass(frozen=True)
class Delivery:
    world: GridWorld
    P: np.ndarray
    distance: np.ndarray  # moves to G, through traps
    traps: np.ndarray
    safe_distance: np.ndarray  # moves to G, around traps

    @property
    def modes(self) -> list[str]:
        return ["patient"] if self.traps.any() else ["hasty", "patient"]

    def choices(self, R: np.ndarray, mode: str) -> np.ndarray:
        """(S, A) booleans: the best actions under this reward."""
        return best_actions(best_q(self.P, R, DISCOUNTS[mode]))

    def fault(self, R: np.ndarray, mode: str) -> tuple[str, str] | None:
        """What goes wrong and where, or None if all best actions are on shortest safe routes."""
        choices, successors = self.choices(R, mode), self.P.argmax(axis=2)
        judged = choices & (~self.traps & (self.distance > 0))[:, None]
        goal = int(self.distance.argmin())
        arrives = np.isfinite(_moves_to(goal, (self.P * choices[:, :, None]).any(axis=1)))
        astray = self.safe_distance[successors] >= self.safe_distance[:, None]
        faults = {
            "never reaches G. What does it earn by staying away?": ~arrives[:, None],
            "may walk into a trap. What would the way round cost?": self.traps[successors],
            "may leave the shortest safe route. Why is that paid as well, or better?": astray,
        }
        for problem, wrong in faults.items():
            for s, a in np.argwhere(judged & wrong)[:1]:
                row, column = np.argwhere(~self.world.walls)[s]
                place = f"At row {row}, column {column}, going {ACTIONS[a]} is a best action."
                return f"The {mode} robot {problem}", place
        return None


@functools.cache
def delivery(name: str, turns: int = 0) -> Delivery:
    """One of the maps, after that many quarter turns."""
    cells = np.rot90([list(row) for row in MAPS[name].split()], turns)
    world = GridWorld(tuple(map("".join, cells)), episodic=True)
    P, kinds = world.mdp.dense_transitions(), cells[cells != WALL]
    goal, traps, links = int(np.argmax(kinds == GOAL)), kinds == TRAP, P.sum(axis=1) > 0
    return Delivery(
        world, P, _moves_to(goal, links), traps, _moves_to(goal, links & ~traps[:, None])
    )


def _moves_to(goal: int, links: np.ndarray) -> np.ndarray:
    """From each state, where links[s, s'] says that one move leads from s to s'."""
    return shortest_path(links.T.astype(float, order="C"), method="D", indices=goal)

"""The lessons, as plain data."""

from dataclasses import dataclass
from pathlib import Path

from lib._support import resources


def topic_of(lesson: str) -> str:
    """The name of a lesson's modules in `course.checks` and `course.widgets`."""
    return lesson.partition("_")[2]


@dataclass(frozen=True)
class Lesson:
    name: str  # of its folder, its notebook and its nbgrader assignment
    title: str
    summary: str

    @property
    def place(self) -> str:
        """Of its notebook, in notebooks/, solutions/ or a student's folder."""
        return f"{self.name}/{self.name}.ipynb"

    @property
    def notebook(self) -> Path:
        """The students' version."""
        return resources.find("notebooks", self.place)


LESSONS = (
    Lesson(
        "00_tensors",
        "Tensors and batches",
        "Simulate thousands of trajectories at once, and train a small network.",
    ),
    Lesson(
        "01_rl_vs_supervised",
        "Why not supervised learning?",
        "Watch a cloned policy drift away from its data, and mend it.",
    ),
    Lesson(
        "02_gridworlds",
        "Values and policies in a gridworld",
        "Compute V, Q and the best policy, with a model and without one.",
    ),
    Lesson(
        "03_cem",
        "The cross-entropy method",
        "Find a policy for the cart-pole by keeping the best of many guesses.",
    ),
    Lesson(
        "04_cmaes",
        "CMA-ES",
        "Let the search learn its own shape and step size.",
    ),
    Lesson(
        "05_pi2",
        "Policy improvement with path integrals",
        "Weigh each step by its cost-to-go, and steer an arm through a point.",
    ),
    Lesson(
        "06_mppi",
        "Model predictive path integral control",
        "Swing up a pendulum with no policy, by replanning at every step.",
    ),
    Lesson(
        "07_learned_dynamics",
        "MPPI on a learned model",
        "Learn how a car moves from data, then park it.",
    ),
    Lesson(
        "08_lqr",
        "The linear-quadratic regulator",
        "Solve one control problem exactly, and balance a cart-pole with the answer.",
    ),
    Lesson(
        "09_ilqr",
        "Iterative LQR",
        "Swing up the cart-pole by solving one LQR problem after another.",
    ),
    Lesson(
        "10_gps",
        "Constrained guided policy search",
        "Let trajectories teach a network, and adapt to what it can learn.",
    ),
    Lesson(
        "11_gps_swimmer",
        "A network learns to swim",
        "Meet MuJoCo, and train a swimmer with guided policy search.",
    ),
    Lesson(
        "12_gps_walker",
        "A network learns to walk",
        "Train a walker for flat ground, slopes and pushes.",
    ),
    Lesson(
        "13_capstone",
        "Which method, when?",
        "Race six methods on one task, then bring a robot of your own.",
    ),
)


def shipped() -> list[Lesson]:
    """The lessons that this copy of the course holds: an instructor may hand out only some."""
    return [lesson for lesson in LESSONS if lesson.notebook.is_file()]

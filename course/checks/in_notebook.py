"""The `check` that a lesson's notebook calls."""

import inspect
import json
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from course import PRACTICE_SEED
from course.checks.borrowing import lend
from course.checks.catalogue import exercises
from course.checks.exercise import Exercise
from course.checks.independence import judge_alone, probe_in, replacement_note
from course.syllabus import topic_of
from lib._support import resources


class CheckFailed(AssertionError):
    def _render_traceback_(self) -> list[str]:
        """Have IPython show the diagnosis alone: a traceback through the checker helps nobody."""
        return f"✗ {self}".splitlines()


class checker:
    """The `check` of a lesson, such as "06_mppi"."""

    def __init__(self, lesson: str) -> None:
        self._lesson, self._exercises = lesson, exercises(lesson)

    def __call__(self, name: str, *functions: Callable[..., Any]) -> None:
        """Raise with a diagnosis unless the answer passes."""
        exercise, seed = self._find(name), PRACTICE_SEED
        namespace = _home_of(functions) or sys._getframe(1).f_globals
        attempt = partial(probe_in, namespace, self._exercises, name, functions, seed)
        diagnosis, replaced = judge_alone(attempt, partial(exercise.diagnose, seed=seed))
        if diagnosis:
            raise CheckFailed(f"{name}: {diagnosis}")
        print(f"✓ {name} passes.")
        if replaced:
            print(replacement_note(replaced))

    def summary(self) -> None:
        """Check every answer as it is now."""
        namespace = sys._getframe(1).f_globals
        for name, exercise in self._exercises.items():
            try:
                self(name, *(namespace[function] for function in exercise.functions))
            except (CheckFailed, KeyError):
                print(f"✗ {name} does not pass yet.")

    def reference(self, name: str) -> Callable[..., Any]:
        """A right answer to go on with: `name = check.reference("name")`. It earns nothing."""
        right = self._find(name).reference
        if right is None:
            raise CheckFailed(f"{name} has no reference. The lesson goes on without it: skip it.")
        print(f"{name} is now the reference, and earns no marks. Skip its check, and go on.")
        return lend(name, right)

    def worked(self, name: str) -> None:
        """Show the worked answer to an exercise, or with "written" to the written question."""
        from IPython.display import Markdown, display

        lesson = self._lesson
        cell_id = f"{topic_of(lesson)}-answer" if name == "written" else self._find(name).name
        path = resources.find("notebooks").with_name("solutions") / lesson / f"{lesson}.ipynb"
        if not path.is_file():
            raise CheckFailed("This copy of the course has no worked answers. Try the hints.")
        cells = {cell["id"]: cell["source"] for cell in json.loads(path.read_bytes())["cells"]}
        if cell_id not in cells:
            raise CheckFailed(f"{name} only runs your other answers together.")
        text = re.sub(r" *### (BEGIN|END) SOLUTION\n?", "", "".join(cells[cell_id]))
        display(Markdown(text if name == "written" else f"```python\n{text.rstrip()}\n```"))

    def _find(self, name: str) -> Exercise:
        if name not in self._exercises:
            raise ValueError(f"name must be one of {', '.join(self._exercises)}, got {name!r}")
        return self._exercises[name]


def _home_of(functions: Sequence[Callable[..., Any]]) -> dict[str, Any] | None:
    """The global names that the learner's function sees, if it is a function of the notebook."""
    namespace = getattr(inspect.unwrap(functions[0]), "__globals__", {}) if functions else {}
    return namespace if namespace.get("__name__") == "__main__" else None

"""A lesson as it was handed out: its answers, its graded cells and its demonstrations."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher

from course.checks.exercise import Exercise
from course.checks.notebook.flow import Flow, Needs
from course.checks.notebook.notes import Heading, code
from course.grading.python import inspect_code
from course.grading.template import CHECK_SUFFIX, Template

# The share of words that an edited cell has in common with the lesson's, if it is still that cell.
LIKENESS, LIKENESS_WITH_SAME_ID = 0.7, 0.4


@dataclass(frozen=True)
class Step:
    """A code cell of the lesson that is not an answer."""

    position: int
    id: str
    source: str
    heading: Heading  # the nearest one above it
    points: float | None  # None unless it is graded
    name: str  # of its check, if it is graded


class Outline:
    """The cells of a lesson, by their part in it.

    Attributes:
        answers: the names that the learner defines, each with its exercise's heading.
        written: the heading and the points of each written question.
    """

    def __init__(self, template: Template, exercises: Mapping[str, Exercise]) -> None:
        self.steps: list[Step] = []
        self.answers: dict[str, Heading] = {}
        self.written: list[tuple[Heading, float]] = []
        checked = [name for exercise in exercises.values() for name in exercise.functions]
        heading = Heading("the title")
        for cell in template.cells:
            if cell.grade_id in template.written:
                self.written.append((heading, template.written[cell.grade_id]))
            elif not cell.is_code:
                prose = re.sub(r"```.*?```", "", cell.source, flags=re.DOTALL)
                if titles := re.findall(r"^#+ +(.*\S)", prose, flags=re.MULTILINE):
                    heading = Heading(titles[-1], cell.id)
            elif cell.grade_id in template.answers:
                binds = inspect_code(cell.source).binds
                names = sorted((binds | {cell.grade_id}).intersection(checked) or binds)
                self.answers.update(dict.fromkeys(names, heading))
            else:
                name = cell.grade_id.removesuffix(CHECK_SUFFIX)
                points = template.points.get(name)
                self.steps.append(
                    Step(len(self.steps), cell.id, cell.source, heading, points, name)
                )
        self.answers |= {name: Heading(code(name)) for name in checked if name not in self.answers}

    def needs(self, step: Step, source: str | None = None) -> Needs:
        """What this cell needs, as it was handed out or with this edited source."""
        flow = Flow(self.answers)
        for earlier in self.steps[: step.position]:
            flow.add(earlier.source, earlier.position)
        return flow.add(source or step.source, step.position)

    def maker_of(self, name: str, before: Step) -> Step | None:
        above = reversed(self.steps[: before.position])
        return next((step for step in above if name in inspect_code(step.source).binds), None)

    def identify(self, source: str, cell_id: str | None, after: int) -> Step | None:
        """The cell that this source is, perhaps edited. None is an answer, or the learner's own.

        Only some front ends send ids. Of two cells with one text, the next `after` is taken.
        """
        if not inspect_code(source).binds.isdisjoint(self.answers):
            return None
        matcher = SequenceMatcher(b=_words(source), autojunk=False)
        ranked = []
        for step in self.steps:
            # Were a graded cell taken for a demonstration and skipped, nbgrader would pass it.
            if step.points is None and _tests(source) > _tests(step.source):
                continue
            matcher.set_seq1(_words(step.source))
            least = LIKENESS_WITH_SAME_ID if step.id == cell_id else LIKENESS
            if matcher.quick_ratio() >= least and (likeness := matcher.ratio()) >= least:
                ranked.append(((step.id == cell_id, likeness, step.position > after), step))
        return max(ranked, key=lambda pair: pair[0])[1] if ranked else None


def _words(source: str) -> list[str]:
    return re.findall(r"\w+", re.sub(r"#.*", "", source))


def _tests(source: str) -> int:
    return len(re.findall(r"\bassert|\bcheck\(", source))

"""Grade a submission by the steps of `course grade`, as a class of one with a ledger of its own."""

import tempfile
from pathlib import Path

from course.grading.gradescope import Settings
from course.grading.intake import fix_exercises
from course.grading.intake.reading import read_all
from course.grading.marking import mark
from course.grading.marks import Result, marks_given, result_of
from course.grading.people import Identity
from course.grading.platforms.base import Arrival, Origin
from course.grading.platforms.files import open_files
from course.grading.records.ledger import Ledger
from course.grading.standing import Standing, standings

_SENDER = Identity.of_folder("student")  # Gradescope knows who it is, and whether they are late


def grade_submission(root: Path, settings: Settings) -> list[Result]:
    """A result for each of the assignment's lessons, whether it was handed in or not."""
    with open_files(root / "submission", follow_links=False) as files:
        # The files' times are those of Gradescope's download, so none counts as the latest.
        readings = read_all(Arrival(_SENDER, Origin("gradescope", "", f.path), f) for f in files)
    with tempfile.TemporaryDirectory() as folder:
        ledger, sender = Ledger(Path(folder)), _SENDER.label
        ledger.seed = settings.seed
        for reading in readings:
            ledger.add(reading.as_handin(sender, tuple(settings.lessons), ledger.run))
            if reading.work:
                ledger.notebooks.store(reading.digest, reading.work)
        fix_exercises(ledger, afresh=[])
        found = standings(ledger)
        mark(found.values(), ledger, confined=True, fenced=root)
        return [
            result_of(found[lesson, sender], marks_given(ledger, lesson), ledger)
            if found
            else Result(Standing(lesson, sender, [], []))
            for lesson in settings.lessons
        ]

"""An instructor's week, in this process and with a stand-in for running the notebooks.

Running them has tests of its own. These are about whose grade is whose, so here an answer is right
if it is the worked one, and a term of many runs takes seconds.
"""

import contextlib
import io

from nbgrader.api import Gradebook

from course.checks import exercises
from course.grading import marking
from course.grading.classroom import grade_class
from course.grading.verdicts import Verdicts
from tests.course.submissions import MPPI, table
from tests.lessons.support import sources


def judge_by_text(pool, work, checks):
    worked = sources(work.template.lesson)
    known = exercises(work.template.lesson)

    def is_right(answer):
        return work.shown(answer) == worked[answer].strip()

    passed = {name: all(map(is_right, known[name].functions)) for name in checks}
    return Verdicts({name: None if right else "It is wrong." for name, right in passed.items()})


def without_workers(monkeypatch):
    monkeypatch.setattr(marking, "Pool", lambda *_, **__: contextlib.nullcontext())
    monkeypatch.setattr(marking, "judge", judge_by_text)


def mark_by_hand(out, student, score, comment=None, *, cell="mppi-answer", lesson=MPPI):
    """As formgrader's handlers do."""
    with Gradebook(f"sqlite:///{out / 'gradebook.db'}") as gradebook:
        mark = gradebook.find_grade(cell, lesson, lesson, student)
        mark.manual_score, mark.needs_manual_grade = score, False
        if comment:
            answer = cell.removesuffix("-check")
            gradebook.find_comment(answer, lesson, lesson, student).manual_comment = comment
        gradebook.db.commit()


class Instructor:
    def __init__(self, folder, site=None):
        self.folder, self.site, self.out = folder, site, folder / "grades"
        self.printed = ""

    def run(self, source, roster=None, **options):
        """`source` is a folder or a zip's bytes. Returns grades.csv, by student and lesson."""
        if isinstance(source, bytes):
            (self.folder / "submissions.zip").write_bytes(source)
            source = self.folder / "submissions.zip"
        if roster:
            options["roster_path"] = self.folder / "roster.csv"
            options["roster_path"].write_bytes(roster)
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            grade_class(source, self.out, confined=False, **options)
        self.printed = printed.getvalue()
        return {(row["student"], row["lesson"]): row for row in table(self.out / "grades.csv")}

    def week(self, title, section=None, *, source=None, roster=None, **options):
        """Download, grade, and upload both files."""
        site = self.site
        for old in self.out.glob("upload/*"):
            old.unlink()
        source = source or site.download(title, section)
        rows = self.run(source, roster or site.roster(title, section), **options)
        site.import_grades(title, self.out / "upload/roster-graded.csv")
        for replies in self.out.glob("upload/*.zip"):
            site.import_feedback(title, replies)
        return rows

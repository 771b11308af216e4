"""Any order of zips, repeats, resubmissions, marks and kills gives what a simple model gives."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path

import pytest
import sqlalchemy
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from course.grading.records.ledger import Ledger
from course.grading.template import templates
from course.syllabus import topic_of
from tests.course.sites import Canvas, Moodle, Student
from tests.course.submissions import LQR, MPPI, cell, full_marks, solved, table
from tests.course.term import Instructor, mark_by_hand, without_workers

CEM = "03_cem"
WEEKS = {"Week 1": (MPPI,), "Week 2": (CEM, LQR)}
STUDENTS = [
    Student(11, "Wei", "Zhang", "A"), Student(12, "Ada", "Doe", "A"), Student(13, "Bo", "Li", "A"),
    Student(21, "Wei", "Zhang", "B"), Student(22, "Cy", "Roe", "B"), Student(23, "Di", "Poe", "B"),
]  # fmt: skip
ABSENT_MINDED = (STUDENTS[0], STUDENTS[4])  # these two sometimes send the other week's lesson

weeks, sections = st.sampled_from(sorted(WEEKS)), st.sampled_from("AB")
contents = st.tuples(st.integers(0, 2), st.sampled_from(["", "One.", "Two."]))


class Killed(BaseException):
    pass


def notebook(lesson, mistakes, essay):
    wrong = {
        name: f"def {name}():\n    return 0" for name in templates()[lesson].answers[:mistakes]
    }
    made = solved(lesson, **wrong)
    if essay:
        cell(made, f"{topic_of(lesson)}-answer")["source"] = essay
    return made


class Term(RuleBasedStateMachine):
    """The model: a student's newest file counts, and a mark counts for the text that it was for."""

    kind = None

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.site = self.kind(STUDENTS, dict.fromkeys(WEEKS, 100))
        self.instructor = Instructor(self.folder, self.site)
        self.clock, self.sent, self.zips = 0, {}, []
        self.seen = {}  # by student and lesson: {content: its time}
        self.marks = {}  # by student and lesson: {essay: score}
        self.platform = {}  # by week and student: what the site should hold
        self.frozen = set()  # of those, the ones that the instructor has edited there
        self.on_show, self.labels = {}, {}
        for index, student in enumerate(STUDENTS):
            for week in WEEKS:
                self.resubmit(student, week, (index % 3, "One."), both=True)

    def teardown(self):
        shutil.rmtree(self.folder)

    # What students do

    @rule(student=st.sampled_from(STUDENTS), week=weeks, content=contents, both=st.booleans())
    def resubmit(self, student, week, content, both):
        lessons = WEEKS[week] if both or student not in ABSENT_MINDED else WEEKS[week][:1]
        self._submit(student, week, dict.fromkeys(lessons, content))

    @rule(student=st.sampled_from(ABSENT_MINDED), week=weeks, content=contents)
    def send_the_wrong_lesson(self, student, week, content):
        self._submit(student, week, {MPPI if week == "Week 2" else LQR: content})

    def _submit(self, student, week, files):
        self.clock += 1
        self.sent[week, student] = self.clock, files
        notebooks = {f"{lesson}.ipynb": notebook(lesson, *files[lesson]) for lesson in files}
        self.site.submit(week, student, notebooks)

    # What the instructor does

    @rule(week=weeks, section=sections)
    def download_and_grade(self, week, section):
        self.download(week, section)
        self._grade(*self.zips[-1])

    @rule(week=weeks, section=sections)
    def download(self, week, section):
        sent = {s: self.sent[week, s] for s in STUDENTS if s.section == section}
        self.zips.append((week, section, self.site.download(week, section), sent))

    @precondition(lambda self: self.zips)
    @rule(data=st.data())
    def grade_any_zip(self, data):
        self._grade(*self.zips[data.draw(st.integers(0, len(self.zips) - 1))])

    @precondition(lambda self: self.zips)
    @rule(data=st.data(), writes=st.integers(0, 25), score=st.none() | st.integers(0, 3))
    def be_killed_and_grade_again(self, data, writes, score):
        week, section, archive, sent = self.zips[data.draw(st.integers(0, len(self.zips) - 1))]
        with killed_after(writes):
            self.instructor.run(archive, self.site.roster(week, section), column=week)
        if score is not None and self.on_show:
            self.mark(data, score)
        self._grade(week, section, archive, sent)

    @precondition(lambda self: self.on_show)
    @rule(data=st.data(), score=st.integers(0, 3))
    def mark(self, data, score):
        """The marker reads whatever formgrader would show at this moment."""
        student, lesson = list(self.on_show)[data.draw(st.integers(0, len(self.on_show) - 1))]
        label, out = self.labels[student], self.instructor.out
        page = out / "autograded" / label / lesson / f"{lesson}.ipynb"
        if page.exists():
            text = page.read_text()
            essay = next((essay for essay in ("One.", "Two.") if f"<p>{essay}</p>" in text), "")
            mark_by_hand(out, label, score, cell=f"{topic_of(lesson)}-answer", lesson=lesson)
            self.marks.setdefault((student, lesson), {})[essay] = score

    @precondition(lambda self: self.platform)
    @rule(data=st.data(), excuse=st.booleans())
    def edit_on_the_platform(self, data, excuse):
        key = list(self.platform)[data.draw(st.integers(0, len(self.platform) - 1))]
        self.site.grades[key] = self.platform[key] = (
            "EX" if excuse and self.kind is Canvas else 1.23
        )
        self.frozen.add(key)

    # The model, and its comparison with what grading did

    def _grade(self, week, section, archive, sent):
        self.instructor.week(week, section, source=archive, column=week)
        self.clock += 1
        for student, (time, files) in sent.items():
            for lesson in files.keys() & set(WEEKS[week]):
                seen = self.seen.setdefault((student, lesson), {})
                if self.kind is Canvas:
                    seen[files[lesson]] = max(time, seen.get(files[lesson], 0))
                else:  # nothing says when it was sent, so it is as new as the day it was first seen
                    seen.setdefault(files[lesson], self.clock)
            totals = [self._total(student, lesson) for lesson in WEEKS[week]]
            has_work = any((student, lesson) in self.seen for lesson in WEEKS[week])
            if has_work and None not in totals and (week, student) not in self.frozen:
                maximum = sum(
                    sum(templates()[lesson].points.values()) + 3 for lesson in WEEKS[week]
                )
                self.platform[week, student] = round(100 * sum(totals) / maximum, 2)
        assert self.site.grades == pytest.approx(self.platform, abs=0.011)
        self._compare_with_grades_csv()

    def _total(self, student, lesson):
        if not (seen := self.seen.get((student, lesson))):
            return 0
        (mistakes, essay), template = max(seen, key=seen.get), templates()[lesson]
        marks = self.marks.get((student, lesson), {})
        if essay not in marks and (essay or marks):
            return None
        return full_marks(lesson, without=template.answers[:mistakes]) + marks.get(essay, 0)

    def _compare_with_grades_csv(self):
        for label, person in Ledger(self.instructor.out).people.items():
            (student,) = (s for s in STUDENTS if person.ids & {f"u{s.id}", f"u{s.id}@example.org"})
            assert self.labels.setdefault(student, label) == label
        totals = {
            (row["student"], row["lesson"]): float(row["auto_score"]) + float(row["manual_score"])
            if row["manual_score"]
            else None
            for row in table(self.instructor.out / "grades.csv")
            if row["status"] == "graded"
        }
        assert totals == {
            (self.labels[s], lesson): self._total(s, lesson) for s, lesson in self.seen
        }
        self.on_show = dict.fromkeys(self.seen)


@contextlib.contextmanager
def killed_after(writes):
    """The run ends just before its next file would appear, or its next transaction commit."""
    left = [writes]

    def count(*_):
        left[0] -= 1
        if left[0] < 0:
            raise Killed

    replace = Path.replace
    sqlalchemy.event.listen(sqlalchemy.Engine, "commit", count)
    with pytest.MonkeyPatch.context() as patch, contextlib.suppress(Killed):
        patch.setattr(Path, "replace", lambda path, target: count() or replace(path, target))
        try:
            yield
        finally:
            sqlalchemy.event.remove(sqlalchemy.Engine, "commit", count)


@pytest.mark.parametrize("kind", [Canvas, Moodle])
def test_a_term_agrees_with_the_model(monkeypatch, kind):
    without_workers(monkeypatch)
    monkeypatch.setattr(Term, "kind", kind)
    terms = int(os.environ.get("COURSE_TERMS", 8))
    run_state_machine_as_test(Term, settings=settings(max_examples=terms, stateful_step_count=25))

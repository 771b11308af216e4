"""Round trips through stand-ins for Canvas and Moodle, with the mishaps of an ordinary term."""

import json

import nbformat
import pytest

from course import CourseError
from tests.course.sites import Canvas, Moodle, Student, from_csv, zipped
from tests.course.submissions import (
    LQR,
    MPPI,
    blank,
    encoded,
    full_marks,
    hand_in,
    solved,
    with_essay,
)
from tests.course.term import Instructor, mark_by_hand, without_workers

ADA, BO, CY = (
    Student(11, "Ada", "Doe", group="Team Red"),
    Student(12, "Bo", "Lí", group="Team Red"),
    Student(13, "Cy", "Roe", group="R&D 2"),
)
DI = Student(14, "Di", "Poe")
CLASS = [ADA, BO, CY, DI]
WEEK_1, WEEK_2 = "Lesson 06 MPPI", "Lesson 08 LQR"
WEEKS = {WEEK_1: 100, WEEK_2: 100}
RIGHT, WRONG = solved(), solved(mppi_loop="def mppi_loop(*_):\n    return 1")
ALL, SOME = full_marks(), full_marks(without=["mppi_loop"])
ALL_OF_ALL, SOME_OF_ALL = f"{ALL:g} / {ALL:g}", f"{SOME:g} / {ALL:g}"
WRONG_GRADE = round(100 * SOME / ALL, 2)

both_sites = pytest.mark.parametrize("kind", [Canvas, Moodle])


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    without_workers(monkeypatch)


def begin(folder, site, *, written=False):
    """Week 1, in which Cy has a mistake and Di hands in nothing."""
    for student, notebook in ((ADA, RIGHT), (BO, RIGHT), (CY, WRONG)):
        site.submit(WEEK_1, student, {"06_mppi.ipynb": notebook})
    instructor = Instructor(folder, site)
    instructor.rows = instructor.week(WEEK_1, written=written)
    return instructor, site


def with_writing(score):
    """As a grade, when the written answer's 3 points count too."""
    return round(100 * score / (ALL + 3), 2)


def grades(site, title=WEEK_1):
    return [site.grades.get((title, student), "") for student in site.students]


@pytest.mark.parametrize(
    "site",
    [
        lambda: Canvas(CLASS, WEEKS),
        lambda: Moodle(CLASS, WEEKS),
        lambda: Moodle(CLASS, WEEKS, old=True, emails=False),
        lambda: Moodle(CLASS, WEEKS, words=Moodle.GERMAN),
        lambda: Moodle(CLASS, WEEKS, anonymous=True),
        lambda: Moodle(CLASS, WEEKS, anonymous=True, words=Moodle.GERMAN),
    ],
)
def test_each_student_gets_their_own_grade_and_feedback(tmp_path, site):
    instructor, site = begin(tmp_path, site())
    assert grades(site) == [100, 100, WRONG_GRADE, ""]
    assert [row["status"] for row in instructor.rows.values()].count("missing") == 1
    assert "has grades for 3 of 4 students" in instructor.printed
    for student, words in ((ADA, ALL_OF_ALL), (CY, SOME_OF_ALL)):
        (page,) = site.feedback[WEEK_1, student].values()
        assert words.encode() in page
    assert "Submitted" not in (instructor.out / "grades.csv").read_text("utf-8")


def test_canvas_returns_feedback_as_the_kind_of_file_that_was_sent(tmp_path):
    site = Canvas(CLASS, WEEKS)
    site.submit(WEEK_1, DI, {"answers.pdf": b"%PDF"})
    instructor, _ = begin(tmp_path, site)
    page = nbformat.reads(site.feedback[WEEK_1, CY]["06_mppi.ipynb"].decode(), 4)
    nbformat.validate(page)
    assert "feedback for Roe, Cy" in page.cells[0].source
    assert not site.feedback[WEEK_1, DI]
    assert "Poe, Di (14): the platform cannot return feedback" in instructor.printed


def test_canvas_with_split_names(tmp_path):
    site = Canvas(CLASS, WEEKS)
    site.submit(WEEK_1, BO, {"a.ipynb": RIGHT})
    roster = site.roster(split_names=True)
    rows = Instructor(tmp_path, site).week(WEEK_1, roster=roster, written=False)
    assert grades(site) == ["", 100, "", ""] and rows["12", MPPI]["name"] == "Lí, Bo"


@both_sites
@pytest.mark.parametrize("senders", [[BO], [BO, CY]], ids=["half of the class", "a third"])
def test_last_weeks_lesson_in_this_weeks_zip_changes_nothing(tmp_path, kind, senders):
    instructor, site = begin(tmp_path, kind(CLASS, WEEKS))
    site.submit(WEEK_2, ADA, {"06_mppi.ipynb": WRONG})
    for student in senders:
        site.submit(WEEK_2, student, {"08_lqr.ipynb": solved(LQR)})
    roster = site.roster(WEEK_2)
    site.grades[WEEK_1, BO] = 90.0  # entered after the roster was downloaded
    for _ in range(2):
        rows = instructor.week(WEEK_2, roster=roster)
        assert grades(site) == [100, 90, WRONG_GRADE, ""]
        assert grades(site, WEEK_2)[:2] == ["", 100]
        assert {key: rows[key] for key in instructor.rows} == instructor.rows
        assert "06_mppi.ipynb is the wrong lesson" in instructor.printed
    (page,) = site.feedback[WEEK_2, ADA].values()
    assert b"the wrong lesson" in page


@both_sites
def test_an_older_zip_does_not_undo_a_resubmission(tmp_path, kind):
    instructor, site = begin(tmp_path, kind(CLASS, WEEKS))
    first = site.download(WEEK_1)
    site.submit(WEEK_1, CY, {"again.ipynb": RIGHT})
    instructor.week(WEEK_1)
    assert f"{SOME_OF_ALL} → {ALL_OF_ALL}, since again.ipynb replaces" in instructor.printed
    instructor.week(WEEK_1, source=first)
    assert grades(site)[2] == 100
    assert "change nothing: 1" in instructor.printed and "→" not in instructor.printed


@both_sites
def test_two_lessons_in_one_assignment_are_summed(tmp_path, kind):
    site = kind(CLASS, {"Week 3": 100})
    site.submit("Week 3", ADA, {"a.ipynb": solved("04_cmaes"), "b.ipynb": solved("03_cem")})
    site.submit("Week 3", BO, {"a.ipynb": blank("04_cmaes"), "b.ipynb": solved("03_cem")})
    site.submit("Week 3", CY, {"b.ipynb": solved("03_cem")})
    site.submit("Week 3", DI, {"a.ipynb": b'{"cells": [', "b.ipynb": solved("03_cem")})
    instructor = Instructor(tmp_path, site)
    instructor.week("Week 3", column="Week 3", written=False)
    one, both = full_marks("03_cem"), full_marks("03_cem") + full_marks("04_cmaes")
    share = round(100 * one / both, 2)
    assert grades(site, "Week 3") == [100, share, share, ""]
    (page,) = site.feedback["Week 3", CY].values()
    assert f"{one:g} / {both:g}".encode() in page and b"not handed in" in page

    site.submit("Week 3", CY, {"a.ipynb": solved("04_cmaes")})
    site.files = {("Week 3", CY): site.files["Week 3", CY]}
    instructor.week("Week 3")  # one student, one of the lessons, and no --column
    assert grades(site, "Week 3") == [100, share, 100, ""]


@both_sites
def test_named_lessons_overrule_what_the_class_sent(tmp_path, kind):
    site = kind(CLASS, WEEKS)
    site.submit(WEEK_1, ADA, {"a.ipynb": RIGHT, "ahead.ipynb": blank(LQR)})
    instructor = Instructor(tmp_path, site)
    instructor.week(WEEK_1, written=False, column=WEEK_1)
    assert grades(site)[0] == round(100 * ALL / (ALL + full_marks(LQR)), 2)
    for options in ({"lessons": ["06"]}, {}):
        rows = instructor.week(WEEK_1, **options)
        assert grades(site)[0] == 100
        assert {row["status"] for row in rows.values() if row["lesson"] == LQR} <= {"missing"}


@both_sites
def test_what_was_entered_on_the_platform_stays(tmp_path, kind):
    instructor, site = begin(tmp_path, kind(CLASS, WEEKS))
    site.grades[WEEK_1, ADA], site.grades[WEEK_1, DI] = 80.0, 0.0
    site.submit(WEEK_1, DI, {"late.ipynb": RIGHT})
    roster = site.roster(WEEK_1)
    for _ in range(2):
        instructor.week(WEEK_1, roster=roster)
        assert grades(site) == [80, 100, WRONG_GRADE, 100]
        assert "the platform has 80.00, which grading did not give" in instructor.printed


def test_an_excused_student_stays_excused(tmp_path):
    site = Canvas(CLASS, WEEKS)
    site.grades[WEEK_1, DI] = "EX"
    site.submit(WEEK_1, DI, {"blank.ipynb": blank()})
    instructor, _ = begin(tmp_path, site)
    assert grades(site)[3] == "EX" and "1 excused" in instructor.printed


def test_moodles_comments_are_not_overwritten_and_extra_credit_is_not_refused(tmp_path):
    instructor, site = begin(tmp_path, Moodle(CLASS, WEEKS))
    roster = site.roster(WEEK_1)
    site.comments[WEEK_1, ADA] = "See me."
    mark_by_hand(instructor.out, "Cy Roe", 9, cell="mppi_loop-check")
    instructor.week(WEEK_1, roster=roster)
    assert site.comments == {(WEEK_1, ADA): "See me."} and grades(site)[2] == 100


@both_sites
def test_a_stranger_and_a_cut_off_file_are_named_and_told(tmp_path, kind):
    site = kind([*CLASS, stranger := Student(99, "Ed", "Moe", "B")], WEEKS)
    site.submit(WEEK_1, ADA, {"a.ipynb": RIGHT})
    site.submit(WEEK_1, BO, {"b.ipynb": encoded(RIGHT)[:3000]})
    site.submit(WEEK_1, stranger, {"c.ipynb": RIGHT})
    instructor = Instructor(tmp_path, site)
    instructor.week(WEEK_1, "A", source=site.download(WEEK_1), written=False)
    attention = instructor.printed.partition("attention:")[2].splitlines()
    assert any("moe" in line.lower() and "not on the roster" in line for line in attention)
    assert any("Lí" in line and "cut off" in line for line in attention)
    assert b"cut off" in site.feedback[WEEK_1, BO].popitem()[1]
    assert grades(site) == [100, "", "", "", ""]


@pytest.mark.parametrize(
    "site",
    [
        lambda: Canvas(CLASS, WEEKS, groups=True),
        lambda: Moodle(CLASS, WEEKS, groups=True),
        lambda: Moodle(CLASS, WEEKS, groups=True, old=True),
        lambda: Moodle(CLASS, WEEKS, groups=True, anonymous=True),
        lambda: Moodle(CLASS, WEEKS, groups=True, anonymous=True, old=True),
    ],
)
def test_every_member_gets_the_groups_grade_from_one_mark(tmp_path, site):
    site = site()
    site.submit(WEEK_1, BO, {"ours.ipynb": with_essay("Because.")})
    site.submit(WEEK_1, CY, {"ours.ipynb": WRONG})
    site.submit(WEEK_1, DI, {"mine.ipynb": RIGHT})  # in no group
    instructor = Instructor(tmp_path, site)
    instructor.week(WEEK_1)
    assert "to mark: 1 " in instructor.printed
    mark_by_hand(instructor.out, "11" if isinstance(site, Canvas) else "Team Red", 3)
    instructor.week(WEEK_1)
    assert grades(site) == [100, 100, with_writing(SOME), with_writing(ALL)]
    assert all(site.feedback[WEEK_1, member] for member in (ADA, BO, CY))


def test_a_group_that_was_graded_before_its_worksheet_came_keeps_its_mark(tmp_path):
    site = Moodle(CLASS, WEEKS, groups=True)
    site.submit(WEEK_1, BO, {"ours.ipynb": with_essay("Because.")})
    instructor = Instructor(tmp_path, site)
    instructor.run(site.download(WEEK_1))
    mark_by_hand(instructor.out, "Team Red", 3)
    rows = instructor.week(WEEK_1)
    assert grades(site)[:2] == [100, 100] and ("Team Red", MPPI) not in rows


@both_sites
def test_marks_given_anonymously_follow_the_student_when_names_are_shown(tmp_path, kind):
    site = kind(CLASS, WEEKS)
    site.submit(WEEK_2, ADA, {"a.ipynb": solved(LQR)})
    instructor = Instructor(tmp_path, site)
    instructor.week(WEEK_2)
    site.anonymous = True
    for student in (ADA, BO):
        site.submit(WEEK_1, student, {"a.ipynb": with_essay("The same words.")})
    instructor.week(WEEK_1)
    first, second = sorted(path.parts[-2] for path in instructor.out.glob(f"autograded/*/{MPPI}"))
    mark_by_hand(instructor.out, first, 3)
    mark_by_hand(instructor.out, second, 1)
    instructor.week(WEEK_1)
    if kind is Canvas:
        assert "grades for 0 of 4" in instructor.printed and "SpeedGrader" in instructor.printed
    site.anonymous = False
    site.submit(WEEK_1, CY, {"a.ipynb": RIGHT})
    rows = instructor.week(WEEK_1)
    assert grades(site) == [100, with_writing(ALL + 1), with_writing(ALL), ""]
    assert len({student for student, _ in rows}) == 4
    site.submit(WEEK_1, ADA, {"a.ipynb": with_essay("The same words.", json.loads(encoded(WRONG)))})
    instructor.week(WEEK_1)
    assert grades(site)[0] == with_writing(SOME + 3)


@pytest.mark.parametrize("names", [("a.ipynb", "b.ipynb"), ("b.ipynb", "a.ipynb")])
def test_of_two_files_with_no_times_the_better_counts(tmp_path, names):
    site = Moodle(CLASS, WEEKS)
    site.submit(WEEK_1, ADA, dict(zip(names, (RIGHT, WRONG), strict=True)))
    rows = Instructor(tmp_path, site).week(WEEK_1, written=False)
    assert grades(site)[0] == 100
    assert f"graded {names[0]}, the best of 2" in rows["Ada Doe", MPPI]["note"]


def test_another_assignments_worksheet_is_refused(tmp_path):
    instructor, site = begin(tmp_path, Moodle(CLASS, WEEKS))
    with pytest.raises(CourseError, match="another assignment's worksheet"):
        instructor.run(site.download(WEEK_1), site.roster(WEEK_2))


WEIS = [
    Student(1, "Wei", "Zhang", "A"),
    Student(2, "Wei", "Zhang", "B"),
    Student(3, "Al", "Wu", "B"),
]


@pytest.mark.parametrize(
    "site",
    [
        lambda: Canvas(WEIS, WEEKS),
        lambda: Moodle(WEIS, WEEKS),
        lambda: Moodle(WEIS, WEEKS, emails=False),
    ],
)
def test_namesakes_in_two_sections_are_two_people(tmp_path, site):
    site = site()
    instructor = Instructor(tmp_path, site)
    for title, lesson, (first, second) in ((WEEK_1, MPPI, "AB"), (WEEK_2, LQR, "BA")):
        for student in (WEIS[0], WEIS[2]):
            site.submit(title, student, {"a.ipynb": solved(lesson)})
        instructor.week(title, first, written=False)
        instructor.week(title, second)
        assert grades(site, title) == [100, "", 100]


def test_a_folder_named_after_two_students_gives_neither_the_others_grade(tmp_path):
    def uploaded():
        return [row[-1] for row in from_csv(instructor.out / "upload/roster-graded.csv")[1:]]

    instructor = Instructor(tmp_path)
    hand_in(tmp_path / "a", "Wei Zhang", RIGHT)
    hand_in(tmp_path / "b", "Al Wu", WRONG)
    section_a, section_b = b"id,name\n1,Wei Zhang", b"id,name\n2,Wei Zhang\n3,Al Wu"
    instructor.run(tmp_path / "a", section_a, written=False)
    assert uploaded() == [f"{ALL:g}"]
    instructor.run(tmp_path / "b", section_b)
    assert uploaded() == ["", f"{SOME:g}"]
    instructor.run(tmp_path / "a", section_b)
    assert uploaded() == ["", f"{SOME:g}"] and "has another id" in instructor.printed

    hand_in(tmp_path / "c", "Wei Zhang", solved(LQR), LQR)
    instructor.run(tmp_path / "c", section_b + b"\n1,Wei Zhang")
    assert uploaded() == ["", "", ""] and "several students have this name" in instructor.printed
    (tmp_path / "c/Wei Zhang").rename(tmp_path / "c/2")
    rows = instructor.run(tmp_path / "c", section_b + b"\n1,Wei Zhang")
    assert uploaded() == [f"{full_marks(LQR):g}", "", ""]
    assert len({student for student, _ in rows}) == 3


def test_a_zip_with_no_common_lesson_asks_for_it(tmp_path):
    lessons = enumerate((MPPI, LQR, "03_cem"), start=101)
    source = zipped({f"a_{i}_500{i}_x.ipynb": blank(lesson) for i, lesson in lessons})
    with pytest.raises(CourseError, match="--lessons"):
        Instructor(tmp_path).run(source)


@pytest.mark.parametrize("email_first", [False, True])
def test_an_emailed_fix_counts_in_either_order(tmp_path, email_first):
    site = Canvas(CLASS, WEEKS)
    site.submit(WEEK_1, CY, {"a.ipynb": WRONG})
    hand_in(tmp_path / "extra", "u13", RIGHT)
    instructor, sources = Instructor(tmp_path, site), [site.download(WEEK_1), tmp_path / "extra"]
    for source in sources[:: -1 if email_first else 1]:
        instructor.week(WEEK_1, source=source, written=False)
    assert grades(site)[2] == 100


def test_emails_of_two_weeks_erase_nothing_on_canvas(tmp_path):
    instructor, site = begin(tmp_path, Canvas(CLASS, WEEKS))
    hand_in(tmp_path / "extra", "u14", RIGHT)
    hand_in(tmp_path / "extra", "u11", solved(LQR), LQR)
    roster = site.roster()
    site.grades[WEEK_2, DI] = 50.0
    instructor.run(tmp_path / "extra", roster)
    for lesson in (MPPI, LQR):
        site.import_grades(None, instructor.out / f"upload/roster-{lesson}-graded.csv")
    assert grades(site)[3] == 100 and grades(site, WEEK_2) == [100, "", "", 50]


def test_an_old_sites_groups_that_were_graded_with_no_worksheet_leave_no_phantoms(tmp_path):
    site = Moodle(CLASS, WEEKS, groups=True, old=True)
    site.submit(WEEK_1, BO, {"ours.ipynb": RIGHT})
    instructor = Instructor(tmp_path, site)
    instructor.run(site.download(WEEK_1), written=False)
    rows = instructor.week(WEEK_1)
    assert grades(site) == [100, 100, "", ""] and len(rows) == 4

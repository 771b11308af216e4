"""Every check accepts right answers and names the mistake in wrong ones, whatever the seed."""

import sys

import pytest

from course.authoring.recording import graded
from course.checks import CheckFailed, checker, diagnose, exercises
from course.checks.borrowing import lend
from course.checks.independence import earlier_exercises
from course.checks.plain import to_plain
from course.checks.probe import copy_of
from course.grading.template import templates
from tests.lessons.support import (
    ANSWERS,
    LESSONS,
    answers,
    define,
    edited,
    sources,
    wrong_edits,
)

SEEDS = range(6)
each_answer = pytest.mark.parametrize(("lesson", "name"), ANSWERS)
each_lesson = pytest.mark.parametrize("lesson", LESSONS)


def together(lesson):
    (exercise,) = (e for e in exercises(lesson).values() if e.uses)
    return exercise


def diagnoses(lesson, name, function, seed):
    """Of all the checks that judge this answer."""
    checks = (e for e in graded(lesson).values() if e.functions == (name,))
    return "\n".join(filter(None, (diagnose(check, function, seed=seed) for check in checks)))


@each_answer
def test_right_answers_pass(lesson, name):
    others = answers(lesson).RIGHT[name]
    assert others
    for source in [sources(lesson)[name], *others]:
        function = define(lesson, name, source)
        for seed in SEEDS:
            assert diagnoses(lesson, name, function, seed) == "", source


@each_answer
def test_wrong_answers_are_diagnosed(lesson, name):
    edits = wrong_edits(lesson, name)
    assert len(edits) >= 3
    for old, new, expected in edits:
        function = define(lesson, name, edited(lesson, name, old, new))
        for seed in SEEDS[:2]:
            assert expected in (diagnoses(lesson, name, function, seed) or "passes"), (new, seed)


@each_answer
@pytest.mark.parametrize(
    "result", [None, "text", [], [[1, 2], [3]], {"a": 1}, float("nan"), object()]
)
def test_nonsense_gets_a_diagnosis_not_a_crash(lesson, name, result):
    assert diagnoses(lesson, name, lambda *_, **__: result, 0)


@each_lesson
def test_right_answers_of_any_style_work_together(lesson):
    exercise = together(lesson)
    worked = {name: define(lesson, name) for name in exercise.uses}
    assert diagnose(exercise, *worked.values(), seed=0) is None
    for name in exercise.uses:
        for source in answers(lesson).RIGHT[name]:
            mixed = worked | {name: define(lesson, name, source)}
            assert diagnose(exercise, *mixed.values(), seed=0) is None, source


@each_lesson
def test_references_work_together_and_earn_nothing(lesson):
    known, joint = exercises(lesson), together(lesson)
    for name, exercise in known.items():
        if exercise.reference:
            assert "earns nothing" in diagnose(exercise, lend(name, exercise.reference), seed=0)
            cases = exercise.cases(0)
            results = [to_plain(exercise.try_on([exercise.reference], copy_of(c))) for c in cases]
            assert not list(exercise.failures(cases, results, 0))
    references = {each.functions[0]: each.reference for each in graded(lesson).values()}
    functions = [references[name] or define(lesson, name) for name in joint.uses]
    for case in joint.cases(0):
        joint.judge(case, to_plain(joint.try_on(functions, case)))


@each_lesson
def test_own_exercises_are_three_or_more_and_carry_half_of_the_points(lesson):
    own = [each for each in graded(lesson).values() if each.is_own]
    points = templates()[lesson].points
    assert len({each.functions for each in own}) >= 3
    assert sum(points[each.name] for each in own) >= sum(points.values()) / 2


@each_lesson
def test_a_fault_that_passes_alone_fails_together(lesson):
    exercise, (name, old, new) = together(lesson), answers(lesson).PASSES_ALONE
    faulty = define(lesson, name, edited(lesson, name, old, new))
    assert diagnoses(lesson, name, faulty, 0) == ""
    functions = [faulty if used == name else define(lesson, used) for used in exercise.uses]
    assert "together" in diagnose(exercise, *functions, seed=0)


@each_lesson
def test_no_earlier_reference_is_an_answer_to_a_later_exercise(lesson):
    """A later answer may call the earlier references, so none of them may do its work."""
    known = exercises(lesson)
    for name, exercise in known.items():
        for earlier in earlier_exercises(known, name):
            assert diagnose(exercise, lend_unseen(known[earlier].reference), seed=0), (
                name,
                earlier,
            )


def lend_unseen(reference):
    def answer(*arguments):
        sys.setprofile(None)
        return reference(*arguments)

    return answer


@pytest.mark.parametrize(
    "weights",
    [
        edited("06_mppi", "mppi_weights", "-(costs", "(costs"),
        'mppi_weights = check.reference("mppi_weights")',
        "",
    ],
    ids=["wrong", "borrowed", "absent"],
)
def test_in_the_notebook_too_one_mistake_costs_one_exercise(weights, capsys):
    own = "torch.softmax(-(costs - costs.min()) / middle, dim=0)"
    answer = edited("06_mppi", "mppi_temperature", own, "mppi_weights(costs, middle)")
    function = define("06_mppi", "mppi_temperature", f"{weights}\n{answer}")
    before = dict(function.__globals__)
    checker("06_mppi")("mppi_temperature", function)
    assert "✓ mppi_temperature" in capsys.readouterr().out
    assert function.__globals__ == before
    if weights:
        with pytest.raises(CheckFailed):
            checker("06_mppi")("mppi_weights", before["mppi_weights"])
    with pytest.raises(CheckFailed, match="ran to one end"):
        wrong = define(
            "06_mppi", "mppi_temperature", f"{weights}\n{answer.replace('< size', '> size')}"
        )
        checker("06_mppi")("mppi_temperature", wrong)

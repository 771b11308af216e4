"""Every check accepts right answers and names the mistake in wrong ones, whatever the seed."""

import copy
import sys

import pytest

from course.checks import CheckFailed, checker, diagnose, exercises
from course.checks.independence import earlier_exercises
from course.checks.plain import to_plain
from tests.lessons.support import LESSONS, answers, define, edited, sources

SEEDS = range(12)
ALONE = [(lesson, e.name) for lesson in LESSONS for e in exercises(lesson).values() if not e.uses]
each_exercise = pytest.mark.parametrize(("lesson", "name"), ALONE)
each_lesson = pytest.mark.parametrize("lesson", LESSONS)


def together(lesson):
    (exercise,) = (e for e in exercises(lesson).values() if e.uses)
    return exercise


@each_exercise
def test_right_answers_pass(lesson, name):
    others = answers(lesson).RIGHT[name]
    assert others
    for source in [sources(lesson)[name], *others]:
        function = define(lesson, name, source)
        for seed in SEEDS:
            assert diagnose(exercises(lesson)[name], function, seed=seed) is None, source


@each_exercise
def test_wrong_answers_are_diagnosed(lesson, name):
    mistakes = answers(lesson).WRONG[name]
    assert len(mistakes) >= 3
    for old, new, expected in mistakes:
        function = define(lesson, name, edited(lesson, name, old, new))
        for seed in SEEDS:
            diagnosis = diagnose(exercises(lesson)[name], function, seed=seed)
            assert expected in (diagnosis or "passes"), (new, seed)


@each_exercise
@pytest.mark.parametrize(
    "result", [None, "text", [], [[1, 2], [3]], {"a": 1}, float("nan"), object()]
)
def test_nonsense_gets_a_diagnosis_not_a_crash(lesson, name, result):
    assert diagnose(exercises(lesson)[name], lambda *_, **__: result, seed=0)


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
    known, lent = exercises(lesson), together(lesson).uses
    assert [e.name for e in known.values() if not e.uses and not e.reference], "all can be copied"
    for name in lent:
        assert "earns nothing" in diagnose(known[name], checker(lesson).reference(name), seed=0)
        for case in known[name].cases(0):
            call = known[name].call
            given = copy.deepcopy(case)
            right = known[name].reference
            known[name].judge(
                case, to_plain(call(right, **given) if call else right(*given.values()))
            )
    for case in together(lesson).cases(0):
        result = together(lesson).call(*(known[name].reference for name in lent), **case)
        together(lesson).judge(case, to_plain(result))


@each_lesson
def test_a_fault_that_passes_alone_fails_together(lesson):
    exercise, (name, old, new) = together(lesson), answers(lesson).PASSES_ALONE
    faulty = define(lesson, name, edited(lesson, name, old, new))
    assert diagnose(exercises(lesson)[name], faulty, seed=0) is None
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

"""A tick means the marks: every one-token slip in a worked answer fails, or is still right."""

import functools

import numpy as np
import pytest

from course import PRACTICE_SEED
from course.authoring.mutants import mutants
from course.authoring.recording import graded, workbench
from tests.lessons.support import ANSWERS, LESSONS, ROOT, answers

GRADING_SEEDS = (101, 202)
bench_of = functools.cache(functools.partial(workbench, ROOT))


def passes(bench, check, source, seed):
    seed = check.seed_for(seed)
    report = bench.run_edited(check, source, seed, seconds=3)
    with np.errstate(all="ignore"):
        failures = check.failures(check.cases(seed), report["results"], seed)
        return not report["problem"] and next(failures, None) is None


@pytest.mark.parametrize(("lesson", "name"), ANSWERS)
def test_a_slip_that_gets_a_tick_keeps_its_marks_and_is_known_to_be_right(lesson, name):
    bench = bench_of(lesson)
    checks = [each for each in graded(lesson).values() if each.functions == (name,)]
    worked = bench.source(name)
    assert all(passes(bench, check, worked, PRACTICE_SEED) for check in checks)

    misled, survivors = [], []
    for mutant in mutants(worked):
        ticked = [check for check in checks if passes(bench, check, mutant.source, PRACTICE_SEED)]
        if not all(passes(bench, c, mutant.source, seed) for c in ticked for seed in GRADING_SEEDS):
            misled.append(mutant.line)
        elif ticked == checks:
            survivors.append(mutant.line)

    reasons = getattr(answers(lesson), "STILL_RIGHT", {}).get(name, {})
    unexplained = [line for line in survivors if not any(part in line for part in reasons)]
    unused = [part for part in reasons if not any(part in line for line in survivors)]
    problems = [
        *(f"gets a tick, and then loses its marks: {line}" for line in misled),
        *(f"keeps its marks, and is not in STILL_RIGHT: {line}" for line in unexplained),
        *(f"is in STILL_RIGHT, and fits no slip that passes: {part}" for part in unused),
    ]
    assert not problems, "\n".join(problems)


@pytest.mark.parametrize("lesson", LESSONS)
def test_there_are_slips_to_try(lesson):
    names = [name for each, name in ANSWERS if each == lesson]
    assert sum(len(mutants(bench_of(lesson).source(name))) for name in names) > 5 * len(names)

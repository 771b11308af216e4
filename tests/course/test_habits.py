"""An answer that gets a tick, when its notebook is run from the top, earns its points.

COURSE_NOTEBOOKS=500 tries that many notebooks, in batches that can run side by side.
"""

import os
import re

import pytest

from tests.course import habits
from tests.course.submissions import feedback, grade, hand_in

BATCH = 10


@pytest.mark.parametrize("first", range(0, int(os.environ.get("COURSE_NOTEBOOKS", 10)), BATCH))
def test_no_ticked_answer_loses_its_points_and_no_wrong_one_earns_any(tmp_path, first):
    made = {str(seed): habits.make(seed) for seed in range(first, first + BATCH)}
    for student, each in made.items():
        hand_in(tmp_path / "class", student, each.notebook, each.lesson)
    # With this limit, the habits' half second of sleep is a slow statement.
    grade(tmp_path / "class", tmp_path / "out", COURSE_TIME_LIMIT="3")
    ticked = {student: habits.ticks(each.notebook) for student, each in made.items()}
    for student, each in made.items():
        page = feedback(tmp_path / "out", student, each.lesson)
        earned = {name for name in re.findall(r"<span>✓ (\w+)", page) if "together" not in name}
        assert ticked[student] <= earned <= each.right, (student, each.story)
    count, written = sum(map(len, ticked.values())), sum(len(m.right) for m in made.values())
    print(f"{count} of {written} right answers were ticked")
    assert count > written / 2, "the grammar no longer makes notebooks that run"

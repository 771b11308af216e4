"""Nothing that students receive answers an own exercise, and the guide says which those are."""

import json
import os
import subprocess
import sys

import pytest

from course.authoring.points import points_table
from course.syllabus import shipped
from tests.lessons.support import ROOT


@pytest.mark.skipif(sys.platform == "win32", reason="needs a timer of processor time")
def test_no_function_in_a_bundle_passes_an_own_exercise(tmp_path):
    homes = dict.fromkeys(("NUMBA_CACHE_DIR", "TMPDIR", "XDG_DATA_HOME"), str(tmp_path))
    done = subprocess.run(
        [sys.executable, "-m", "tests.course.pasting", "mppi_weights"],
        cwd=tmp_path, env=os.environ | homes | {"PYTHONPATH": str(ROOT)},
        stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8",
    )  # fmt: skip
    assert done.returncode == 0, done.stderr[-3000:]
    passing = json.loads(done.stdout)["passing"]
    assert any(name.startswith("lib.") for name in passing.pop("mppi_weights"))
    assert len(passing) >= len(shipped())
    assert {name: found for name, found in passing.items() if found} == {}


def test_the_guide_gives_the_points_that_can_be_pasted():
    table = points_table(ROOT, [lesson.name for lesson in shipped()])
    guide = (ROOT / "docs" / "teach.md").read_text("utf-8")
    assert table in guide, "Put what `course points` prints into docs/teach.md."

"""Run a lesson's own cells with another value of its `SEED`."""

import os
from types import SimpleNamespace

import matplotlib.pyplot as plt

from course.syllabus import topic_of
from tests.lessons.support import edited, read

# For lessons that take long. COURSE_SEEDS=5 tests their claims on as many seeds as the others'.
FEW_SEEDS = range(int(os.environ.get("COURSE_SEEDS", 2)))


def variables(lesson, seed, skip=()):
    """What the lesson has defined by its end. Checks and the cells named in `skip` are left out."""
    topic, namespace = topic_of(lesson), {"__name__": "__main__"}
    exec(edited(lesson, f"{topic}-setup", "SEED = 0", f"SEED = {seed}"), namespace)
    for cell in read(lesson)["cells"]:
        name = cell["id"].removeprefix(f"{topic}-")
        if cell["cell_type"] == "code" and name not in ("setup", *skip) and "-check" not in name:
            exec(cell["source"], namespace)
    plt.close("all")
    return SimpleNamespace(**namespace)

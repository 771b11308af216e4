"""`course grade` beside `nbgrader autograde`, whole command against whole command.

With --term: a class on all lessons, and one ten times as large.
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import psutil
from nbgrader.api import Gradebook

from benchmarks.timing import duration
from tests.course.submissions import MPPI, blank, cell, hand_in, table
from tests.lessons.support import LESSONS, ROOT, answers, edited, sources, wrong_edits


def make_class(folder: Path, students: int, lessons: Sequence[str]) -> None:
    """Of the answers, 80% are right, in several styles, 15% are wrong and 5% are blank."""
    rng = random.Random(0)
    for lesson in lessons:
        for student in range(students):
            notebook = blank(lesson)
            for name, others in answers(lesson).RIGHT.items():
                right = rng.choice([sources(lesson)[name], *others])
                wrong = edited(lesson, name, *rng.choice(wrong_edits(lesson, name))[:2])
                (source,) = rng.choices([right, wrong, cell(notebook, name)["source"]], [80, 15, 5])
                cell(notebook, name)["source"] = f"{source}\n# by {student}"
            hand_in(folder / "submitted", f"student{student}", notebook, lesson)


def run(folder: Path, *command: str, watch_memory: bool = False) -> tuple[float, float]:
    """Its seconds, and the peak GB of all its processes together, shared pages counted once."""
    began, peak = time.perf_counter(), 0
    with psutil.Popen(
        [sys.executable, "-m", *command],
        cwd=folder,
        # nbgrader runs the program `alembic`.
        env=os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        while watch_memory and process.poll() is None:
            peak = max(peak, sum(map(_memory, [process, *process.children(recursive=True)])))
            time.sleep(2)
        if process.wait():
            raise RuntimeError(f"{' '.join(command)} failed")
    return time.perf_counter() - began, peak / 2**30


def _memory(process: psutil.Process) -> int:
    try:
        return process.memory_full_info().pss
    except psutil.Error:  # a worker that has just ended
        return 0


def beside_nbgrader(folder: Path) -> None:
    make_class(folder, 30, [MPPI])
    shutil.copytree(ROOT / "solutions" / MPPI, folder / "solutions" / MPPI)
    shutil.copy(ROOT / "nbgrader_config.py", folder)
    run(folder, "nbgrader", "generate_assignment", MPPI)
    ours = [run(folder, "course", "grade", "submitted", "--out", f"out{i}")[0] for i in range(2)]
    peer, _ = run(folder, "nbgrader", "autograde", MPPI)
    ours.append(run(folder, "course", "grade", "submitted", "--out", "out2")[0])

    marks = {row["student"]: float(row["auto_score"]) for row in table(folder / "out0/grades.csv")}
    with Gradebook(f"sqlite:///{folder / 'gradebook.db'}") as gradebook:
        same = sum(gradebook.find_submission(MPPI, s).code_score == m for s, m in marks.items())
    fast, median, slow = sorted(ours)
    print("\n| Problem | Ours | nbgrader autograde | Ratio (three runs of ours) | Same marks |")
    print("|---|---|---|---|---|")
    ratio = f"{peer / median:.1f}x ({peer / slow:.1f} to {peer / fast:.1f})"
    print(f"| 30 students, {MPPI} | {duration(median)} | {duration(peer)} | {ratio} | {same} |")


def term(folder: Path) -> None:
    print(f"\n| Students, on {len(LESSONS)} lessons | Time | Peak memory |\n|---|---|---|")
    for students in (30, 300):
        make_class(own := folder / str(students), students, LESSONS)
        time_taken, peak = run(own, "course", "grade", "submitted", "--out", ".", watch_memory=True)
        print(f"| {students} | {duration(time_taken)} | {peak:.2f} GB |", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        (term if "--term" in sys.argv else beside_nbgrader)(Path(folder))


if __name__ == "__main__":
    main()

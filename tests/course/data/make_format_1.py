"""Make format_1.tar.gz: a term's grading folder, as the release at commit 6df6ad6 left it.

Run it in a checkout of that commit: PYTHONPATH=. python PATH/TO/make_format_1.py
"""

import shutil
import tarfile
import tempfile
import zipfile
from pathlib import Path

from nbgrader.api import Gradebook

from tests.course.submissions import (
    LQR,
    MPPI,
    blank,
    encoded,
    grade,
    hand_in,
    solved,
    with_essay,
    with_weights,
)

ROSTER = """\
Student,ID,SIS Login ID,Section,06 MPPI (901),08 LQR (902)
    Points Possible,,,,16.00,13.00
"Doe, Ada",11,ada,A,,
"Li, Bo",12,bo,A,,
"Roe, Cy",13,cy,A,,
"Poe, Di",14,di,A,,
"Moe, Ed",15,ed,A,,
"""


def grade_zip(name, files):
    with zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
        for filename, content in files.items():
            archive.writestr(filename, encoded(content))
    grade(folder / name, out, "--roster", folder / "roster.csv")


def mark(student, cell, score, comment, extra=None):
    with Gradebook(f"sqlite:///{out / 'gradebook.db'}") as gradebook:
        row = gradebook.find_grade(cell, MPPI, MPPI, student)
        row.manual_score, row.extra_credit, row.needs_manual_grade = score, extra, False
        answer = cell.removesuffix("-check")
        gradebook.find_comment(answer, MPPI, MPPI, student).manual_comment = comment
        gradebook.db.commit()


folder = Path(tempfile.mkdtemp())
out = folder / "grades"
(folder / "roster.csv").write_text(ROSTER)
week = {
    "doeada_11_5001_06_mppi.ipynb": with_essay("The gaps grew."),
    "libo_LATE_12_5002_06_mppi.ipynb": with_essay("It is λ.", with_weights("costs = -costs")),
    "roecy_13_5003_06_mppi.ipynb": with_essay("A first try."),
    "poedi_14_5004_06_mppi.ipynb": encoded(solved())[:2000],
}
grade_zip("first.zip", week)
mark("11", "mppi-answer", 3, "Well put.", extra=0.5)
mark("12", "mppi-answer", 1.5, "By how much?")
mark("12", "mppi_weights-check", 1, "Only the sign.")
mark("13", "mppi-answer", 2, "Go on.")
del week["roecy_13_5003_06_mppi.ipynb"]
grade_zip("second.zip", week | {"roecy_13_5009_06_mppi.ipynb": with_essay("A second try.")})

for student, notebook in (("ada", solved(LQR)), ("bo", blank(LQR))):
    path = hand_in(folder / "submitted", student, notebook, LQR)
    path.with_name("timestamp.txt").write_text("2027-03-01 09:00:00.000000 UTC")
    path.with_name("submission_secret.txt").write_text(f"secret{student}")
grade(folder / "submitted", out, "--roster", folder / "roster.csv")

for remade in ("autograded", "feedback", "upload"):
    shutil.rmtree(out / remade)
with tarfile.open(Path(__file__).with_name("format_1.tar.gz"), "w:gz") as archive:
    for name in ("grades", "first.zip", "second.zip", "roster.csv"):
        archive.add(folder / name, name)

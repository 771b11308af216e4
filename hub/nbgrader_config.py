"""nbgrader's settings for everyone on the hub. Students can read this file: no passwords here."""

from pathlib import Path

from course.nbgrader_setup import NEVER_COPIED, configure

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "control"
c.Exchange.root = str(Path(__file__).resolve().parent / "exchange")
# A lesson keeps its finished trainings in a hidden folder, which is no part of a hand-in.
c.CourseDirectory.ignore = list(NEVER_COPIED)

# Instructors and markers are those who have the checkout.
if (Path.home() / "course" / "solutions").is_dir():
    configure(c)
    c.CourseDirectory.root = str(Path.home() / "course")

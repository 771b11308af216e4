"""What people read: the notebook for a marker, a student's feedback, and the class report."""

import jinja2

from course.grading.pages.prose import render

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)


def points(value: float) -> str:
    return f"{round(value, 2):g}"


TEMPLATES.filters |= {"points": points, "prose": render}

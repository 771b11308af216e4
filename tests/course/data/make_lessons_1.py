"""Make lessons_1.json.xz: a learner's folder, as the release at commit 6df6ad6 handed it out.

It holds no answers: the tests type those in.
This also writes the digests of that release's cells, for copies that have no stamp.
Run it in a checkout of that commit: PYTHONPATH=. python PATH/TO/make_lessons_1.py
"""

import json
import lzma
from pathlib import Path

from course.study.update import fresh_copy
from course.syllabus import shipped

HERE = Path(__file__).resolve().parent
notebooks = {lesson.name: fresh_copy(lesson.name) for lesson in shipped()}
stamps = {
    name: dict(entry.split() for entry in notebook["metadata"]["course_cells"])
    for name, notebook in notebooks.items()
}
(HERE.parents[2] / "course/study/first_release.json").write_text(
    json.dumps(stamps, indent=0) + "\n"
)
(HERE / "lessons_1.json.xz").write_bytes(lzma.compress(json.dumps(notebooks).encode()))

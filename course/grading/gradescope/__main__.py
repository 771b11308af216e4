"""What run_autograder starts. Its argument is the folder that Gradescope calls /autograder."""

import json
import sys
from pathlib import Path

from course import CourseError
from course.grading.gradescope import SETTINGS, Settings, results
from course.grading.gradescope.submission import grade_submission
from lib._support.files import write_atomically


def main(root: Path) -> int:
    settings = Settings(**json.loads((root / "source" / SETTINGS).read_bytes()))
    status = 0
    try:
        report = results.graded(grade_submission(root, settings), settings.visibility)
    except CourseError as error:
        print(error, file=sys.stderr)
        report, status = results.refused(str(error)), 2
    write_atomically(root / "results" / "results.json", json.dumps(report, indent=1).encode())
    return status


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))

"""nbgrader's settings for this course, shared by nbgrader_config.py and `course build`."""

import secrets

from traitlets.config import Config

from course.authoring.source import PRIVATE


def configure(config: Config) -> Config:
    config.CourseDirectory.source_directory = "solutions"
    config.CourseDirectory.release_directory = "notebooks"
    # nbgrader hands out every other file that lies beside a lesson's source.
    config.CourseDirectory.ignore = [".*", "*.pyc", "__pycache__", "feedback", *PRIVATE]
    # With the default tag, a blank notebook whose tests are marked as skipped gets full marks.
    config.Execute.skip_cells_with_tag = secrets.token_hex(16)
    # Anything on stderr, even a warning or a progress bar, would zero a right answer.
    config.IgnorePattern.enabled = True
    config.IgnorePattern.pattern = r"[\s\S]"
    # Some lessons train a network in one cell.
    config.Execute.timeout = 300
    return config

"""nbgrader's settings for this course, shared by nbgrader_config.py and `course build`."""

import secrets
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets.config import Config

from course.authoring.source import PRIVATE

NEVER_COPIED = (".*", "*.pyc", "__pycache__", "feedback")


class DropSlides(NbGraderPreprocessor):
    """The speaker's notes are the lecturer's, and may answer the lesson's questions."""

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> tuple[Any, Any]:
        cell.metadata.pop("slides", None)
        return cell, resources


def configure(config: Config) -> Config:
    config.CourseDirectory.source_directory = "solutions"
    config.CourseDirectory.release_directory = "notebooks"
    # nbgrader hands out every other file that lies beside a lesson's source.
    config.CourseDirectory.ignore = [*NEVER_COPIED, *PRIVATE]
    config.GenerateAssignment.preprocessors.append(DropSlides)
    # With the default tag, a blank notebook whose tests are marked as skipped gets full marks.
    config.Execute.skip_cells_with_tag = secrets.token_hex(16)
    # Anything on stderr, even a warning or a progress bar, would zero a right answer.
    config.IgnorePattern.enabled = True
    config.IgnorePattern.pattern = r"[\s\S]"
    # Some lessons train a network in one cell.
    config.Execute.timeout = 300
    return config

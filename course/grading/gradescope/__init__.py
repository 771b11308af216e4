"""The autograder that runs on Gradescope: one submission in, results.json out.

`course gradescope` packs it, with the two scripts in this folder at the top of the zip.
"""

from dataclasses import dataclass

SETTINGS = "keys/gradescope.json"  # within the zip


@dataclass(frozen=True)
class Settings:
    lessons: list[str]
    seed: int  # of the hidden cases, so that the same notebook always gets the same marks
    visibility: str  # when students see their marks, in Gradescope's words

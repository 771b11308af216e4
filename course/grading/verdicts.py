"""What running a notebook has shown."""

from dataclasses import dataclass, field

UNDEFINED = "No answer was found."
NOT_TRIED = "Not tried: its parts must pass their own checks first."
FAILS_HIDDEN = "It passes the tests that you can see, but fails a hidden one."
OUT_OF_TIME = "The notebook used up its time before this test."


@dataclass(frozen=True)
class Verdicts:
    diagnoses: dict[str, str | None]  # by check; None is a pass
    doubts: list[str] = field(default_factory=list)  # why a failure may be no fault of the student

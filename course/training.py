"""`course train`: train a task's policy, write it to a file, and go on after an interruption."""

import tempfile
import time
from pathlib import Path

from course import CourseError
from lib.gps import load_policy, save_policy
from lib.gps.log import summary
from lib.tasks import TASKS, Training


def train(name: str, out: Path, *, seed: int, method: str) -> None:
    """Until the policy is written, a checkpoint beside it holds the rounds that are done."""
    out = out.expanduser()
    if out.is_dir():
        raise CourseError(f"--out must name a file, got the folder {out}")
    checkpoint = out.with_name(f"{out.name}.checkpoint")
    training = _begin(name, seed, method, checkpoint)
    _check_writable(out)
    began, saved = time.perf_counter(), training.rounds_done
    with training.progress_bar() as bar:
        while not training.finished:
            training.step(bar)
            if saved < training.rounds_done and not training.finished:
                save_policy(training.checkpoint, checkpoint)
                saved = training.rounds_done
    save_policy(training.policy, out)
    checkpoint.unlink(missing_ok=True)
    ending = f": {summary(training.history[-1])}" if training.history else ""
    print(f"Trained {name} in {time.perf_counter() - began:.0f} s{ending}.\nWrote {out}.")


def _begin(name: str, seed: int, method: str, checkpoint: Path) -> Training:
    if name not in TASKS:
        raise CourseError(f"the task must be one of {', '.join(TASKS)}, got {name!r}")
    try:
        fresh = Training(TASKS[name], seed=seed, method=method)
    except ValueError as error:
        raise CourseError(str(error)) from None
    if not checkpoint.exists():
        return fresh
    try:
        resumed = Training(TASKS[name], seed=seed, method=method, resume=load_policy(checkpoint))
    except ValueError as error:
        raise CourseError(
            f"{checkpoint} is not from this command ({error}): delete it, or choose another --out"
        ) from None
    print(f"Going on from {checkpoint}, after round {resumed.rounds_done}.")
    return resumed


def _check_writable(out: Path) -> None:
    """Find out now, not after minutes of training."""
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out.parent).close()
    except OSError as error:
        raise CourseError(f"cannot write {out}: {error.strerror}") from None

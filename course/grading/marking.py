"""Judge the notebooks that need it, on all cores."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from tqdm import tqdm

from course.grading.fingerprint import fingerprint
from course.grading.keys import require_whole_tests
from course.grading.records.ledger import Ledger
from course.grading.running.attempts import judge
from course.grading.running.pool import Pool, cores
from course.grading.standing import Standing


def mark(
    standings: Iterable[Standing], ledger: Ledger, *, confined: bool, fenced: Path | None = None
) -> set[str]:
    """Judge each notebook that is new, or whose checks have changed. Returns their digests."""
    notebooks, due = ledger.notebooks, {}
    for standing in standings:
        for handin in standing.finalists:
            if not handin.problem and (work := notebooks.work(handin.lesson, handin.digest)):
                fixed = ledger.exercises[handin.lesson].checks
                checks = [name for name in fixed if name in work.template.points]
                require_whole_tests(work.template)
                current = fingerprint(work, checks, ledger.seed)
                if checks and notebooks.verdicts(handin.lesson, handin.digest)[0] != current:
                    due[handin.lesson, handin.digest] = work, checks, current
    if not due:
        return set()

    pool = Pool({lesson for lesson, _ in due}, ledger.seed, confined=confined, fenced=fenced)

    def judge_and_keep(lesson: str, digest: str) -> None:
        work, checks, current = due[lesson, digest]
        notebooks.keep(lesson, digest, current, judge(pool, work, checks))

    with ThreadPoolExecutor(cores()) as threads, pool:
        futures = [threads.submit(judge_and_keep, *key) for key in due]
        for future in tqdm(as_completed(futures), "Grading", len(due), unit="notebook"):
            future.result()
    return {digest for _, digest in due}

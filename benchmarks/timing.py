"""Time two functions side by side, and print the comparison as a row of a Markdown table."""

import time
from collections.abc import Callable

import numpy as np


def header(peer: str) -> None:
    print(f"\n| Problem | Ours | {peer} | Ratio (10th to 90th percentile) | First call, ours |")
    print("|---|---|---|---|---|")


def compare(
    problem: str, ours: Callable[[], object], peer: Callable[[], object], *, repeats: int = 30
) -> float:
    """The median of the peer's time over ours. Turns alternate, so both meet the same machine."""
    warm_up, _ = seconds(ours), seconds(peer)
    times = np.array([(seconds(ours), seconds(peer)) for _ in range(repeats)])
    low, ratio, high = np.percentile(times[:, 1] / times[:, 0], [10, 50, 90])
    our_time, peer_time = map(duration, np.median(times, axis=0))
    spread = f"{ratio:.2f}x ({low:.2f} to {high:.2f})"
    print(f"| {problem} | {our_time} | {peer_time} | {spread} | {duration(warm_up)} |", flush=True)
    return float(ratio)


def floor_header(work: str) -> None:
    """For `compare` with only the unavoidable `work` in the place of ours."""
    print(f"\n| Problem | {work} | The peer | Best possible ratio | First call |")
    print("|---|---|---|---|---|")


def seconds(function: Callable[[], object]) -> float:
    began = time.perf_counter()
    function()
    return time.perf_counter() - began


def duration(time: float) -> str:
    return f"{time:.3g} s" if time >= 1 else f"{1000 * time:.3g} ms"

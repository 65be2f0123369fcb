"""How far estimates are from the truth: the factor between the two, whichever is the larger."""

import statistics
from collections.abc import Sequence


def q_error(estimate: float, truth: float) -> float:
    estimate, truth = max(estimate, 1), max(truth, 1)
    return max(estimate / truth, truth / estimate)


def summary(errors: Sequence[float]) -> str:
    """Three columns, under HEADINGS."""
    p90 = statistics.quantiles(errors, n=10, method="inclusive")[-1]
    return f"{statistics.median(errors):8.2f}{p90:10.2f}{max(errors):9.1f}"


HEADINGS = f"{'median':>8}{'p90':>10}{'worst':>9}"

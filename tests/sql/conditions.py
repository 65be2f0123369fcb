"""Settings that must never change an answer."""

from collections.abc import Iterator

Settings = dict[str, object]
SPILLING: Settings = {"operator_memory": 1}


def hostile_settings(seeds: int) -> Iterator[Settings]:
    """Tiny batches on several clusters, with perturbed costs that bring out unlikely plans."""
    common: Settings = {"verify_plans": "true"}
    yield common
    for segments in (1, 3, 8):
        yield common | {"segments": segments, "batch_rows": 2, "disabled_rules": "all"}
        for seed in range(seeds):
            yield common | {"segments": segments, "batch_rows": 1 + seed % 2, "cost_seed": seed}
        yield common | SPILLING | {"segments": segments, "batch_rows": 2, "cost_seed": segments - 1}

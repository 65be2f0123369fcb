"""Races every candidate of each query, as `tune` does, and counts how often each recipe wins."""

from collections import Counter
from statistics import geometric_mean

from sextant_client import tune
from sextant_client.tuning import AS_WRITTEN

from tests.bench._users import options, user


def main() -> None:
    arguments = options(__doc__).parse_args()
    winners: Counter[str] = Counter()
    gains = []
    with user(arguments) as me:
        for number, variants in me.queries.items():
            # A race gives the original a quarter of its budget at most.
            (tuned,) = tune(
                me.client,
                me.connection,
                {"": variants[0]},
                budget=4 * arguments.time_out,
                runs=2,
                pin=arguments.pin,
            )
            times = "; ".join(
                f"{name} {seconds * 1000:.1f}"
                for name, seconds in sorted(tuned.seconds.items(), key=lambda each: each[1])
            )
            print(
                f"Q{number}: {times}",
                *(note[:70] for note in [*tuned.notes, tuned.error] if note),
                sep=" | ",
                flush=True,
            )
            if tuned.winner in tuned.seconds:
                winners[tuned.winner] += 1
                gains.append(
                    tuned.seconds.get(AS_WRITTEN, arguments.time_out) / tuned.seconds[tuned.winner]
                )
    gain = geometric_mean(gains)
    print(f"The winners' gain in the race itself, geometric mean of {len(gains)}: {gain:.2f}")
    for name, wins in winners.most_common():
        print(f"{wins:5} {name}")


if __name__ == "__main__":
    main()

"""How much faster TPC-H runs on several threads than on one, on Sextant and on DuckDB."""

from argparse import Namespace
from statistics import geometric_mean

from tests.bench._race import PEER, in_turns, loaded, options
from tests.support import tpc


def print_line(label: str, ours: float, theirs: float) -> None:
    print(f"{label:<16}{ours:>10.2f}{theirs:>16.2f}", flush=True)


def main() -> None:
    given = options(__doc__).parse_args()
    suite = tpc.tpch(given.scale)
    alone = Namespace(**vars(given) | {"threads": 1})
    with loaded(suite, alone) as one, loaded(suite, given) as several:
        print(
            f"tpch at scale factor {given.scale:g}: time on 1 thread over time on {given.threads}"
        )
        print(f"{'query':<16}{'Sextant':>10}{PEER:>16}")
        gains = {}
        for number, sql in suite.queries.items():
            runners = [
                run
                for race in (one, several)
                for run in race.checked(sql, {"Sextant": {}}).values()
            ]
            ours_alone, theirs_alone, ours, theirs = in_turns(runners, given.runs)
            gains[number] = (ours_alone / ours, theirs_alone / theirs)
            print_line(f"Q{number}", *gains[number])
        print_line("geometric mean", *map(geometric_mean, zip(*gains.values(), strict=True)))


if __name__ == "__main__":
    main()

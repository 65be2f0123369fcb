"""TPC-H's 22 queries, warm, beside DuckDB on its native tables."""

from statistics import geometric_mean

from tests.bench._race import PEER, loaded, options
from tests.support.tpc import tpch


def print_line(label: str, ours: float, theirs: float) -> None:
    print(f"{label:<16}{ours:>12.1f}{theirs:>18.1f}{ours / theirs:>8.2f}", flush=True)


def main() -> None:
    arguments = options(__doc__).parse_args()
    suite = tpch(arguments.scale)
    with loaded(suite, arguments) as race:
        print(f"TPC-H at scale factor {arguments.scale:g}, {arguments.threads} threads")
        print(f"{'query':<16}{'Sextant, ms':>12}{PEER + ', ms':>18}{'ratio':>8}")
        ours, theirs = [], []
        for number, sql in suite.queries.items():
            times = race.milliseconds(sql, {"Sextant": {}})
            ours.append(times["Sextant"])
            theirs.append(times[PEER])
            print_line(f"Q{number}", ours[-1], theirs[-1])
        print_line("geometric mean", geometric_mean(ours), geometric_mean(theirs))
        print(f"The server's peak memory: {race.server.resident_bytes(peak=True) / 1e9:.2f} GB")


if __name__ == "__main__":
    main()

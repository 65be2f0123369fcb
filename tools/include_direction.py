"""Lint: includes point one way, clients/cli -> server -> exec, statsstore -> optimizer."""

import re
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)

# The optimizer's folders. Each may include headers from itself and from those before it.
OPTIMIZER = (
    "types functions catalog ir build ast dialects sql substrait rewrite estimate variants search "
    "fragment explain emit wire planner"
)
MAY_INCLUDE = {
    "optimizer": {"optimizer"},
    "statsstore": {"optimizer", "statsstore"},
    "exec": {"optimizer", "exec"},
    "server": {"optimizer", "statsstore", "exec", "server"},
    "clients": {"optimizer", "statsstore", "exec", "server", "clients"},
}
WITH_PROTOBUF = ("optimizer/substrait/", "optimizer/emit/substrait/", "optimizer/wire/")
# Headers that are slow to parse or tie code to a technology, and the folders that may have them.
CONFINED = [
    (r"grpc(pp)?/|.*\.grpc\.pb\.h$", ("server/rpc/", "clients/")),
    (r"libpq-fe", ("clients/proxy/daemon/",)),
    (r"rocksdb/", ("statsstore/store/",)),
    (r"arrow/|parquet/", ("exec/storage/",)),
    (r"boost/asio", ("server/", "exec/pool/", "clients/proxy/network/")),
    (r"google/protobuf/|.*\.pb\.h$", (*WITH_PROTOBUF, "statsstore/", "server/", "clients/")),
    (r"server/rpc/backend\.h", ("server/rpc/backend.cc", "server/rpc/server.cc")),
    (r"clients/cli/", ("clients/cli/",)),
    (r"clients/advisor/", ("clients/advisor/", "clients/cli/")),
    (r"server/rpc/", ("server/rpc/", "clients/")),
    (r"server/statements/", ("server/statements/", "server/rpc/")),
    (
        r"statsstore/store/",
        ("statsstore/store/", "statsstore/ledger/", "statsstore/history/", "server/"),
    ),
]
IMPURE = {"thread", "filesystem", "fstream", "iostream", "absl/time/clock.h"}


def fault(source: str, header: str) -> str | None:
    """Why `source` may not include `header`; both are given from the repository's root."""
    ours, theirs = source.split("/"), header.split("/")
    if ours[0] not in MAY_INCLUDE:
        return None
    if theirs[0] in {*MAY_INCLUDE, "tests", ".."} and theirs[0] not in MAY_INCLUDE[ours[0]]:
        return f"{ours[0]} may not depend on {theirs[0]}"
    if ours[0] == theirs[0] == "optimizer":
        order = OPTIMIZER.split()
        if order.index(theirs[1]) > order.index(ours[1]):
            return f"{ours[1]} comes before {theirs[1]} in the optimizer"
    if ours[0] == "optimizer" and header in IMPURE:
        return "the optimizer has no clock, thread or file"
    for pattern, folders in CONFINED:
        if re.match(pattern, header) and not source.startswith(folders):
            return f"only {', '.join(folders)} may include it"
    return None


def faults(sources: list[Path]) -> Iterator[str]:
    for source in sources:
        for header in INCLUDE.findall(source.read_text()):
            if reason := fault(source.as_posix(), header):
                yield f"{source}: includes {header}, but {reason}"

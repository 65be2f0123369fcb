"""Imports tables into Sextant, verifies and tunes queries, and calibrates engine profiles."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import grpc

from sextant_client.calibrating import calibrate
from sextant_client.client import Client
from sextant_client.connections import OPENERS
from sextant_client.errors import SextantError, one_line
from sextant_client.import_command import FILE_SOURCES, import_command
from sextant_client.join_tree import JoinTree, tree_text
from sextant_client.terminal import erase_progress, read_text, show, show_progress
from sextant_client.tuning import Tuned, tune
from sextant_client.verifying import Verdict, verify

_TARGET_HELP = (
    "where the tables are. For postgres, a connection string. For duckdb, a database file. "
    "For spark, a master or an sc:// URL. For any engine but postgres, a folder of Parquet files"
)
_ENGINE_HELP = "the engine to run the queries on"
_PROFILE_HELP = "the engine profile to plan with; default: the engine's built-in one"
_SET_HELP = "a setting to send with each plan request; may be repeated"


def main(words: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(words)
    try:
        with _connect(arguments) as client:
            return int(arguments.command(client, arguments))
    except ModuleNotFoundError as error:
        extra = f"sextant-client[{arguments.kind}]"
        show(f"error: {error}; it comes with the extra {extra}", file=sys.stderr)
    except Exception as error:  # each driver has its own exception classes
        show(f"error: {_message(error)}", file=sys.stderr)
    return 1


def _message(error: Exception) -> str:
    return str(error) if isinstance(error, SextantError) else one_line(error)


def _connect(arguments: argparse.Namespace) -> Client:
    files = (arguments.tls_ca, arguments.tls_key, arguments.tls_cert)
    credentials = None
    if arguments.tls or any(files):
        credentials = grpc.ssl_channel_credentials(*(file and file.read_bytes() for file in files))
    token = (
        read_text(arguments.token_file) if arguments.token_file else os.getenv("SEXTANT_TOKEN", "")
    )
    return Client(
        arguments.server, timeout=arguments.timeout, credentials=credentials, token=token.strip()
    )


def _parser() -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument(
        "--server", required=True, metavar="HOST:PORT", help="the address of the Sextant server"
    )
    common.add_argument(
        "--timeout",
        type=float,
        default=30,
        help="the time limit of each call to Sextant, in seconds; default: 30",
    )
    common.add_argument(
        "--tls",
        action="store_true",
        help="connect with TLS, and trust the system's certificate authorities",
    )
    common.add_argument(
        "--tls-ca",
        type=Path,
        metavar="FILE",
        help="connect with TLS, and trust the certificate authorities in this PEM file",
    )
    common.add_argument(
        "--tls-cert",
        type=Path,
        metavar="FILE",
        help="the client certificate to present to the server, in PEM",
    )
    common.add_argument(
        "--tls-key",
        type=Path,
        metavar="FILE",
        help="the private key of the client certificate, in PEM",
    )
    common.add_argument(
        "--token-file",
        metavar="FILE",
        help="a file that holds the bearer token for the server; or set SEXTANT_TOKEN",
    )
    parser = argparse.ArgumentParser(prog="sextant-client", description=__doc__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    add = commands.add_parser(
        "import", parents=[common], help="import another system's table declarations and statistics"
    )
    add.set_defaults(command=import_command)
    add.add_argument(
        "kind",
        choices=[*OPENERS, *FILE_SOURCES, "pg-dump"],
        help="the kind of source to import from",
    )
    add.add_argument(
        "target",
        help=f"{_TARGET_HELP}. For parquet, delta and iceberg, a folder or an address such as "
        "s3://bucket/folder; for iceberg, also a catalog's URI or name. "
        "For pg-dump, the output of pg_dump in a file, or - for standard input",
    )
    add.add_argument(
        "--every",
        type=_duration,
        metavar="TIME",
        help="keep running, and import what has changed at this interval, such as 30s, 5m or 1h",
    )
    add.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="PATTERN",
        help="import only the tables that match, such as orders or sales.*; may be repeated",
    )
    add.add_argument(
        "--no-scan",
        action="store_true",
        help="use the statistics that the source already has, instead of reading its rows",
    )
    add.add_argument(
        "--prune",
        action="store_true",
        help="drop the foreign tables in Sextant that the source no longer has",
    )
    add.add_argument(
        "--trust-foreign-keys",
        action="store_true",
        help="let plans rely on the source's foreign keys, which otherwise only inform estimates",
    )
    add.add_argument(
        "--database",
        metavar="NAME",
        help="a name that tells this database from others with the same table names; default: the "
        "identity that the engine reports",
    )

    add = commands.add_parser(
        "verify",
        parents=[common],
        help="run queries as written and in Sextant's form, and compare answers and times",
    )
    add.set_defaults(command=_verify)
    add.add_argument("kind", choices=OPENERS, help=_ENGINE_HELP)
    add.add_argument("target", help=_TARGET_HELP)
    queries = add.add_mutually_exclusive_group(required=True)
    queries.add_argument("-c", dest="sql", help="the text of the query to verify")
    queries.add_argument(
        "-f", dest="files", nargs="+", metavar="FILE", help="files that each hold one query"
    )
    add.add_argument(
        "--runs", type=int, default=3, help="how many times each form is timed; default: 3"
    )
    add.add_argument(
        "--no-pin",
        action="store_true",
        help="only rewrite the query, without the settings or hints that pin its plan",
    )
    add.add_argument("--profile", help=_PROFILE_HELP)
    add.add_argument(
        "--set", action="append", default=[], type=_setting, metavar="NAME=VALUE", help=_SET_HELP
    )

    add = commands.add_parser(
        "tune",
        parents=[common],
        help="time the candidate forms of queries, so that the plan history knows the fastest",
    )
    add.set_defaults(command=_tune)
    add.add_argument("kind", choices=OPENERS, help=_ENGINE_HELP)
    add.add_argument("target", help=_TARGET_HELP)
    add.add_argument(
        "-f",
        dest="files",
        nargs="+",
        action="extend",
        metavar="FILE",
        help="files that each hold one query; default: one query from standard input",
    )
    add.add_argument(
        "--budget",
        type=_duration,
        default=600,
        metavar="TIME",
        help="the time to spend on all the queries, such as 90s, 10m or 1h; default: 10m",
    )
    add.add_argument(
        "--runs",
        type=int,
        default=3,
        help="how many times to run each form that may be the fastest; at least 2, default: 3",
    )
    pinning = add.add_mutually_exclusive_group()
    pinning.add_argument(
        "--pin",
        action="store_true",
        default=None,
        help="tune for an application that calls run(pin=True), which may pin plans with database-"
        "wide settings",
    )
    pinning.add_argument(
        "--no-pin",
        dest="pin",
        action="store_false",
        help="tune for an application that calls run(pin=False), which changes no setting",
    )
    add.add_argument("--profile", help=_PROFILE_HELP)
    add.add_argument(
        "--set", action="append", default=[], type=_setting, metavar="NAME=VALUE", help=_SET_HELP
    )

    add = commands.add_parser(
        "calibrate",
        parents=[common],
        help="fit a profile's cost weights to times measured on an engine",
    )
    add.set_defaults(command=_calibrate)
    add.add_argument("kind", choices=OPENERS, help=_ENGINE_HELP)
    add.add_argument("target", help=_TARGET_HELP)
    add.add_argument("--name", required=True, help="the name under which the new profile is stored")
    add.add_argument(
        "--profile", help="the profile to start from; default: the engine's built-in one"
    )
    add.add_argument(
        "-f",
        dest="files",
        nargs="+",
        default=[],
        metavar="FILE",
        help="files that each hold one query, to time in addition to the generated queries",
    )
    return parser


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f'expected NAME=VALUE, not "{text}"')
    return name, value


def _duration(text: str) -> float:
    found = re.fullmatch(r"(\d+(?:\.\d+)?) *(s|m|min|h|d|)", text.strip().lower())
    if not found or not float(found[1]):
        raise argparse.ArgumentTypeError(f'expected a time such as 90s, 10m or 1h, not "{text}"')
    return float(found[1]) * {"m": 60, "min": 60, "h": 3600, "d": 86_400}.get(found[2], 1)


def _verify(client: Client, arguments: argparse.Namespace) -> bool:
    queries = {file: read_text(file) for file in arguments.files or ()} or {"query": arguments.sql}
    failed = False
    with OPENERS[arguments.kind](arguments.target) as connection:
        for label, sql in queries.items():
            try:
                verdict = verify(
                    client,
                    connection,
                    sql,
                    runs=arguments.runs,
                    pin=not arguments.no_pin,
                    profile=arguments.profile,
                    settings=dict(arguments.set),
                )
            except Exception as error:  # each driver has its own exception classes
                notes = getattr(error, "__notes__", [])
                show(f"error: {': '.join([label, *notes, _message(error)])}", file=sys.stderr)
                failed = True
                continue
            show("\n  ".join([label, *_verdict_lines(verdict)]))
            failed |= not verdict.same_answer
    return failed


def _tune(client: Client, arguments: argparse.Namespace) -> bool:
    queries = {file: read_text(file) for file in arguments.files or ["-"]}
    failed = False
    with OPENERS[arguments.kind](arguments.target) as connection:
        for tuned in tune(
            client,
            connection,
            queries,
            budget=arguments.budget,
            runs=arguments.runs,
            pin=arguments.pin,
            profile=arguments.profile,
            settings=dict(arguments.set),
            progress=show_progress,
        ):
            erase_progress()
            if tuned.error:
                show(f"error: {tuned.name}: {tuned.error}", file=sys.stderr)
            else:
                show("\n  ".join([tuned.name, *_tuned_lines(tuned)]))
            failed |= bool(tuned.error)
    return failed


def _tuned_lines(tuned: Tuned) -> list[str]:
    lines = [f"shape {tuned.shape}"] if tuned.shape else []
    for name, seconds in sorted(tuned.seconds.items(), key=lambda each: each[1]):
        lines.append(f"{'*' if name == tuned.winner else ' '} {seconds * 1000:9.1f} ms  {name}")
    return [*lines, *tuned.notes]


def _calibrate(client: Client, arguments: argparse.Namespace) -> bool:
    queries = [read_text(file) for file in arguments.files]
    with OPENERS[arguments.kind](arguments.target) as connection:
        result = calibrate(client, connection, arguments.name, queries, base=arguments.profile)
    client.declare(result.profile)
    weights = result.profile.weights
    for resource in ("cpu", "memory", "disk", "network"):
        show(f"{resource:<10}{getattr(weights, resource):g}")
    for kind, weight in sorted(weights.operators.items()):
        show(f"{kind:<10}{weight:g}")
    show(
        f'Stored as "{arguments.name}". Over {result.queries} queries costs miss times by a factor'
        f" of {result.error_after:.2f}, against {result.error_before:.2f} before",
        file=sys.stderr,
    )
    return False


def _verdict_lines(verdict: Verdict) -> list[str]:
    answer = f"the same {verdict.rows:,} rows" if verdict.same_answer else "DIFFERENT"
    explained = "as intended" if verdict.plan_followed else _trees_text(verdict.actual_joins)
    lines = [
        f"answer    {answer}" + (f": {verdict.difference}" if verdict.difference else ""),
        f"time      {verdict.original_seconds * 1000:.1f} ms as written, "
        f"{verdict.planned_seconds * 1000:.1f} ms as planned: {verdict.speedup:.2f}x",
        f"intended  {_trees_text(verdict.intended_joins)}",
        f"explain   {explained}",
    ]
    lines += [f"unpinned  {choice}" for choice in verdict.plan.sql.unpinned]
    lines += [f"warning   {warning}" for warning in verdict.plan.warnings]
    if verdict.plan.sql.keep_original:
        lines.append("advice    by cost alone, no gain was expected")
    return lines


def _trees_text(trees: list[JoinTree]) -> str:
    return "; ".join(map(tree_text, trees)) or "no join"

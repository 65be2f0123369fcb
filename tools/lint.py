"""Runs every linter over the given paths, or over the repository. Any finding is a failure."""

import subprocess
import sys
from pathlib import Path

from tools import engine_branches, include_direction, tidy, unrecorded_facts

RELEASED_PROTOS = "proto/released.binpb.gz"

# Tests need no annotations. Those of Iceberg have a name that pytest does not collect by itself.
UNTYPED_TESTS = ("test_", "conftest", "iceberg_features")


def passes(command: str, files: list[Path]) -> bool:
    return not files or subprocess.run([*command.split(), *files]).returncode == 0


def main(paths: list[str]) -> int:
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "--", *paths]
    names = subprocess.check_output(listing, text=True).splitlines()
    files = [path for path in map(Path, names) if path.is_file()]
    if not files:
        sys.exit(f"There are no files in {' '.join(paths)}")

    cpp = [path for path in files if path.suffix in (".cc", ".h")]
    python = [path for path in files if path.suffix == ".py"]
    typed = [path for path in python if not path.name.startswith(UNTYPED_TESTS)]
    shell = [path for path in files if path.read_bytes().startswith(b"#!/usr/bin/env bash")]
    protos = [Path("proto")] if any(path.suffix == ".proto" for path in files) else []

    layout_checks = (include_direction, engine_branches, unrecorded_facts)
    misplaced = [fault for check in layout_checks for fault in check.faults(cpp)]
    for fault in misplaced:
        print(fault, flush=True)
    verdicts = {
        "layout": not misplaced,
        "clang-format": passes("clang-format --dry-run --Werror", cpp),
        "ruff format": passes("ruff format --quiet --diff", python),
        "ruff": passes("ruff check --quiet", python),
        "mypy": passes("mypy --no-error-summary", typed),
        "buf format": passes("buf format --diff --exit-code", protos),
        "buf": passes("buf lint", protos),
        "buf breaking": passes(f"buf breaking --against {RELEASED_PROTOS}", protos),
        "shellcheck": passes("shellcheck", shell),
        "clang-tidy": tidy.check(cpp),
    }
    failed = [name for name, passed in verdicts.items() if not passed]
    print(f"Failed: {', '.join(failed)}" if failed else f"{len(files)} files are clean")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

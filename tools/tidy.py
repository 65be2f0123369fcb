"""Runs clang-tidy on each folder as one translation unit, since headers take most of its time."""

import hashlib
import json
import os
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.paths import BUILD, CACHE, ROOT
from tools.include_direction import INCLUDE

GENERATED = BUILD / "generated"
PASSED = CACHE / "tidy"


def compiler_flags() -> list[str]:
    """The build's compiler flags that change what code means."""
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    words = {word for entry in commands for word in shlex.split(entry["command"])}
    return sorted(word for word in words if word.startswith(("-D", "-std=")))


def search_flags() -> list[str]:
    prefix, target = os.environ["CONDA_PREFIX"], os.environ["CXX"].removesuffix("-g++")
    toolchain = [f"--target={target}", f"--gcc-toolchain={prefix}"]
    includes = [f"-I{ROOT}", f"-isystem{GENERATED}", f"-isystem{prefix}/include"]
    return [*toolchain, f"--sysroot={prefix}/{target}/sysroot", *includes]


def fingerprint(sources: list[Path], flags: list[str]) -> str:
    """A hash of everything that clang-tidy's verdict on these files depends on."""
    texts: dict[str, str] = {}
    pending = [".clang-tidy", "environment.yml", "tools/tidy.py", *map(str, sources)]
    while pending:
        name = pending.pop()
        for path in (ROOT / name, GENERATED / name):
            if name not in texts and path.is_file():
                texts[name] = path.read_text()
                pending += INCLUDE.findall(texts[name])
    return hashlib.sha256(json.dumps([flags, texts], sort_keys=True).encode()).hexdigest()


def check_folder(folder: Path, flags: list[str]) -> bool:
    sources = sorted([*folder.glob("*.cc"), *folder.glob("*.h")])
    passed = PASSED / fingerprint(sources, flags)
    if passed.exists():
        return True
    unit = BUILD / "lint" / folder / "unit.cc"
    unit.parent.mkdir(parents=True, exist_ok=True)
    unit.write_text("".join(f'#include "{source}"\n' for source in sources))
    options = ["--quiet", "--config-file=.clang-tidy", f"--header-filter=^{ROOT / folder}/[^/]*$"]
    command = ["clang-tidy", *options, str(unit), "--", *flags, *search_flags()]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout or result.stderr, flush=True)
        return False
    PASSED.mkdir(parents=True, exist_ok=True)
    passed.touch()
    return True


def check(sources: list[Path]) -> bool:
    """Checks the folders of these files."""
    flags = compiler_flags()
    folders = sorted({source.parent for source in sources})
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(lambda folder: check_folder(folder, flags), folders))
    return all(verdicts)

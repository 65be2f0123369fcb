"""A query and Sextant's form of it give the same names, types and digits on the same engine."""

import subprocess
import sys

import pytest

from tests.same_engine.sessions import ENGINES
from tests.same_engine.workloads import WORKLOADS
from tests.support.paths import CORPUS, ROOT

QUICK = (*(f"{engine}/cases" for engine in ENGINES), "duckdb/tpch")


def marks_of(workload):
    is_quick = f"{workload.engine}/{workload.name}" in QUICK
    needs_corpus = pytest.mark.skipif(
        workload.needs_corpus and not CORPUS.exists(), reason="the corpus is absent"
    )
    return [needs_corpus] if is_quick else [needs_corpus, pytest.mark.slow]


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=marks_of(workload)) for name, workload in WORKLOADS.items()]
)
def test_only_the_listed_queries_differ(name):
    run_program("compare", name)


@pytest.mark.parametrize(
    "engine",
    [pytest.param(each, marks=[pytest.mark.slow] * (each != "duckdb")) for each in ENGINES],
)
def test_random_queries(engine):
    run_program("fuzz", engine, "--seeds", "0", "1")


def run_program(name, *arguments):
    command = [sys.executable, "-m", f"tests.same_engine.{name}", *arguments]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr[-2000:]

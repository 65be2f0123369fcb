"""protoc makes stubs with no flags but the folders, and a program built on them gets a plan."""

import os
import subprocess
from pathlib import Path

import grpc
import pytest

from tests.support.paths import CACHE, ROOT, peer

pytestmark = pytest.mark.slow

HERE = Path(__file__).parent
PROTOS = sorted(path.relative_to(ROOT) for path in ROOT.glob("proto/sextant/v1/*.proto"))


def output(*command, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def path_with(prefix):
    return f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"


def check_program(server, *program):
    server.script("CREATE FOREIGN TABLE orders (id int, total numeric(9,2)) DISTRIBUTED BY (id)")
    server.client.push("orders", {"rows": 5000})
    planned = output(*program, server.address, "SELECT id, total * 2 AS twice FROM orders")
    assert planned.splitlines() == ["rows 5000", "column id", "column twice", "scans 4"]
    refused = output(*program, server.address, "SELECT (")
    assert refused == f"refused {grpc.StatusCode.INVALID_ARGUMENT.value[0]}\n"


def test_go(server, tmp_path):
    prefix = peer("go")
    stubs = tmp_path / "src"
    stubs.mkdir()
    folders = ("-I", "proto", f"--go_out={stubs}", f"--go-grpc_out={stubs}")
    output("protoc", *folders, *PROTOS, PATH=path_with(prefix))

    (go,) = prefix.glob("lib/go-*/bin/go")
    output(
        *(go, "build", "-o", tmp_path / "plan", HERE / "plan.go"),
        # Debian's libraries are plain source folders, so no module is downloaded.
        GO111MODULE="off",
        GOPATH=f"{tmp_path}{os.pathsep}{prefix / 'share/gocode'}",
        GOROOT=go.parents[1],
        GOCACHE=CACHE / "go",
        CGO_ENABLED=0,
    )
    check_program(server, tmp_path / "plan")


def test_java(server, tmp_path):
    prefix, jdk = peer("java"), peer("spark") / "bin"
    (libraries,) = prefix.glob("lib/*-linux-gnu")
    # Debian's protoc, since Java's runtime must be as new as the generator.
    folders = ("-I", "proto", f"--java_out={tmp_path}", f"--grpc-java_out={tmp_path}")
    output("protoc", *folders, *PROTOS, PATH=path_with(prefix), LD_LIBRARY_PATH=libraries)

    classes = f"{tmp_path}{os.pathsep}{prefix / 'share/java/*'}"
    sources = (HERE / "Plan.java", *tmp_path.rglob("*.java"))
    output(jdk / "javac", "-proc:none", "-cp", classes, "-d", tmp_path, *sources)
    check_program(server, jdk / "java", "-cp", classes, "Plan")

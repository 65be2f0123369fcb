"""Each way to install the program, tried outside the checkout and its environment."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.paths import BUILD, CACHE, ROOT
from tests.support.server import Server

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["archive", "cmake"])
def prefix(request, tmp_path_factory):
    """A root that has the program in opt/sextant, moved there after it was installed."""
    root = tmp_path_factory.mktemp("root")
    if request.param == "archive":
        archive = subprocess.check_output([ROOT / "dev", "package"], text=True).strip()
        subprocess.run(["tar", "-xf", ROOT / archive], cwd=root, check=True)
    else:
        subprocess.run(["cmake", "--install", BUILD, "--prefix", root / "sextant"], check=True)
    (root / "opt").mkdir()
    yield (root / "sextant").rename(root / "opt" / "sextant")
    shutil.rmtree(root)


def test_it_serves_and_plans_by_itself(prefix, tmp_path):
    program = prefix / "bin" / "sextant"
    (tmp_path / "orders.csv").write_text("id,total\n1,10\n2,32\n")
    config = prefix / "share/sextant/deploy/sextant.toml"
    with Server(tmp_path / "data", "--config", config, program=program) as server:

        def run(*words):
            command = [program, *words, "--server", server.address]
            return subprocess.check_output(command, env={}, cwd=tmp_path, text=True)

        run("load", "orders", "orders.csv")
        query = ("-c", "SELECT sum(total) FROM orders")
        assert "Gather" in run("plan", "--segments", "4", *query)
        assert run("sql", "--format", "csv", *query).split() == ["sum", "42"]
        noon = "SELECT timestamptz '2024-07-01 10:00Z' AT TIME ZONE 'Europe/Paris'"
        assert "2024-07-01 12:00:00" in run("sql", "-c", noon)
        mapped = Path(f"/proc/{server.process.pid}/maps").read_text()
        assert str(prefix) in mapped and str(CACHE) not in mapped and str(ROOT) not in mapped


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
@pytest.mark.parametrize("name", ["sextant.service", "sextant-proxy.service"])
def test_the_unit_is_valid_and_hardened(prefix, tmp_path, name):
    unit = tmp_path / name
    shipped = (prefix / "share/sextant/deploy" / name).read_text()
    unit.write_text(shipped.replace("/opt/sextant", str(prefix)))
    verdict = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (verdict.returncode, verdict.stderr) == (0, "")
    report = subprocess.check_output(["systemd-analyze", "security", "--offline=true", unit])
    assert float(re.search(rb"exposure level for \S+ ([\d.]+)", report)[1]) <= 2.5

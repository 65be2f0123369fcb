"""Each way to install the program, tried outside the checkout and its environment."""

import re
import shutil
import subprocess
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support.paths import BUILD, CACHE, ROOT
from tests.support.server import Server
from tools.complete_install import HEADER_ONLY, linked_paths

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


def test_it_has_the_python_client(prefix):
    (wheel,) = (prefix / "share/sextant").glob("sextant_client-*.whl")
    with ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {"sextant_client/client.py", "sextant/v1/planner_pb2.py"} <= set(names)
    assert any(name.endswith("/LICENSE") for name in names)
    assert wheel.name in (prefix / "share/sextant/docs/guides/installing.md").read_text()


def test_every_bundled_library_has_its_licence(prefix):
    licences = prefix / "share/sextant/licenses"
    lines = (licences / "README.md").read_text().splitlines()[4:]
    rows = [line.strip("| ").split(" | ") for line in lines]
    listed = {file for *_, files in rows for file in files.split()}
    assert {file.name for file in (prefix / "lib/sextant").iterdir()} <= listed
    assert HEADER_ONLY.issubset(name for name, *_ in rows)
    for name, _, licence, _ in rows:
        # SQLite is in the public domain, and its package has no licence file.
        assert licence == "blessing" or any((licences / name).iterdir()), name


def test_the_links_in_the_docs_work(prefix):
    share = (prefix / "share/sextant").resolve()
    pages = [page for page in share.rglob("*.md") if not page.is_relative_to(share / "licenses")]
    links = [(page, target) for page in pages for target in linked_paths(page)]
    assert links
    for unit in (share / "deploy").glob("*.service"):
        named = re.findall(r"Documentation=file:/opt/sextant/share/sextant/(\S+)", unit.read_text())
        links += [(unit, share / path) for path in named]
    broken = [(page, to) for page, to in links if not (to.exists() and to.is_relative_to(share))]
    assert broken == []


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

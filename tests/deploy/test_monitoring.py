"""The alert rules and the dashboard, on a real Prometheus."""

import json
import math
import re
import subprocess
import urllib.parse
from contextlib import contextmanager

import pytest

from tests.support.failure import fails
from tests.support.paths import ROOT, peer
from tests.support.server import Server, await_true, fetch
from tests.support.statistics import write_parquet

pytestmark = pytest.mark.slow
DEPLOY = ROOT / "deploy"


@contextmanager
def scraping(server, folder):
    """Gives a function from a query to its values."""
    target = urllib.parse.urlsplit(server.metrics_url).netloc
    job = {"job_name": "sextant", "static_configs": [{"targets": [target]}]}
    settings = {"global": {"scrape_interval": "1s"}, "scrape_configs": [job]}
    (folder / "prometheus.yml").write_text(json.dumps(settings))
    log = folder / "prometheus.log"
    flags = "--config.file=prometheus.yml --storage.tsdb.path=tsdb --web.listen-address=127.0.0.1:0"
    command = [peer("prometheus") / "bin" / "prometheus", *flags.split()]
    with log.open("w") as sink, subprocess.Popen(command, cwd=folder, stderr=sink) as process:
        try:
            await_true(lambda: "Server is ready" in log.read_text())
            address = re.search(r'"Listening on" address=(\S+)', log.read_text())[1]

            def values(query):
                url = f"http://{address}/api/v1/query?{urllib.parse.urlencode({'query': query})}"
                return [float(one["value"][1]) for one in json.loads(fetch(url))["data"]["result"]]

            yield values
        finally:
            process.terminate()


def test_each_alert_fires_when_it_should():
    promtool = peer("prometheus") / "bin" / "promtool"
    subprocess.run([promtool, "check", "rules", DEPLOY / "alerts.yml"], check=True)
    subprocess.run([promtool, "test", "rules", ROOT / "tests/deploy/alert_cases.yml"], check=True)


def test_every_query_of_the_dashboard_has_values(tmp_path):
    panels = json.loads((DEPLOY / "dashboard.json").read_text())["panels"]
    waiting = {
        target["expr"].replace("$instance", ".*").replace("$__rate_interval", "1m")
        for panel in panels
        for target in panel["targets"]
    }
    file = write_parquet("SELECT range AS k FROM range(100)", tmp_path / "lake" / "t.parquet")
    flags = ("--allow-root", file.parent, "--refresh-seconds", 0.1)
    with Server(tmp_path / "data", *flags) as server, scraping(server, tmp_path) as values:
        client = server.client
        client.execute(f"CREATE FOREIGN TABLE t (k bigint) LOCATION '{file}'")
        client.execute("CREATE TABLE u AS SELECT 1 AS k")

        def all_have_values():
            client.plan("SELECT k FROM t")
            client.execute("EXPLAIN ANALYZE SELECT k FROM u", feedback="learn")
            with fails("NOT_FOUND"):
                client.plan("SELECT k FROM nowhere")
            waiting.difference_update(
                [query for query in waiting if any(map(math.isfinite, values(query)))]
            )
            return not waiting

        await_true(all_have_values)
        assert values('sextant_tables{kind="foreign"}') == [1]
        for name in re.findall(r"sextant_\w+", (DEPLOY / "alerts.yml").read_text()):
            assert values(name), name

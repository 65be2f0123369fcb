"""pyiceberg needs a newer Python than the other tests, so its tests get a run of their own."""

import subprocess

from tests.support.paths import ROOT, peer


def test_iceberg():
    files = ["tests/lakes/test_tables.py", "tests/lakes/iceberg_features.py"]
    command = [
        peer("iceberg") / "bin" / "python",
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        "--tb=short",
        *files,
    ]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr

"""Folders laid out as table formats lay them out."""

from pathlib import Path

from tests.support.statistics import write_parquet

# The file that marks each format, and a data file.
LAYOUTS = {
    "Delta Lake": ("_delta_log/00000000000000000000.json", "day=1/part-0.parquet"),
    "Iceberg": ("metadata/00001-5c1e.metadata.json", "data/day=1/00000-0.parquet"),
    "Hudi": (".hoodie/hoodie.properties", "day=1/5c1e-0_1.parquet"),
}


def write_table_format(name: str, folder: Path) -> Path:
    """Gives the data file, whose column is `a`."""
    marker, data = (folder / path for path in LAYOUTS[name])
    marker.parent.mkdir(parents=True)
    marker.write_text("{}")
    return write_parquet("SELECT 1 AS a", data)

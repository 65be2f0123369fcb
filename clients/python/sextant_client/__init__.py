"""A client for the Sextant query optimizer. The API's own messages are in `sextant.v1`."""

from sextant_client.calibrating import Calibration, calibrate
from sextant_client.client import Client
from sextant_client.column_types import table_of
from sextant_client.errors import FallbackWarning, SextantError
from sextant_client.importing import ImportReport, import_tables
from sextant_client.running import run
from sextant_client.sources.delta import DeltaTables
from sextant_client.sources.iceberg import IcebergTables
from sextant_client.sources.parquet import ParquetFolder
from sextant_client.sources.pg_dump import PgDump
from sextant_client.tuning import Tuned, tune
from sextant_client.verifying import Verdict, verify

__all__ = [
    "Calibration",
    "Client",
    "DeltaTables",
    "FallbackWarning",
    "IcebergTables",
    "ImportReport",
    "ParquetFolder",
    "PgDump",
    "SextantError",
    "Tuned",
    "Verdict",
    "calibrate",
    "import_tables",
    "run",
    "table_of",
    "tune",
    "verify",
]

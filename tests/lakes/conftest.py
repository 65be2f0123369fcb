import uuid

import pytest
from sextant_client import Client

from tests.support.lakes import Lake
from tests.support.s3 import BUCKET, s3_server


@pytest.fixture
def api(server):
    with Client(server.address) as connected:
        yield connected


@pytest.fixture(scope="session")
def running_s3():
    with s3_server() as store:
        yield store


@pytest.fixture
def s3(running_s3, monkeypatch):
    """Programs that the test starts find it too."""
    for name, value in running_s3.environment.items():
        monkeypatch.setenv(name, value)
    return running_s3


@pytest.fixture
def prefix(s3):
    return f"s3://{BUCKET}/{uuid.uuid4().hex}"


@pytest.fixture
def local_lake(tmp_path):
    return Lake(str(tmp_path / "lake" / "events"), tmp_path)


@pytest.fixture
def remote_lake(prefix, tmp_path):
    return Lake(f"{prefix}/events", tmp_path)


@pytest.fixture(params=["local_lake", "remote_lake"])
def lake(request):
    return request.getfixturevalue(request.param)

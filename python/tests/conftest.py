"""scripts/test-python runs these tests, in an environment where the wheel is installed."""

import os
import shutil
import socket
import subprocess
import time
import uuid

import botocore.config
import botocore.session
import pytest

import fdl_lake as fdl

USER, PASSWORD = "fdl-test-user", "fdl-test-password"

# Otherwise the AWS libraries, MinIO, dbt and dlt call outside hosts.
os.environ.update(AWS_EC2_METADATA_DISABLED="true", MINIO_UPDATE="off", DO_NOT_TRACK="1")
os.environ.update(DBT_SEND_ANONYMOUS_USAGE_STATS="false", RUNTIME__DLTHUB_TELEMETRY="false")
# One class archive, made by the first command, pays for itself.
os.environ.update(FDL_CLASS_ARCHIVE="now", FDL_AUTHOR="tester")


def pytest_addoption(parser):
    parser.addoption("--iceberg-seeds", type=int, default=1, help="how many seeded lakes Iceberg's readers get")


def pytest_generate_tests(metafunc):
    if "iceberg_seed" in metafunc.fixturenames:
        metafunc.parametrize("iceberg_seed", range(metafunc.config.getoption("iceberg_seeds")))


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


def wait_for(server, port):
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)


@pytest.fixture(scope="session")
def one_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tests")


@pytest.fixture(autouse=True)
def tmp_path(one_folder, monkeypatch):
    """The current folder, emptied. It is the same for all tests, since another would start another worker."""
    for left in one_folder.iterdir():
        shutil.rmtree(left) if left.is_dir() and not left.is_symlink() else left.unlink()
    monkeypatch.chdir(one_folder)
    return one_folder


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    port = free_port()
    server = subprocess.Popen(
        ["minio", "server", "data", "--quiet", "--address", f"127.0.0.1:{port}", "--certs-dir", "certs"],
        cwd=tmp_path_factory.mktemp("minio"),
        env={**os.environ, "MINIO_ROOT_USER": USER, "MINIO_ROOT_PASSWORD": PASSWORD, "MINIO_BROWSER": "off"},
    )
    try:
        wait_for(server, port)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


@pytest.fixture
def bucket(minio, monkeypatch):
    """An address in a new bucket, with the keys in the environment."""
    monkeypatch.setenv("AWS_ENDPOINT_URL", minio)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", USER)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", PASSWORD)
    name = f"test-{uuid.uuid4()}"
    until_it_is_ready = botocore.config.Config(retries={"max_attempts": 10})
    botocore.session.Session().create_client("s3", config=until_it_is_ready).create_bucket(Bucket=name)
    return f"s3://{name}/timezones/"


@pytest.fixture
def repo():
    """A repository whose one version has two towns."""
    repo = fdl.init("towns")
    with repo.write("Add towns") as con:
        con.sql("CREATE TABLE towns AS FROM (VALUES ('Ghent', 1), ('Zürich', 2)) AS _(name, people)")
    return repo

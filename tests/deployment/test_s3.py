"""A MinIO server on loopback, with dummy keys. .ci/run puts it and hadoop-aws in build/s3."""

import os
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.spark]

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / "build" / "s3"
KEY, SECRET = "dummy-key", "dummy-secret"
# These jars are older than Spark 4's Hadoop, whose defaults have units that they cannot read.
IN_OLD_UNITS = {
    "threads.keepalivetime": 60,
    "connection.establish.timeout": 30_000,
    "connection.timeout": 200_000,
    "connection.request.timeout": 0,
    "connection.ttl": 300_000,
    "multipart.purge.age": 86_400,
}


@dataclass(frozen=True)
class Server:
    files: object  # Arrow's client, as an independent view of the bucket
    properties: Path
    environment: dict[str, str]

    def succeed(self, *command, **variables):
        environment = self.environment | variables
        done = subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def submit(self, *arguments):
        return self.succeed("scripts/submit.sh", *arguments, "--properties-file", self.properties)

    def python(self, *arguments):
        return self.succeed(sys.executable, *arguments, SPARK_CONF_DIR=str(self.properties.parent))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def bucket_at(address):
    from pyarrow.fs import S3FileSystem

    options = {"region": "us-east-1", "scheme": "http", "allow_bucket_creation": True}
    files = S3FileSystem(access_key=KEY, secret_key=SECRET, endpoint_override=address, **options)
    for _ in range(100):
        try:
            files.create_dir("news")
            return files
        except OSError:
            time.sleep(0.3)
    pytest.fail("MinIO did not start")


@pytest.fixture(scope="module")
def s3(tmp_path_factory, user_environment):
    if not (TOOLS / "bin" / "minio").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs MinIO in {TOOLS}")
    folder, address = tmp_path_factory.mktemp("s3"), f"127.0.0.1:{free_port()}"
    hadoop = IN_OLD_UNITS | {
        "aws.credentials.provider": "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
        "access.key": KEY,
        "secret.key": SECRET,
        "endpoint": f"http://{address}",
        "endpoint.region": "us-east-1",
        "path.style.access": "true",
    }
    lines = [f"spark.hadoop.fs.s3a.{name} {value}" for name, value in hadoop.items()]
    lines += [f"spark.{role}.extraClassPath {TOOLS}/*" for role in ("driver", "executor")]
    (folder / "spark-defaults.conf").write_text("\n".join(lines))
    no_metadata = {"AWS_EC2_METADATA_DISABLED": "true"}
    keys = {"MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": SECRET}
    offline = {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off", "HOME": str(folder)}
    command = [TOOLS / "bin" / "minio", "server", "--quiet", "--address", address, folder / "data"]
    command += ["--console-address", f"127.0.0.1:{free_port()}"]
    with (
        pytest.MonkeyPatch.context() as patch,
        subprocess.Popen(command, env=no_metadata | keys | offline) as minio,
    ):
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        try:
            no_distutils = {"SETUPTOOLS_USE_DISTUTILS": "stdlib"}  # as on a bare Python 3.12
            environment = user_environment | no_metadata | no_distutils
            yield Server(bucket_at(address), folder / "spark-defaults.conf", environment)
        finally:
            minio.kill()


def test_executors_read_and_write_s3_and_the_result_opens(
    s3, news, assert_as_in_local_mode, tmp_path
):
    from pyarrow.fs import copy_files

    lines = news.read_bytes().splitlines(keepends=True)
    for index, name in enumerate(["a", "10:30/b", "deep/er/2024-01-01T10:30:00"]):
        with s3.files.open_output_stream(f"news/in/{name}.jsonl") as file:
            file.write(b"".join(lines[index::3]))
    cluster = ["--master", "local-cluster[2,1,1024]", "-c", "spark.executor.memory=1g"]
    cluster += ["-c", f"spark.pyspark.python={sys.executable}", "-c", "spark.ui.enabled=false"]
    s3.submit("cluster", "s3a://news/in/**/*.jsonl", "--out", "s3a://news/run", *cluster)
    (copy := tmp_path / "run").mkdir()
    copy_files("news/run", str(copy), source_filesystem=s3.files, use_threads=False)
    assert_as_in_local_mode(copy)
    assert not (copy / ".staging").exists()

    shown = s3.python("-m", "commonality_spark", "show", copy).replace(str(copy), "s3a://news/run")
    assert s3.submit("show", "s3a://news/run") == shown != ""
    count = (
        "import sys, commonality_spark as cs; print(len(cs.Model.load(sys.argv[1]).clusters.id))"
    )
    assert s3.python("-c", count, "s3a://news/run") == s3.python("-c", count, copy) != "0\n"


def test_overlapping_jobs_commit_one_whole_run(s3):
    assert s3.python("-m", "tests.deployment.overlapping", "s3a://news/store") == "5 runs\n"

"""A standalone master and two workers on loopback, whose Python does not have this package."""

import shutil
import socket
import subprocess
import sys
import tarfile
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pyspark
import pytest

pytestmark = [pytest.mark.slow, pytest.mark.spark]

ROOT = Path(__file__).resolve().parents[2]
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
WORKERS = ("first", "second")


@dataclass(frozen=True)
class Cluster:
    folder: Path
    master: str
    workers: list[psutil.Process]
    environment: dict[str, str]

    def submit(self, *arguments):
        options = [
            *("--master", self.master, "--environment", self.folder / "packed.tar.gz"),
            *("--executor-memory", "512m", "--conf", "spark.ui.enabled=false"),
            *("--conf", "spark.driver.host=127.0.0.1", "--total-executor-cores", "2"),
            *("--conf", "spark.scheduler.minRegisteredResourcesRatio=1"),
            *("--conf", f"spark.executor.extraJavaOptions={QUICK_JVM}"),
            *("--driver-java-options", QUICK_JVM),
        ]
        return subprocess.Popen(
            [ROOT / "scripts" / "submit.sh", "cluster", *arguments, *options],
            cwd=self.folder,
            env=self.environment | scratch_variables(self.folder / "driver"),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def latest_executors(self):
        latest = max(self.folder.glob("*/work/app-*"), key=lambda folder: folder.name).name
        return list(self.folder.glob(f"*/work/{latest}/*"))

    def assert_nothing_left(self):
        def left():
            files = [file for file in self.folder.glob("*/scratch/**/*") if file.is_file()]
            return files + [child for worker in self.workers for child in living(worker, True)]

        wait_until(lambda: not left())
        assert not left()


def living(process, recursive=False):
    """Its children. Spark's launcher can leave a finished shell, which the JVM never reaps."""
    found = []
    for child in process.children(recursive):
        with suppress(psutil.NoSuchProcess):
            found += [child] * (child.status() != psutil.STATUS_ZOMBIE)
    return found


def scratch_variables(folder):
    (folder / "scratch").mkdir(parents=True, exist_ok=True)
    return dict.fromkeys(("SPARK_LOCAL_DIRS", "TMPDIR"), str(folder / "scratch"))


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.2)
    return condition()


@contextmanager
def daemon(name, arguments, folder, environment):
    spark_class = Path(pyspark.__file__).parent / "bin" / "spark-class"
    environment = environment | scratch_variables(folder)
    with (folder / "log").open("w") as log:
        process = psutil.Popen(
            [spark_class, f"org.apache.spark.deploy.{name.lower()}.{name}", *arguments],
            env=environment,
            stdout=log,
            stderr=log,
        )
    try:
        yield process
    finally:
        family = [process, *process.children(True)]
        process.terminate()
        for member in psutil.wait_procs(family, timeout=20)[1]:
            member.kill()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, user_environment):
    folder = tmp_path_factory.mktemp("cluster")
    pack = [ROOT / "scripts" / "pack.sh", folder / "packed.tar.gz", "--extras"]
    subprocess.run(pack, env=user_environment, check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "bare"], check=True)
    bare_python = folder / "bare" / "bin" / "python"
    nodes = user_environment | {
        "PATH": f"{bare_python.parent}:{user_environment['PATH']}",
        "PYTHONPATH": "",
        "SPARK_DAEMON_JAVA_OPTS": f"-Dspark.master.rest.enabled=false {QUICK_JVM}",
    }
    attempt = [bare_python, "-c", "import commonality_spark"]
    assert subprocess.run(attempt, cwd=folder, env=nodes, capture_output=True).returncode

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    master = f"spark://127.0.0.1:{port}"
    loopback = ["--host", "127.0.0.1", "--webui-port", "0"]
    with ExitStack() as daemons:
        daemons.enter_context(daemon("Master", [*loopback, "-p", port], folder / "master", nodes))
        log = folder / "master" / "log"
        assert wait_until(lambda: "ALIVE" in log.read_text()), log.read_text()
        workers = []
        for name in WORKERS:
            arguments = [*loopback, "-c", "1", "-m", "1g", "-d", folder / name / "work", master]
            workers.append(daemons.enter_context(daemon("Worker", arguments, folder / name, nodes)))
        assert wait_until(lambda: log.read_text().count("Registering worker") == 2), log.read_text()
        yield Cluster(folder, master, workers, user_environment)
    shutil.rmtree(folder)  # each executor unpacked the environment


def test_hadoop_paths_on_a_cluster_give_the_local_result(
    cluster, news, assert_as_in_local_mode, tmp_path
):
    shutil.copy(news, tmp_path)
    mount = f"spark.hadoop.fs.viewfs.mounttable.news.link./data={tmp_path.as_uri()}"
    data = "viewfs://news/data"
    job = cluster.submit(f"{data}/{news.name}", "--out", f"{data}/run", "--conf", mount)
    output = job.communicate()[0]
    assert job.returncode == 0, output
    assert_as_in_local_mode(tmp_path / "run")
    cluster.assert_nothing_left()

    with tarfile.open(cluster.folder / "packed.tar.gz") as archive:
        packed = {Path(name).name for name in archive.getnames() if name.endswith(".kernel")}
    executors = cluster.latest_executors()
    assert len(executors) == len(WORKERS)
    for executor in executors:
        assert "Finished task" in (executor / "stderr").read_text()
        assert {kernel.name for kernel in executor.rglob("*.kernel")} == packed != set()


def test_killed_executors_change_nothing(cluster, news, assert_as_in_local_mode, tmp_path):
    job = cluster.submit(news, "--out", tmp_path / "run")
    victims = {3: cluster.workers[0], 6: cluster.workers[1]}  # by the stages done before
    output = ""
    for line in job.stdout:
        output += line
        if worker := victims.pop(output.count(": done in"), None):
            (executor,) = living(worker)
            executor.kill()
    assert job.wait() == 0, output
    assert len(cluster.latest_executors()) == 2 * len(WORKERS)
    assert_as_in_local_mode(tmp_path / "run")
    cluster.assert_nothing_left()


def test_a_failed_job_exits_2_and_leaves_nothing(cluster, news, tmp_path):
    broken = tmp_path / "broken.jsonl"
    broken.write_text(news.read_text() + "{not JSON\n" * 100)
    job = cluster.submit(broken, "--out", tmp_path / "run")
    output = job.communicate()[0]
    assert job.returncode == 2 and "unreadable" in output and "Traceback" not in output, output
    assert list(tmp_path.iterdir()) == [broken]
    cluster.assert_nothing_left()

"""Starting and stopping a SparkContext, inside spark-submit or with a JVM of its own."""

import atexit
import logging
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from commonality_spark.engine.records import RECORD_BYTES
from commonality_spark.errors import InputError

if TYPE_CHECKING:
    from pyspark import SparkContext

# Spark runs one task a core, so a library's own threads would only fight for it.
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",  # Arrow's too
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMBA_NUM_THREADS",
)
_EVERYWHERE = {
    "spark.app.name": "commonality",
    "spark.ui.showConsoleProgress": "false",
    "spark.driver.maxResultSize": "0",  # collects are a few hundred bytes an article, by design
    "spark.rdd.compress": "false",  # caches are read many times, from the executor's own disk
    "spark.buffer.size": str(RECORD_BYTES * 2),
    # Arrays of a few megabytes come and go. The C library would return each to the system.
    "spark.executorEnv.MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "spark.executorEnv.MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    **{f"spark.executorEnv.{variable}": "1" for variable in _THREAD_VARIABLES},
}
_ONE_MACHINE = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.broadcast.compress": "false",
    "spark.broadcast.blockSize": "512k",  # one is allocated for every stage, however small
    "spark.shuffle.compress": "false",
    "spark.shuffle.sort.bypassMergeThreshold": "0",  # one file a task, not one a piece
    "spark.locality.wait": "0",
    # From Spark 4.1. Over TCP, delayed acknowledgements stall every task for 40 ms.
    "spark.python.unix.domain.socket.enabled": "true",
}
# This JVM only schedules and copies bytes, which the quick compiler and collector do cheapest.
_JAVA_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xms512m"
_MASTER = re.compile(r"local(\[(\*|[1-9]\d*)(,\s*\d+)?\])?|local-cluster\[.+\]|yarn|\w+://.+")
_INSTALL_JAVA = (
    "Install Java 17 or newer (Debian, Ubuntu: apt install default-jre-headless; "
    "macOS: brew install openjdk@17) or set JAVA_HOME."
)


def is_local(master: str) -> bool:
    return master.partition("[")[0] == "local"


def _is_one_machine(master: str) -> bool:
    return master.partition("[")[0] in ("local", "local-cluster")


def is_submitted() -> bool:
    return "PYSPARK_GATEWAY_PORT" in os.environ


def starter(master: str | None) -> "Callable[[], SparkContext]":
    """Check at once what can be checked, and return the slow part."""
    if is_submitted():
        return _submitted
    master = master or "local[*]"
    if not _MASTER.fullmatch(master):
        raise InputError(
            f'"{master}" is no Spark master. Use local[*], local[4], spark://HOST:7077 or yarn.'
        )
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=str(Path(home, "bin")) if home else None):
        where = f"in JAVA_HOME ({home})" if home else "on the PATH"
        raise InputError(f"Spark needs Java, and there is none {where}. {_INSTALL_JAVA}")
    return partial(_embedded, master)


def _submitted() -> "SparkContext":
    from pyspark.java_gateway import launch_gateway

    gateway = launch_gateway()  # which only connects to spark-submit's JVM
    master = gateway.jvm.System.getProperty("spark.master") or "local[*]"
    python = shutil.which(os.environ.get("PYSPARK_PYTHON", sys.executable))
    same_python = _is_one_machine(master) and python == sys.executable
    return _context(gateway, master, {}, same_python)


def _embedded(master: str) -> "SparkContext":
    local = _is_one_machine(master)
    context = _context(_quiet_jvm(local), master, {"spark.ui.enabled": "false"}, same_python=local)
    if "PYSPARK_PYTHON" not in os.environ:
        context.pythonExec = sys.executable
    return context


def _context(
    gateway: Any, master: str, defaults: dict[str, str], same_python: bool
) -> "SparkContext":
    """With `same_python`, workers run this interpreter and find the modules that it finds."""
    from pyspark import SparkConf, SparkContext

    defaults = _EVERYWHERE | (_ONE_MACHINE if _is_one_machine(master) else {}) | defaults
    if same_python:
        defaults["spark.python.daemon.module"] = "commonality_spark.engine.daemon"
        defaults["spark.executorEnv.PYTHONPATH"] = os.pathsep.join(p or "." for p in sys.path)
        defaults["spark.executorEnv.PYTHONSAFEPATH"] = "1"
    given = gateway.jvm.System.getProperties()  # spark-submit's options and properties files
    conf = SparkConf().setAll([item for item in defaults.items() if item[0] not in given])
    context = SparkContext(master, conf=conf, gateway=gateway)
    if same_python:
        context.pythonExec = sys.executable
    return context


@cache
def _quiet_jvm(local: bool) -> Any:
    """Its output goes to a nameless file, which is read only if it fails to start."""
    from pyspark import SparkConf
    from pyspark.java_gateway import launch_gateway

    conf = SparkConf(loadDefaults=False).setAppName("commonality")
    conf.set("spark.driver.memory", f"{_heap_megabytes()}m")
    conf.set("spark.ui.showConsoleProgress", "false").set("spark.log.level", "ERROR")
    launching = ExitStack()
    if local:
        if "SPARK_LOCAL_IP" not in os.environ:  # or Spark fails where the host's name is unknown
            os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
            launching.callback(os.environ.pop, "SPARK_LOCAL_IP")
        conf.set("spark.driver.extraJavaOptions", _JAVA_OPTIONS)
        conf.set("spark.executor.defaultJavaOptions", _JAVA_OPTIONS.replace(" -Xms512m", ""))
    with launching, tempfile.TemporaryFile("a+") as output:
        try:
            gateway = launch_gateway(conf, {"stdout": output, "stderr": output})
        except RuntimeError as error:
            output.seek(0)
            said = " ".join(output.read().split())[:300]
            raise InputError(f"Spark did not start ({said}). {_INSTALL_JAVA}") from error
    atexit.register(_await_exit, gateway.proc)
    logging.root.addFilter(_is_not_py4j)
    return gateway


def _await_exit(jvm: "subprocess.Popen[bytes]") -> None:
    """It ends when its input closes, and only then removes its temporary folders."""
    with suppress(subprocess.TimeoutExpired):
        jvm.communicate(timeout=10)


def _is_not_py4j(record: logging.LogRecord) -> bool:
    """It logs a traceback for Ctrl-C, and for objects that are freed after the JVM ends."""
    return "py4j" not in record.pathname


def _heap_megabytes() -> int:
    """A limit, not a reservation: a quarter of the machine, from 1 to 4 GB."""
    machine = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") >> 20
    return min(max(machine // 4, 1024), 4096)

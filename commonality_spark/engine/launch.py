"""Starting a SparkContext, inside spark-submit or with a JVM of its own."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from commonality_spark.errors import InputError

if TYPE_CHECKING:
    from pyspark import SparkConf, SparkContext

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
    **{f"spark.executorEnv.{variable}": "1" for variable in _THREAD_VARIABLES},
}
_ONE_MACHINE = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.broadcast.compress": "false",
    "spark.shuffle.compress": "false",
    # The JVM only schedules and copies bytes, which the quick compiler and collector do best.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData",
}
_MASTER = re.compile(r"local(\[(\*|[1-9]\d*)(,\s*\d+)?\])?|local-cluster\[.+\]|yarn|\w+://.+")
_INSTALL_JAVA = (
    "Install Java 17 or newer (Debian, Ubuntu: apt install default-jre-headless; "
    "macOS: brew install openjdk@17) or set JAVA_HOME."
)


def is_local(master: str) -> bool:
    return master.partition("[")[0] == "local"


def is_submitted() -> bool:
    return "PYSPARK_GATEWAY_PORT" in os.environ


def submitted() -> "SparkContext":
    from pyspark import SparkConf, SparkContext

    SparkContext._ensure_initialized()  # only then does a SparkConf hold the submitted settings
    return SparkContext(conf=_with_defaults(SparkConf(), _EVERYWHERE))


def embedded(master: str) -> "Callable[[], SparkContext]":
    """Check at once what can be checked, and return the slow part."""
    if not _MASTER.fullmatch(master):
        raise InputError(
            f'"{master}" is no Spark master. Use local[*], local[4], spark://HOST:7077 or yarn.'
        )
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=home and str(Path(home, "bin"))):
        where = f"in JAVA_HOME ({home})" if home else "on the PATH"
        raise InputError(f"Spark needs Java, and there is none {where}. {_INSTALL_JAVA}")
    return partial(_start, master)


def _start(master: str) -> "SparkContext":
    from pyspark import SparkConf, SparkContext

    settings = _EVERYWHERE | {"spark.master": master, "spark.ui.enabled": "false"}
    if is_local(master):
        settings |= _ONE_MACHINE | {"spark.driver.memory": f"{_heap_megabytes()}m"}
    conf = SparkConf(loadDefaults=False).setAll(list(settings.items()))
    context = SparkContext(conf=conf, gateway=SparkContext._gateway or _quiet_gateway(conf))
    if is_local(master) or "PYSPARK_PYTHON" not in os.environ:
        context.pythonExec = sys.executable
    return context


def _quiet_gateway(conf: "SparkConf") -> object:
    """The JVM's output goes to a nameless file, read only if it fails to start."""
    from pyspark.java_gateway import launch_gateway

    with tempfile.TemporaryFile("a+") as output:
        try:
            return launch_gateway(conf, {"stdout": output, "stderr": output})
        except RuntimeError as error:
            output.seek(0)
            said = " ".join(output.read().split())[:300]
            raise InputError(f"Spark did not start ({said}). {_INSTALL_JAVA}") from error


def _heap_megabytes() -> int:
    """A limit, not a reservation: a quarter of the machine, from 1 to 4 GB."""
    machine = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") >> 20
    return min(max(machine // 4, 1024), 4096)


def _with_defaults(conf: "SparkConf", defaults: dict[str, str]) -> "SparkConf":
    for name, value in defaults.items():
        conf.setIfMissing(name, value)
    return conf

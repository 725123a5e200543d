"""Executors' errors that a user can act on. Only a traceback's text crosses the JVM."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager

from commonality_spark.errors import InputError

_MISSING_MODULE = re.compile(r"No module named '?([\w.]+)")


@contextmanager
def input_errors_marked() -> Iterator[None]:
    """On an executor."""
    try:
        yield
    except InputError as error:
        message = str(error).encode(errors="backslashreplace")
        raise RuntimeError(f"InputError<{message.hex()}>") from error


@contextmanager
def failures_explained() -> Iterator[None]:
    """On the driver, around an action."""
    try:
        yield
    except Exception as error:
        text = str(error)
        if found := re.search(r"InputError<([0-9a-f]+)>", text):
            raise InputError(bytes.fromhex(found[1]).decode()) from None
        if "No space left on device" in text:
            raise OSError(
                errno.ENOSPC,
                "No space left on the output's disk or Spark's. Free some, or point "
                "SPARK_LOCAL_DIRS at a larger one",
            ) from error
        if found := _MISSING_MODULE.search(text):
            raise InputError(
                f"The executors' Python has no module {found[1]}. Before starting Spark, set "
                "PYSPARK_PYTHON to one that has this package, or ship it with scripts/submit.sh."
            ) from error
        if "Python worker exited unexpectedly" in text:
            raise OSError(
                "A Python worker was killed, most often for lack of memory. Use fewer cores "
                "(--master local[2]) or, on a cluster, raise spark.executor.memoryOverhead"
            ) from error
        raise

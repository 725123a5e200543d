"""Starting again when another job has changed the store first."""

import random
import time
from collections.abc import Callable
from typing import TypeVar

from commonality_spark.store.commit import LostRace

ATTEMPTS = 6

Result = TypeVar("Result")


def retried(attempt: Callable[[], Result]) -> Result:
    """A random wait, of about an attempt's length, keeps two jobs from undoing each other."""
    for failures in range(1, ATTEMPTS):
        started = time.monotonic()
        try:
            return attempt()
        except LostRace:
            time.sleep(random.uniform(0, failures) * (time.monotonic() - started))
    return attempt()

"""Showing a run's stages: a ticking line on a terminal, plain log lines elsewhere."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

logger = logging.getLogger("commonality_spark")

_CLEAR_LINE = "\r\x1b[K"
_SPINNER = "|/-\\"


@contextmanager
def logged_stage(name: str) -> Iterator[None]:
    started = time.perf_counter()
    logger.debug("%s: started", name, extra={"running": name})
    try:
        yield
    except BaseException:
        logger.info("%s: stopped", name, extra={"running": None})
        raise
    logger.info("%s: done in %.1f s", name, time.perf_counter() - started, extra={"running": None})


@contextmanager
def shown_progress(stream: TextIO) -> Iterator[None]:
    """Show the package's log on the stream for the length of the block."""
    handler: logging.Handler
    if stream.isatty():
        handler = _Ticker(stream)
    else:
        handler = logging.StreamHandler(stream)
        handler.setLevel(logging.INFO)  # a stage's start is only for the ticker
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    level, propagated = logger.level, logger.propagate
    logger.propagate = False  # or the caller's handlers would show each line again
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        logger.setLevel(level)
        logger.propagate = propagated
        logger.removeHandler(handler)
        handler.close()


class _Ticker(logging.Handler):
    """Keeps the running stage and its seconds on the last line, below the finished ones."""

    def __init__(self, stream: TextIO) -> None:
        super().__init__()
        self._stream = stream
        self._running: list[tuple[str, float]] = []
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._tick, daemon=True)
        self._thread.start()

    def emit(self, record: logging.LogRecord) -> None:
        if name := getattr(record, "running", None):
            self._running.append((name, time.monotonic()))
        else:
            if hasattr(record, "running"):
                del self._running[-1:]
            self._stream.write(f"{_CLEAR_LINE}  {record.getMessage()}\n")
        self._draw()

    def close(self) -> None:
        self._stopped.set()
        self._thread.join()
        super().close()

    def _tick(self) -> None:
        while not self._stopped.wait(0.2):
            self._draw()

    def _draw(self) -> None:
        for name, started in self._running[-1:]:
            seconds = time.monotonic() - started
            spinner = _SPINNER[int(seconds * 5) % len(_SPINNER)]
            self._stream.write(f"{_CLEAR_LINE}{spinner} {name} {seconds:.0f} s")
            self._stream.flush()

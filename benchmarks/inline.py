"""The engine in one process, so that experiments and tests run the real code fast."""

from commonality_spark.engine.inline import InlineEngine, InlineShared

__all__ = ["InlineEngine", "InlineShared"]

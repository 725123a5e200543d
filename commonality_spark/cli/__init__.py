"""The `commonality` command. Heavy modules are imported only by the command that needs them."""

from commonality_spark.cli.command import main

__all__ = ["main"]

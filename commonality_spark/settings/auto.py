"""Settings of the default method."""

from dataclasses import dataclass

from commonality_spark.settings.declare import setting


@dataclass(frozen=True)
class AutoSettings:
    granularity: float = setting(
        0.0, "From -1 (broad stories) to 1 (narrow events).", low=-1.0, high=1.0
    )

"""Settings of text analysis."""

from dataclasses import dataclass

from commonality_spark.settings.declare import setting


@dataclass(frozen=True)
class AnalysisSettings:
    language: str = setting("en", "The articles' language, as an ISO 639-1 code.")

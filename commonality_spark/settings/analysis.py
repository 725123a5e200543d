"""Settings of text analysis."""

from dataclasses import dataclass

from commonality_spark.settings.declare import setting

STEMMED = (
    *("ar", "ca", "cs", "da", "de", "el", "en", "eo", "es", "et", "eu", "fa", "fi", "fr", "ga"),
    *("hi", "hu", "hy", "id", "it", "lt", "ne", "nl", "no", "pl", "pt", "ro", "ru", "sr", "st"),
    *("sv", "ta", "tr", "yi"),
)
UNSTEMMED = (
    *("af", "bg", "bn", "gu", "ha", "he", "ko", "ku", "lv", "mr", "sk", "sl", "so", "sw", "tl"),
    *("uk", "ur", "vi", "yo", "zu"),
)
SEGMENTED = ("ja", "zh")
LANGUAGES = tuple(sorted(STEMMED + UNSTEMMED + SEGMENTED))


@dataclass(frozen=True)
class AnalysisSettings:
    language: str = setting(
        "auto",
        "The language of every article, as an ISO 639-1 code; auto detects it.",
        choices=("auto", *LANGUAGES),
    )

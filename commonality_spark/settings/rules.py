"""Settings of keyword rules."""

from dataclasses import dataclass

from commonality_spark.settings.declare import setting

LEVELS = ("story", "event")


@dataclass(frozen=True)
class RuleSettings:
    learner: str = setting(
        "auto",
        "auto is the most accurate; flat is plain RIPPER; published adds Sasaki and Kita's parent "
        "rules to it; repeated learns the parent column, then the labels within each parent.",
        choices=("auto", "flat", "published", "repeated"),
    )
    negation: bool = setting(False, "Allow conditions that a word is absent.")
    max_conditions: int = setting(4, "The most conditions in one rule.", low=1)
    passes: int = setting(2, "RIPPER's k: how often the rules are optimised.", low=0)
    seed: int = setting(0, "Seeds the splits into growing and pruning sets.", low=0)
    threshold: int = setting(
        12, "published: a parent's word is in more articles than this of both classes.", low=0
    )
    specificity: float = setting(
        0.8, "auto: how specific a rule must be to a parent; 1 gives no parents.", low=0, high=1
    )
    max_words: int = setting(20_000, "How many words rules may choose from.", low=1)
    max_articles: int = setting(100_000, "Beyond this many, learn from a sample.", low=100)
    level: str = setting(
        "story", "With --from-run: learn a search for each story, or each event.", choices=LEVELS
    )
    min_cluster_size: int | None = setting(
        None,
        "With --from-run: the smallest story or event to get a search, unless named. By default "
        "10, or 3 if none has 10 articles.",
        low=2,
    )

"""Settings of the paper's method. The defaults are the paper's, tuned on TDT2."""

from dataclasses import dataclass

from commonality_spark.settings.declare import setting

# A threshold of 0 would take in every article, even one that shares no term.
_LEAST = 1e-9


@dataclass(frozen=True)
class PaperSettings:
    min_df: int = setting(15, "Keep the terms that this many articles hold.", low=1)
    beta: float = setting(
        0.05, "A profile keeps the terms of more than this share of members.", low=0.0, high=1.0
    )
    nei_th: float = setting(0.05, "Articles this similar are neighbours.", low=_LEAST, high=1.0)
    cl_th: float = setting(
        0.01, "An article this similar to a cluster is a member.", low=_LEAST, high=1.0
    )
    res_th: float = setting(
        0.005, "An article no more similar than this to any cluster is residual.", low=0.0, high=1.0
    )
    alpha: float = setting(1.2, "Higher makes more terms and pairs specific.", low=_LEAST)
    z_pair: float = setting(5.0, "The weight of a specific pair; a term's is 1.", low=0.0, high=1e6)
    model: str = setting(
        "quadratic", "Score by terms and pairs, or by terms alone.", choices=("quadratic", "linear")
    )
    specificity: bool = setting(True, "Keep only a cluster's specific terms and pairs.")
    candidates: int = setting(5, "How many articles compete to be each seed.", low=1)
    max_scorings: int = setting(7, "A growth stops after this many scorings.", low=1)
    min_shrink: int = setting(
        10, "Stop when two clusters in a row each cover no more new articles than this.", low=0
    )
    min_importance: int = setting(
        5, "Drop a cluster with fewer members that no other cluster has.", low=0
    )

    @property
    def linear(self) -> bool:
        return self.model == "linear"

"""The fitted scores in scores.json, which `python -m benchmarks.fit` writes."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

Statistics = dict[str, np.ndarray]  # by name, a value for each link or node


@dataclass(frozen=True)
class Network:
    """A logistic regression on named statistics, or on one layer of rectified units over them."""

    inputs: tuple[str, ...]
    weights: np.ndarray  # a row a unit
    biases: np.ndarray
    output_weights: np.ndarray | None = None  # None if the one unit is the output
    output_bias: float = 0.0

    @staticmethod
    def from_document(document: dict[str, Any]) -> "Network":
        output = document.get("output_weights")
        return Network(
            inputs=tuple(document["weights"]),
            weights=np.array(list(document["weights"].values()), np.float32).T.copy(),
            biases=np.array(document["biases"], np.float32),
            output_weights=output and np.array(output, np.float32),
            output_bias=document.get("output_bias", 0.0),
        )

    def __call__(self, statistics: Statistics) -> np.ndarray:
        units = self.weights @ np.array([statistics[name] for name in self.inputs], np.float32)
        units += self.biases[:, None]
        if self.output_weights is None:
            log_odds = units[0]
        else:
            log_odds = self.output_weights @ np.maximum(units, 0, out=units) + self.output_bias
        return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))


@dataclass(frozen=True)
class LevelScores:
    first_link: Network
    link: Network
    node: Network


@cache
def shipped_scores() -> dict[str, LevelScores]:
    return scores_of(json.loads(files(__package__).joinpath("scores.json").read_bytes()))


def scores_of(document: dict[str, Any]) -> dict[str, LevelScores]:
    """By the name of the level."""
    return {
        level: LevelScores(**{name: Network.from_document(each) for name, each in scores.items()})
        for level, scores in document.items()
    }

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
    """One hidden layer of rectified units over named statistics, and a logistic output."""

    inputs: tuple[str, ...]
    weights: np.ndarray  # a row a unit
    biases: np.ndarray
    output_weights: np.ndarray
    output_bias: float

    @staticmethod
    def from_document(document: dict[str, Any]) -> "Network":
        return Network(
            inputs=tuple(document["weights"]),
            weights=np.array(list(document["weights"].values()), np.float32).T.copy(),
            biases=np.array(document["biases"], np.float32),
            output_weights=np.array(document["output_weights"], np.float32),
            output_bias=document["output_bias"],
        )

    def __call__(self, statistics: Statistics) -> np.ndarray:
        units = self.weights @ np.array([statistics[name] for name in self.inputs], np.float32)
        units += self.biases[:, None]
        log_odds = self.output_weights @ np.maximum(units, 0, out=units) + self.output_bias
        return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))


@dataclass(frozen=True)
class LevelScores:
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

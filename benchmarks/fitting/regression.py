"""Fitting one score, as the document that `Network` reads."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

UNITS = 32
LEARNING_RATES = (0.01, 0.003, 0.0005)
DIGITS = 5


@dataclass(frozen=True)
class Recipe:
    rows: int  # drawn from all examples, by weight
    epochs: int  # at each learning rate
    penalty: float  # L2. With too little, a score learns to recognise the corpus.
    members: int = 1  # networks averaged


@dataclass(frozen=True)
class Examples:
    """Those drawn from one sample."""

    names: list[str]
    x: np.ndarray
    y: np.ndarray
    weight: np.ndarray

    @staticmethod
    def drawn(targets, statistics, count):
        """Poisson sampling, with the weights that make up for it.

        The statistics are a function of the rows, since most rows are never drawn.
        """
        weight = targets.weight * (count * targets.share / max(targets.weight.sum(), 1e-9))
        drawn = np.flatnonzero(np.random.default_rng(0).random(len(weight)) < weight)
        columns = statistics(targets.rows[drawn])
        x = np.array(list(columns.values()), np.float32).T
        y = targets.value[drawn].clip(0, 1)
        return Examples(list(columns), x, y, np.maximum(weight[drawn], 1))


def fit_network(examples, recipe):
    names = examples[0].names
    x = np.concatenate([each.x for each in examples])
    y = np.concatenate([each.y for each in examples])
    weight = np.concatenate([each.weight for each in examples])
    mean = np.average(x, axis=0, weights=weight)
    scale = np.sqrt(np.average((x - mean) ** 2, axis=0, weights=weight)) + 1e-3
    scale[np.ptp(x, axis=0) == 0] = np.inf  # a constant gets no weight
    x = ((x - mean) / scale).astype(np.float32)
    # A target of 0.3 is a positive example of weight 0.3 and a negative one of 0.7.
    x, weight = np.concatenate([x, x]), np.concatenate([weight * y, weight * (1 - y)])
    x, y, weight = x[weight > 0], (np.arange(len(x)) < len(y))[weight > 0], weight[weight > 0]
    weight /= weight.mean()

    # The members' log odds are averaged, which is one network with all of their units.
    models = [_fitted(x, y, weight, recipe, seed) for seed in range(recipe.members)]
    weights = np.hstack([model.coefs_[0] for model in models]) / scale[:, None]
    biases = np.hstack([model.intercepts_[0] for model in models]) - mean @ weights
    output = np.hstack([model.coefs_[1][:, 0] for model in models]) / recipe.members
    return {
        "weights": {
            name: _rounded(row) for name, row in zip(names, weights, strict=True) if row.any()
        },
        "biases": _rounded(biases),
        "output_weights": _rounded(output),
        "output_bias": _rounded([np.mean([model.intercepts_[1] for model in models])])[0],
    }


def _fitted(x, y, weight, recipe, seed):
    model = MLPClassifier(
        (UNITS,),
        alpha=recipe.penalty,
        batch_size=512,
        max_iter=recipe.epochs,
        warm_start=True,
        random_state=seed,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for rate in LEARNING_RATES:
            model.set_params(learning_rate_init=rate, n_iter_no_change=100)
            model.fit(x, y, sample_weight=weight)
    return model


def _rounded(values):
    return [round(float(value), DIGITS) for value in values]

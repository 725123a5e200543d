"""Fitting one score, as the document that `Network` reads."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

ROWS = 200_000  # drawn from all examples, by weight
UNITS = 32
LEARNING_RATES = (0.01, 0.003, 0.0005)  # four epochs at each
PENALTY = 0.1
DIGITS = 5


def fit_network(examples, members):
    """`examples` has a (weight, `Targets`, statistics) for each sample.

    The statistics are a function of the rows, since most rows are never drawn.
    """
    names, x, y, weight = _drawn(examples)
    mean = np.average(x, axis=0, weights=weight)
    scale = np.sqrt(np.average((x - mean) ** 2, axis=0, weights=weight)) + 1e-3
    scale[np.ptp(x, axis=0) == 0] = np.inf  # a constant gets no weight
    x = ((x - mean) / scale).astype(np.float32)
    # A target of 0.3 is a positive example of weight 0.3 and a negative one of 0.7.
    x, weight = np.concatenate([x, x]), np.concatenate([weight * y, weight * (1 - y)])
    x, y, weight = x[weight > 0], (np.arange(len(x)) < len(y))[weight > 0], weight[weight > 0]
    weight /= weight.mean()

    # The members' log odds are averaged, which is one network with all of their units.
    models = [_fitted(x, y, weight, seed) for seed in range(members)]
    weights = np.hstack([model.coefs_[0] for model in models]) / scale[:, None]
    biases = np.hstack([model.intercepts_[0] for model in models]) - mean @ weights
    output = np.hstack([model.coefs_[1][:, 0] for model in models]) / members
    return {
        "weights": {
            name: _rounded(row) for name, row in zip(names, weights, strict=True) if row.any()
        },
        "biases": _rounded(biases),
        "output_weights": _rounded(output),
        "output_bias": _rounded([np.mean([model.intercepts_[1] for model in models])])[0],
    }


def _drawn(examples):
    """Poisson sampling, with the weights that make up for it."""
    generator, total, parts = np.random.default_rng(0), sum(each[0] for each in examples), []
    for share, targets, statistics in examples:
        weight = targets.weight * (share * targets.share / total * ROWS / targets.weight.sum())
        drawn = np.flatnonzero(generator.random(len(weight)) < weight)
        columns = statistics(targets.rows[drawn])
        x = np.array(list(columns.values()), np.float32).T
        parts.append((x, targets.value[drawn].clip(0, 1), np.maximum(weight[drawn], 1)))
    return list(columns), *map(np.concatenate, zip(*parts, strict=True))


def _fitted(x, y, weight, seed):
    model = MLPClassifier(
        (UNITS,), alpha=PENALTY, batch_size=512, max_iter=4, warm_start=True, random_state=seed
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for rate in LEARNING_RATES:
            model.set_params(learning_rate_init=rate, n_iter_no_change=100)
            model.fit(x, y, sample_weight=weight)
    return model


def _rounded(values):
    return [round(float(value), DIGITS) for value in values]

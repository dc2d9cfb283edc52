"""Fit the network by gradient descent, so that its odds fall on each table's best clusterings."""

import numpy as np
from scipy.special import softmax

from clusterreport.selection.learned.network import MOST_DEVIATIONS, Network
from training.examples import Example

MEMBERS, UNITS = 4, 32
_EPOCHS, _BATCH, _RATE, _DECAY = 20, 8, 3e-3, 0.4
_NEARLY_AS_GOOD = 0.05  # in ARI: a clustering this far behind the best has 1/e of its odds in the target
_MISCOUNT = 0.1  # a spurious small cluster hardly lowers the ARI, but it misleads a reader
_DROPOUT, _JITTER = 0.15, 0.3  # of a table's inputs, so that no single one is relied on
_LEARNABLE = 0.4  # a table whose best ARI is lower teaches nothing


def fit(examples: list[Example], seed: int = 0, units: int = UNITS) -> Network:
    """Several small networks, side by side as one that gives the mean of their log odds."""
    examples = [each for each in examples if each.aris.max() > _LEARNABLE]
    some = np.concatenate([each.inputs.to_numpy()[::7] for each in examples])
    centres, spreads = some.mean(axis=0).round(4), some.std(axis=0).round(4) + 1e-3
    tables = [
        np.clip((each.inputs.to_numpy() - centres) / spreads, -MOST_DEVIATIONS, MOST_DEVIATIONS)
        for each in examples
    ]
    targets = [softmax((each.aris - _MISCOUNT * each.miscounts) / _NEARLY_AS_GOOD) for each in examples]
    members = [_descend(tables, targets, [seed, member], units) for member in range(MEMBERS)]
    direct, hidden, biases, outputs = zip(*members, strict=True)
    return Network(
        examples[0].inputs.columns.to_numpy(),
        centres,
        spreads,
        np.mean(direct, axis=0),
        np.hstack(hidden),
        np.hstack(biases),
        np.hstack(outputs) / MEMBERS,
    )


def _descend(tables, targets, seed, unit_count):
    """Adam with weight decay, on the cross-entropy between each table's odds and its target."""
    rng, width = np.random.default_rng(seed), tables[0].shape[1]
    starts = (
        np.zeros(width),
        rng.normal(size=(width, unit_count)) / width**0.5,
        np.zeros(unit_count),
        rng.normal(size=unit_count) / 10,
    )
    weights = direct, hidden, biases, outputs = [start.astype(np.float32) for start in starts]
    means, squares = [0 * each for each in weights], [0 * each for each in weights]
    steps = _EPOCHS * len(tables) // _BATCH
    for step, batch in enumerate(rng.choice(len(tables), (steps, _BATCH)), 1):
        kept = (rng.random((_BATCH, width)) > _DROPOUT) / np.float32(1 - _DROPOUT)
        shifts = _JITTER * rng.standard_normal((_BATCH, width), np.float32)
        inputs = np.concatenate(
            [tables[i] * keep + shift for i, keep, shift in zip(batch, kept, shifts, strict=True)]
        )
        units = np.maximum(inputs @ hidden + biases, 0)
        log_odds = np.split(
            inputs @ direct + units @ outputs, np.cumsum([len(tables[i]) for i in batch[:-1]])
        )
        errors = np.concatenate([softmax(each) - targets[i] for i, each in zip(batch, log_odds, strict=True)])
        at_units = errors[:, None] * outputs * (units > 0)
        gradients = errors @ inputs, inputs.T @ at_units, at_units.sum(axis=0), errors @ units
        rate = _RATE * min(1, step / 30) * (1 - step / steps)
        for weight, gradient, mean, square in zip(weights, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            weight -= rate * (mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-8) + _DECAY * weight)
    return weights

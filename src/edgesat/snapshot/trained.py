"""The trained posterior: a residual network, read from its weights and run with NumPy.

Its trunk turns a network's inputs into a summary. From that, one head gives the chance of each
set of mechanisms; one the size of each effect, given the set; and one draws the composed model's
unknowns in turn, given the set. ``training/`` makes the weights.
"""

import zipfile
import zlib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, ndtri, softmax

from edgesat.errors import InputError
from edgesat.models.composed.model import MECHANISMS
from edgesat.network import FloatArray
from edgesat.snapshot.inputs import INPUTS
from edgesat.snapshot.posterior import Posterior
from edgesat.snapshot.space import Mask, Points, Space
from edgesat.support.estimate import LEVEL, Estimate

Single = NDArray[np.float32]
Weights = dict[str, Single]

WEIGHTS = Path(__file__).with_name("posterior.npz")
NAMES = [each.name for each in MECHANISMS]
EFFECTS = [*NAMES, "lost_share"]
SETS: Mask = (np.arange(2 ** len(NAMES))[:, np.newaxis] >> np.arange(len(NAMES)) & 1).astype(bool)
"""Every set of mechanisms, a row each."""

_LEAST_TAIL = 0.001
"""Beyond odds of 1,000 to 1, an effect is out of its interval in any case."""

BLOCKS, BINS = 3, 16
"""The trunk's residual blocks; and the equal parts into which an unknown's prior is cut."""


@cache
def load_weights(path: Path = WEIGHTS) -> Weights:
    """Read plain arrays, which run no code. The archive's checksums find any damage."""
    try:
        with np.load(path, allow_pickle=False) as arrays:
            weights = {name: arrays[name].astype(np.float32) for name in arrays.files}
        if weights["centre"].shape != (INPUTS,):
            raise ValueError("they belong to another version")
    except (OSError, ValueError, LookupError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"cannot read the trained weights in {path} ({error}): install edgesat again"
        ) from error
    return weights


def standardised(inputs: FloatArray, centre: Single, spread: Single) -> Single:
    """Inputs on one scale, with outliers drawn in. Those not given are 0, and a flag says so."""
    given, rows = inputs.shape[1], np.zeros((len(inputs), INPUTS + 1), np.float32)
    rows[:, :given] = 2 * np.arcsinh((inputs - centre[:given]) / spread[:given] / 2)
    rows[:, -1] = given < INPUTS
    return rows


def summarise(weights: Weights, inputs: FloatArray) -> Single:
    """The trunk's summary of each row of inputs."""
    state = _layer(weights, "first", standardised(inputs, weights["centre"], weights["spread"]))
    for block in range(BLOCKS):
        inner = _silu(_layer(weights, f"inner.{block}", _normalised(state)))
        state = state + _layer(weights, f"outer.{block}", inner)
    return _normalised(state)


def set_chances(weights: Weights, summaries: Single) -> FloatArray:
    """The chance of each of `SETS`, along the last axis."""
    return np.asarray(softmax(_layer(weights, "sets", summaries).astype(float), axis=-1))


@dataclass(frozen=True, eq=False)
class Reading:
    """What the weights make of one network. `chances` are those of `SETS`."""

    weights: Weights
    summary: Single
    chances: FloatArray

    @classmethod
    def of(cls, inputs: FloatArray) -> "Reading":
        weights = load_weights()
        summary = summarise(weights, inputs[np.newaxis])[0]
        return cls(weights, summary, set_chances(weights, summary))

    def among(self, allowed: Mask) -> "Reading":
        """The same, given that only these of `SETS` are possible."""
        chances = np.where(allowed, self.chances + 1e-300, 0)
        return Reading(self.weights, self.summary, chances / chances.sum())

    def effect_law(self, name: str) -> tuple[FloatArray, FloatArray]:
        """The cumulative distribution of an effect, as sizes and chances. It jumps at 0."""
        at = EFFECTS.index(name)
        edges = self.weights["edges"][at].astype(float)
        cumulative = np.append(0, np.cumsum(self._at_work(name) @ self._effect_bins[:, at]))
        below, zero = np.searchsorted(edges, 0), np.interp(0, edges, cumulative)
        off = max(1 - cumulative[-1], 0)
        sizes = np.concatenate([edges[:below], [0, 0], edges[below:]])
        return sizes, np.concatenate(
            [cumulative[:below], [zero, zero + off], cumulative[below:] + off]
        )

    def effect(self, name: str) -> Estimate:
        """An effect's median, and an interval that leaves out 5% of the chance that it is at work.

        Left out of all the chance, slight effects would be ruled out by the prior's leaning to
        none, even where the data cannot tell them from none.
        """
        sizes, chances = self.effect_law(name)
        tail = max(LEVEL / 2 * self._at_work(name).sum(), _LEAST_TAIL)
        ends = np.interp([0.5, tail, 1 - tail], chances, sizes).round(4).tolist()
        return Estimate(estimate=ends[0], low=ends[1], high=ends[2])

    def _at_work(self, name: str) -> FloatArray:
        return np.asarray(self.chances * SETS[:, NAMES.index(name if name in NAMES else "inside")])

    @cached_property
    def _effect_bins(self) -> FloatArray:
        hidden = _silu(self._given("effect", SETS))
        logits = _layer(self.weights, "effects", hidden).reshape(len(SETS), len(EFFECTS), -1)
        return np.asarray(softmax(logits.astype(float), axis=-1))

    def posterior(self, space: Space, count: int) -> Posterior:
        """Draw sets by their chances, and then each unknown in turn: off, or in one of `BINS`."""
        rng = np.random.default_rng(0)  # Intervals, like answers, depend on no seed.
        sets = SETS[rng.choice(len(SETS), count, p=self.chances)]
        shape = count, len(space.names)
        points = Points(rng.normal(size=shape), np.zeros(shape, bool))
        state, weights = self._given("unknown", sets), self.weights
        for at, (name, unknown) in enumerate(space.unknowns.items()):
            hidden = _silu(_layer(weights, "middle", _silu(state))) + _silu(state)
            rows = slice(at * (BINS + 1), (at + 1) * (BINS + 1))
            logits = hidden @ weights["unknowns.weight"][rows].T + weights["unknowns.bias"][rows]
            excludes = [name in space.unknowns[each].unless for each in NAMES]
            may = space.may_be_on(points.on, at) & ~sets[:, excludes].any(axis=1)
            must = sets[:, NAMES.index(name)] if name in NAMES else may & (unknown.chance == 1)
            logits[must, 0], logits[~(must if name in NAMES else may), 1:] = -np.inf, -np.inf
            chosen = np.argmax(logits + rng.gumbel(size=logits.shape), axis=1)
            on, quantiles = chosen > 0, (chosen - rng.random(count)) / BINS
            points.on[:, at], points.z[on, at] = on, ndtri(quantiles[on])
            earlier = np.column_stack([on, on * (2 * quantiles - 1)]).astype(np.float32)
            state += earlier @ weights["earlier.weight"][:, 2 * at : 2 * at + 2].T
        return Posterior(space, points)

    def _given(self, head: str, sets: Mask) -> Single:
        own = _layer(self.weights, f"{head}_set", sets.astype(np.float32))
        return _layer(self.weights, f"{head}_summary", self.summary) + own


def _layer(weights: Weights, name: str, rows: Single) -> Single:
    return rows @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]


def _silu(values: Single) -> Single:
    return np.asarray(values * expit(values))


def _normalised(rows: Single) -> Single:
    return np.asarray(rows / np.sqrt(np.mean(rows**2, axis=-1, keepdims=True) + 1e-6))

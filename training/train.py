"""Fit the network to the simulations."""

import numpy as np
import torch

from edgesat.models.composed.model import MECHANISMS
from edgesat.snapshot.inputs import OF_DEGREES
from edgesat.snapshot.trained import EFFECTS, standardised
from training.network import EFFECT_BINS, Posterior

BATCH, HELD_OUT = 1024, 20_000
_DEGREES_ALONE = 0.1
"""The share of each batch that is shown without its edges."""

_SMALL = [each.effect.small for each in MECHANISMS] + [0.25]


def effect_edges(data):
    """Bins of about equal chance for each effect, with an edge at its small size."""
    rows = []
    for at, small in enumerate(_SMALL):
        sizes = data["effects"][data["at_work"][:, at] & ~np.isnan(data["quantiles"][:, 0]), at]
        # The ends get narrower bins, as intervals are read there.
        levels = (1 - np.cos(np.linspace(0, np.pi, EFFECT_BINS + 1))) / 4
        edges = np.quantile(sizes[sizes != 0], levels + np.linspace(0, 0.5, EFFECT_BINS + 1))
        edges[0] = min(edges[0], 0)
        for bound in (small, -small) if edges[0] < 0 else (small,):
            edges[1 + np.abs(edges[1:-1] - bound).argmin()] = bound
        rows.append(edges + 1e-6 * np.arange(len(edges)) * (np.abs(edges) != small))
    return np.array(rows, np.float32)


def effect_bins(data, edges):
    """Where each effect may lie: in its bin, anywhere sizeable if it is NaN, or anywhere if off."""
    bins = np.ones((len(data["inputs"]), len(EFFECTS), EFFECT_BINS), bool)
    for at, small in enumerate(_SMALL):
        sizes, at_work = data["effects"][:, at, None], data["at_work"][:, at]
        own = np.searchsorted(edges[at, 1:-1], sizes) == np.arange(EFFECT_BINS)
        bins[at_work, at] = np.where(np.isnan(sizes), edges[at, 1:] > small * 1.001, own)[at_work]
    return bins


def train(data, epochs):
    """Return the arrays of a weights file. The first `HELD_OUT` rows only measure progress."""
    torch.manual_seed(0)
    sample = data["inputs"][:200_000].astype(np.float32)
    centre, spread, edges = sample.mean(axis=0), sample.std(axis=0) + 1e-3, effect_edges(data)
    pieces = np.array_split(data["inputs"], 100)
    inputs = np.concatenate(
        [standardised(each, centre, spread).astype(np.float16) for each in pieces]
    )
    columns = inputs, data["at_work"], effect_bins(data, edges), data["quantiles"]
    tensors = [torch.from_numpy(each) for each in columns]

    def batch(rows, blind=0):
        inputs, *labels = (each[rows] for each in tensors)
        inputs = inputs.float()
        inputs[:blind, OF_DEGREES:-1], inputs[:blind, -1] = 0, 1
        return inputs, *labels

    network, count = Posterior(data["quantiles"].shape[1]), len(inputs) - HELD_OUT
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.08, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 4e-3, epochs * (count // BATCH), pct_start=0.04, anneal_strategy="linear",
        cycle_momentum=False,
    )  # fmt: skip
    for epoch in range(epochs):
        for rows in (HELD_OUT + torch.randperm(count))[: count // BATCH * BATCH].view(-1, BATCH):
            optimiser.zero_grad()
            network.loss(*batch(rows, int(_DEGREES_ALONE * BATCH))).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
            optimiser.step()
            schedule.step()
        with torch.no_grad():
            held, seen = (
                network.losses(*batch(torch.arange(HELD_OUT) + first)).numpy().round(3)
                for first in (0, HELD_OUT)
            )
        print(f"epoch {epoch + 1} of {epochs}: loss {held} held out, {seen} seen", flush=True)
    return network.arrays() | {"centre": centre, "spread": spread, "edges": edges}

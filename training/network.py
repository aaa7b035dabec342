"""The network that `edgesat.snapshot.trained` runs, as PyTorch trains it."""

import torch
from torch import nn
from torch.nn.functional import cross_entropy, silu

from edgesat.snapshot.inputs import INPUTS
from edgesat.snapshot.trained import BINS, BLOCKS, EFFECTS, NAMES, SETS

WIDTH, EFFECT_WIDTH, EFFECT_BINS = 256, 128, 24
# The answers rest on the sets and the effects. The unknowns only start a fit by simulation.
_EFFECTS_COUNT, _UNKNOWNS_COUNT = 0.6, 0.25


class Posterior(nn.Module):
    def __init__(self, unknowns):
        super().__init__()
        self.first = nn.Linear(INPUTS + 1, WIDTH)
        self.inner = nn.ModuleList(nn.Linear(WIDTH, 3 * WIDTH // 2) for _ in range(BLOCKS))
        self.outer = nn.ModuleList(nn.Linear(3 * WIDTH // 2, WIDTH) for _ in range(BLOCKS))
        self.alone, self.sets = nn.Linear(WIDTH, len(NAMES)), nn.Linear(WIDTH, len(SETS))
        self.effect_summary = nn.Linear(WIDTH, EFFECT_WIDTH)
        self.effect_set = nn.Linear(len(NAMES), EFFECT_WIDTH)
        self.effects = nn.Linear(EFFECT_WIDTH, len(EFFECTS) * EFFECT_BINS)
        self.unknown_summary = nn.Linear(WIDTH, WIDTH)
        self.unknown_set = nn.Linear(len(NAMES), WIDTH)
        self.earlier = nn.Linear(2 * unknowns, WIDTH, bias=False)
        self.middle = nn.Linear(WIDTH, WIDTH)
        self.unknowns = nn.Linear(WIDTH, unknowns * (BINS + 1))
        nn.init.zeros_(self.sets.weight)
        self.members = torch.tensor(SETS, dtype=torch.float32)
        # An unknown's logits see only those before it (Germain et al. 2015, MADE).
        # A third of the units see none of them, and so serve all.
        place, unit = (
            torch.arange(unknowns),
            torch.linspace(-0.5, 1, WIDTH).clamp(0) * (unknowns - 1),
        )
        unit = unit.ceil()
        self.masks = {
            "earlier": (unit[:, None] > place.repeat_interleave(2)).float(),
            "middle": (unit[:, None] >= unit).float(),
            "unknowns": (place.repeat_interleave(BINS + 1)[:, None] >= unit).float(),
        }

    def losses(self, inputs, at_work, effect_bins, quantiles):
        """Each head's mean negative log chance. `effect_bins` is true where the effect may lie."""
        state = self.first(inputs)
        for inner, outer in zip(self.inner, self.outer, strict=True):
            state = state + outer(silu(inner(_normalised(state))))
        summary, sets = _normalised(state), at_work[:, : len(NAMES)].float()
        # Each mechanism's own term is shared by all sets that have it, which speeds learning.
        logits = self.sets(summary) + self.alone(summary) @ self.members.T
        of_sets = cross_entropy(logits, (sets @ 2.0 ** torch.arange(len(NAMES))).long())

        hidden = silu(self.effect_summary(summary) + self.effect_set(sets))
        chances = self.effects(hidden).view(effect_bins.shape).softmax(-1)
        of_effects = -((chances * effect_bins).sum(-1) + 1e-9).log().sum(-1).mean()

        own = ~quantiles[:, 0].isnan()
        quantiles, on = quantiles[own], quantiles[own] >= 0
        earlier = torch.stack([on.float(), on * (2 * quantiles - 1)], -1).flatten(1)
        state = self.unknown_summary(summary[own]) + self.unknown_set(sets[own])
        hidden = silu(state + self._masked("earlier", earlier))
        logits = self._masked("unknowns", silu(self._masked("middle", hidden)) + hidden)
        bins = on * (1 + (quantiles * BINS).long().clamp(0, BINS - 1))
        of_unknowns = cross_entropy(logits.view(-1, BINS + 1), bins.flatten()) * bins.shape[1]
        return torch.stack([of_sets, of_effects, of_unknowns])

    def loss(self, *batch):
        return self.losses(*batch) @ torch.tensor([1, _EFFECTS_COUNT, _UNKNOWNS_COUNT])

    def _masked(self, name, rows):
        layer = getattr(self, name)
        return nn.functional.linear(rows, layer.weight * self.masks[name], layer.bias)

    def arrays(self):
        """The weights, with the masks and the mechanisms' own terms folded in."""
        found = {name: value.detach().clone() for name, value in self.state_dict().items()}
        for name, mask in self.masks.items():
            found[f"{name}.weight"] *= mask
        for part in ("weight", "bias"):
            found[f"sets.{part}"] += self.members @ found.pop(f"alone.{part}")
        return {name: value.half().numpy() for name, value in found.items()}


def _normalised(rows):
    return nn.functional.rms_norm(rows, rows.shape[-1:], eps=1e-6)

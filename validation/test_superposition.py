"""How often the superposition recovers what was planted, over whole simulated networks."""

import numpy as np
import pytest

from edgesat.api.shape import fit_superposition
from edgesat.engine.grow import grow
from edgesat.network import Degrees, Values
from edgesat.paper.theory.continuity import distribution_gap
from edgesat.shape.prototypes import PAPER_NODES, STORED, simulate
from edgesat.support.parallel import Runner


def planted(parts, generator, *, continuous):
    networks = [grow(1000, p=p, m=m, rng=generator).degrees for p, m in parts]
    if not continuous:
        return Degrees(degrees=np.concatenate(networks))
    spread = [(k + generator.uniform(-0.5, 0.5, len(k))) / k.max() for k in networks]
    return Values(values=0.37 * np.concatenate(spread))


@pytest.mark.parametrize(
    ("parts", "continuous", "count"),
    [
        ([(1 / 24, 2)], False, 60),
        ([(0.3, 4)], False, 40),
        ([(1 / 48, 2), (1 / 2, 6)], False, 20),
        ([(1 / 24, 2)], True, 6),
        ([(1 / 48, 2), (1 / 2, 6)], True, 4),
    ],
)
def test_recovers_planted_prototypes(parts, continuous, count):
    generator = np.random.default_rng(2015)
    fits = [
        fit_superposition(
            planted(parts, generator, continuous=continuous), rng=i, runner=Runner(workers=1)
        )
        for i in range(count)
    ]
    right = [fit for fit in fits if fit.n_prototypes == len(parts)]
    kept = [fit for fit in right if fit.outcome == "fits"]
    pairs = [pair for fit in kept for pair in zip(fit.prototypes, parts, strict=True)]
    covered = [one.p.low <= p <= one.p.high for one, (p, _) in pairs]
    print(
        f"\n{parts}, {'continuous' if continuous else 'degrees'}: the right number in {len(right)} "
        f"of {count}, {len(kept)} of them not rejected; {sum(covered)} of {len(covered)} intervals "
        "cover p"
    )
    assert len(right) >= 0.95 * count
    assert len(kept) >= 0.9 * len(right) - 1
    assert sum(covered) >= 0.85 * len(covered) - 1
    assert np.mean([one.m.low <= m <= one.m.high for one, (_, m) in pairs]) >= 0.75
    assert all(abs(one.weight.estimate - 1 / len(parts)) < 0.08 for one, _ in pairs)


def test_stored_prototypes_are_means_of_this_model(tmp_path):
    """To renew them, copy the file that this writes to ``src/edgesat/shape``."""
    fresh = simulate(PAPER_NODES, Runner())
    np.savez_compressed(tmp_path / STORED.name, *fresh)
    for old, new in zip(np.load(STORED).values(), fresh, strict=True):
        assert old[0] == pytest.approx(new[0], rel=0.15)
        assert distribution_gap(old[1:], new[1:]) < 0.015

"""Networks from hidden spaces and from given degrees, with their true labels.

Each pair has a score: the nodes' weights, their affinity, and noise. The best pairs are linked,
in the whole network, for each node, or for each newcomer.
"""

import numpy as np
from scipy.spatial.distance import cdist

from training.labelled import Labelled, log_uniform, log_weights, simple

MOST_NODES = 900
"""The scores of all pairs are held at once."""


def hidden_spaces(size, count, rng):
    count = int(count * min(350 / size.nodes, 1) + rng.random())
    return (_hidden_space(size.nodes, size.edges, rng) for _ in range(count))


def _hidden_space(n, edges, rng):
    effects, kind = {}, rng.choice(["none", "one position", "two roles"], p=[0.17, 0.56, 0.27])
    choice = rng.choice(["pairs", "nodes", "newcomers"], p=[0.62, 0.16, 0.22])
    weights = log_weights(rng, n) if rng.random() < 0.55 else np.zeros(n)
    if weights.any():
        effects["fitness"] = weights.std()
    chance = -np.log(rng.standard_exponential((n, n), np.float32) + 1e-30)
    plain = chance + weights.astype(np.float32) + weights[:, None].astype(np.float32)
    if choice == "newcomers":
        plain += _by_age(n, effects, rng)
    if kind == "none":
        return Labelled(_best(plain, edges, choice, rng), effects)
    affinity, is_uneven, sharpness = _affinity(n, rng, two_roles=kind == "two roles")
    noise = chance / sharpness + (plain - chance)
    linked = _best(noise + affinity, edges, choice, rng)
    if kind == "one position":
        effects["locality"] = _share_near(affinity, linked, rng)
    if is_uneven and "fitness" not in effects and rng.random() < 0.5:
        effects["fitness"] = np.nan  # A better place is arguably a fixed advantage.
    return Labelled(linked, effects)


def _by_age(n, effects, rng):
    """An advantage of early birth has the law of preference; one of youth is ageing."""
    births, roll = np.arange(1, n + 1, dtype=np.float32), rng.random()
    if roll < 0.35:
        effects["preference"] = np.nan
        return -rng.uniform(0.25, 0.9) * np.log(births)
    if roll < 0.55:
        effects["ageing"] = np.nan
        return -rng.uniform(0.6, 2.5) * np.log(np.abs(births[:, None] - births) + 1)
    return 0


def _affinity(n, rng, *, two_roles):
    """Each pair's log affinity; whether some places are better; and how far noise is damped."""
    if rng.random() < 0.35:
        return *_blocks(n, rng, two_roles), 1
    dimensions = min(int(log_uniform(rng, 1, 11)), 10)
    cloud = rng.choice(["cube", "sphere", "normal", "clusters"])
    own = _places(n, dimensions, cloud, rng)
    sought = _places(n, dimensions, cloud, rng) if two_roles else own
    is_uneven = cloud in ("normal", "clusters") or (cloud == "cube" and dimensions > 2)
    if two_roles and rng.random() < 0.4:  # Each seeks partners below itself on the first axis.
        sought[:, 0] = own[:, 0].min() + (own[:, 0] - own[:, 0].min()) * rng.random(n)
        is_uneven = True
    distances = cdist(sought, own).astype(np.float32) + 1e-4
    if rng.random() < 0.2:
        distances /= distances.mean()
        return -log_uniform(rng, 4, 40) * distances, is_uneven, 1
    return (
        -dimensions * rng.uniform(0.8, 1.4) * np.log(distances),
        is_uneven,
        log_uniform(rng, 1, 30),
    )


def _places(n, dimensions, cloud, rng):
    if cloud == "cube":
        return rng.random((n, dimensions))
    places = rng.normal(size=(n, dimensions + (cloud == "sphere")))
    if cloud == "sphere":
        return places / np.linalg.norm(places, axis=1, keepdims=True)
    if cloud == "clusters":
        centres = rng.normal(size=(rng.integers(2, 12), dimensions)) * rng.uniform(1, 5)
        places += centres[rng.integers(len(centres), size=n)]
    return places


def _blocks(n, rng, two_roles):
    """Groups that keep to themselves, perhaps at two levels; or that each seek another."""
    count = max(round(log_uniform(rng, 1.6, 6 if two_roles else max(n / 6, 3))), 2)
    sizes = rng.dirichlet(np.full(count, log_uniform(rng, 1.5, 200)))
    is_even = rng.random() < 0.4
    block = np.arange(n) % count if is_even else rng.choice(count, n, p=sizes)
    block = rng.permutation(block)
    sought = (block + 1) % count if two_roles else block
    together = sought[:, None] == block
    affinity = (together | together.T).astype(np.float32)
    if not two_roles and count > 3 and rng.random() < 0.3:
        affinity += rng.uniform(0.3, 0.8) * (block[:, None] // 3 == block // 3)
    return (np.log(count) / 2 + rng.uniform(0.6, 5)) * affinity, not is_even


def _best(scores, edges, choice, rng):
    n = len(scores)
    if choice == "pairs":
        either = np.maximum(scores, scores.T)
        either[np.tri(n, dtype=bool)] = -np.inf
        return np.column_stack(np.divmod(np.argpartition(-either.ravel(), edges)[:edges], n))
    barred = np.eye(n, dtype=bool) if choice == "nodes" else ~np.tri(n, k=-1, dtype=bool)
    scores = np.where(barred, -np.inf, scores)
    each = min(max(round(edges / n), 1), n - 2)
    wanted = np.full(n, each) if rng.random() < 0.6 else 1 + rng.poisson(each - 1, n)
    ranked = np.argsort(-scores, axis=1)[:, : wanted.max()]
    chooser, place = np.nonzero(np.arange(ranked.shape[1]) < wanted[:, None])
    chosen = ranked[chooser, place]
    return simple(np.column_stack([chooser, chosen])[~barred[chooser, chosen]])


def _share_near(affinity, linked, rng):
    """The share of links that chance could not have made, by the affinity of random pairs."""
    at_random = affinity[tuple(rng.integers(len(affinity), size=(2, 400)))]
    bar = np.median(at_random)
    far = np.mean(affinity[linked[:, 0], linked[:, 1]] <= bar) / np.mean(at_random <= bar)
    return float(np.clip(1 - far, 0.01, 1))


def given_degrees(size, count, rng):
    """Stubs are matched at random. Degrees that differ for life are fitness."""
    for _ in range(count):
        n, mean = size.nodes, 2 * size.edges / size.nodes
        if rng.random() < 0.5:
            weights = np.minimum(
                rng.pareto(rng.uniform(0.7, 2.6), n) + 1, log_uniform(rng, 8, n + 8)
            )
        else:
            weights = np.exp(log_weights(rng, n))
        degrees = np.clip(np.round(weights * mean / weights.mean()), 1, n - 1).astype(int)
        stubs = rng.permutation(np.repeat(np.arange(n), degrees))
        pairs = stubs[: len(stubs) // 2 * 2].reshape(-1, 2)
        yield Labelled(simple(pairs), {"fitness": np.log(degrees).std()})

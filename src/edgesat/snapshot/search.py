"""Close in on the data in rounds: simulate, teach two emulators, and find their modes.

The two halves learn from one table, but from different starts and in different orders, and
each searches for itself. Where they disagree, the difference is the error of the fit.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from edgesat.measure.statistics import rescale
from edgesat.network import FloatArray, IntArray
from edgesat.snapshot.emulator import Emulator
from edgesat.snapshot.modes import Modes, Surface, codes, shares
from edgesat.snapshot.space import Mask, Points, Single, Space
from edgesat.snapshot.target import Target
from edgesat.support.parallel import serial_blas
from edgesat.support.seeds import derive_seed

HALVES = 2

_HOPELESS_MISFIT = 12


@dataclass(frozen=True)
class Effort:
    """The networks grown in each round, the training steps after each, and the emulator's width."""

    networks: tuple[int, ...]
    steps: tuple[int, ...]
    width: int

    @property
    def unseen(self) -> int:
        """The networks on which the emulators are checked at the end."""
        return min(max(sum(self.networks) // 10, 400), 1200)

    @property
    def lessons(self) -> list[int]:
        """About the microseconds that one half takes to learn and search, in each round."""
        return [round(steps * (200 + self.width**2 / 18)) for steps in self.steps]


def plan_effort(space: Space, target: Target) -> Effort:
    """More unknowns take more networks. Larger networks get fewer, in more rounds."""
    unknowns = len(space.varies) + len(space.switches)
    most = min(600 + 24 * unknowns**2, 20_000)
    total = max(target.affordable(most, fewest=1 / 4), min(most, 1200))
    later = 2 + (unknowns > 3) + (unknowns > 12) + (target.edges > 3000)
    networks = (total // 4, *[3 * total // 4 // later] * later)
    steps = min(120 + 12 * unknowns, 500)
    return Effort(
        networks,
        (*[steps] * later, 2 * steps),
        32 if unknowns < 3 else 48 if unknowns < 12 else 112,
    )


@dataclass(frozen=True, eq=False)
class Lens:
    """Measures statistics from the data's, and draws in those that are far off."""

    centre: FloatArray
    unit: FloatArray

    def __call__(self, statistics: FloatArray) -> Single:
        return np.arcsinh((rescale(statistics) - self.centre) / self.unit, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Half:
    surface: Surface
    modes: Modes


@dataclass(frozen=True, eq=False)
class _Lesson:
    features: Single
    targets: Single
    jitter: Single
    recent: int
    steps: int
    seeds: Points


def search(space: Space, target: Target) -> tuple[Lens, list[Half]]:
    """Return two halves, whose modes have the same switches in the same order, the best first."""
    effort, rng = plan_effort(space, target), np.random.default_rng(target.seed)
    points, table, rows = space.draw(effort.networks[0], rng), [], []
    halves: list[Half] = []
    for turn, steps in enumerate(effort.steps):
        if halves:
            count = effort.networks[turn] // HALVES
            width = 2.0 - 0.6 * turn / len(effort.steps)
            points = Points.join(_propose(half, count, width, rng) for half in halves)
        table.append(points)
        rows.append(target.branch("round", turn).explore(space.family, space.settings(points)))
        if not halves:
            lens = _focus(rows[0], target)
            shape = space.features(points).shape[1], len(lens.unit), effort.width
            emulators = (Emulator(*shape, derive_seed(target.seed, at)) for at in range(HALVES))
            surfaces = [Surface(space, emulator) for emulator in emulators]
            halves = [Half(each, each.climb(points[:1], 0)) for each in surfaces]
        everything, targets = Points.join(table), lens(np.vstack(rows))
        jitter = (target.resolution / lens.unit).astype(np.float32)
        lesson = _Lesson(
            space.features(everything), targets, jitter, len(points), steps, everything
        )
        costs = [effort.lessons[turn]] * HALVES
        halves = target.runner.map(partial(_learn, lesson), halves, "learning", costs)
        # The degrees alone will be fitted instead, so nothing rests on how near this one gets.
        is_hopeless = min(half.modes.misfit.min() for half in halves) > _HOPELESS_MISFIT
        if turn and is_hopeless and target.has_structure and not space.mechanisms:
            break
    points = Points.join(_propose(half, effort.unseen // HALVES, 1.5, rng) for half in halves)
    unseen = target.branch("unseen").explore(space.family, space.settings(points))
    order = rng.permutation(len(points))
    check = space.features(points)[order], lens(unseen)[order], jitter
    found = Modes.join([_elite(half, 3) for half in halves]).distinct().points
    halves = target.runner.map(partial(_finish, found, check), halves, "learning")
    order = np.argsort(-sum(half.modes.evidence for half in halves), kind="stable")
    return lens, [replace(half, modes=half.modes[order]) for half in halves]


def _focus(statistics: FloatArray, target: Target) -> Lens:
    low, high = np.quantile(rescale(statistics), [0.1, 0.9], axis=0)
    return Lens(rescale(target.statistics), np.maximum((high - low) / 4, 6 * target.resolution))


def _learn(lesson: _Lesson, half: Half) -> Half:
    surface, emulator = half.surface, half.surface.emulator
    recent = lesson.features[-lesson.recent :], lesson.targets[-lesson.recent :], lesson.jitter
    with serial_blas():
        emulator.train(lesson.features, lesson.targets, lesson.jitter, lesson.steps, 1e-2)
        emulator.correlate(*recent)
        seeds = lesson.seeds[emulator.rng.permutation(len(lesson.seeds))[:6000]]
        best = _leaders(surface.space, seeds.on, surface.log_density(seeds), 24, 5)
        modes = surface.climb(Points.join([seeds[best], _elite(half, 1).points]), 4).distinct()
        for _ in range(2 if len(surface.space.switches) > 4 else 1):
            changed = _neighbours(surface, modes)
            modes = Modes.join([modes, surface.climb(changed, 4)]).distinct()
    return Half(surface, modes)


def _finish(found: Points, unseen: tuple[Single, Single, Single], half: Half) -> Half:
    """Calibrate on networks not learnt from, and climb from all that either half found."""
    own = half.modes.points[np.isin(codes(half.modes.points), codes(found))]
    with serial_blas():
        half.surface.emulator.correlate(*unseen)
        surface = half.surface.calibrated(*unseen[:2])
        modes = surface.climb(Points.join([found, own]), 4).distinct()
    by_code = np.argsort(codes(modes.points))
    return Half(surface, modes[by_code])


def _niches(space: Space, on: Mask) -> list[Mask]:
    """Rivals must be sought as hard as the best: without each mechanism, and in each regime."""
    regimes = {name for unknown in space.unknowns.values() for name in unknown.unless}
    columns = sorted(space.names.index(name) for name in regimes if not space.unknowns[name].needs)
    sides = [on[:, column] == side for column in columns for side in (False, True)]
    return [niche for niche in (*(~on[:, at] for at in space.mechanisms), *sides) if niche.any()]


def _leaders(space: Space, on: Mask, scores: FloatArray, overall: int, each: int) -> IntArray:
    order = np.argsort(-scores, kind="stable")
    best = [order[niche[order]][:each] for niche in _niches(space, on)]
    return np.unique(np.concatenate([order[:overall], *best]))


def _elite(half: Half, breadth: int) -> Modes:
    modes, space = half.modes, half.surface.space
    leaders = _leaders(space, modes.points.on, modes.evidence, 24 * breadth, 4 * breadth)
    # A small set may fit well enough, though a larger one is far more probable.
    sizes = modes.points.on[:, space.mechanisms].sum(axis=1)
    small = [np.flatnonzero(sizes == size)[: 2 * breadth] for size in range(5)]
    return modes[np.unique(np.concatenate([leaders, *small]))]


def _neighbours(surface: Surface, modes: Modes) -> Points:
    """Throw each switch of the leading modes, and sometimes another too."""
    space, rng = surface.space, surface.emulator.rng
    leaders = _leaders(space, modes.points.on, modes.evidence, 3, 1)
    others = rng.choice(len(modes), 4, p=shares(modes.evidence / 3))
    switches = space.switches if len(space.switches) else np.zeros(1, int)
    parents = modes.points[np.repeat(np.append(leaders, others), len(switches))]
    thrown = rng.random(parents.on.shape) < 0.02
    thrown[np.arange(len(parents)), np.resize(switches, len(parents))] = True
    # What comes on starts at the best of a few values from its prior.
    tries = 6
    copies, fresh = (
        parents[np.repeat(np.arange(len(parents)), tries)],
        space.draw(tries * len(parents), rng),
    )
    on = copies.on ^ np.repeat(thrown, tries, axis=0)
    changed = space.settled(Points(np.where(copies.on, copies.z, fresh.z), on))
    best = surface.log_density(changed).reshape(-1, tries).argmax(axis=1)
    return changed[tries * np.arange(len(parents)) + best]


def _propose(half: Half, count: int, width: float, rng: np.random.Generator) -> Points:
    """Half of the networks go near the best modes, and half near their rivals."""
    modes, space = half.modes, half.surface.space
    tempered = modes.evidence / (2 * width)
    weights, rivals = shares(tempered), np.zeros(len(modes))
    for niche in _niches(space, modes.points.on):
        behind = modes.evidence.max() - modes.evidence[niche].max()
        rivals[niche] += shares(tempered[niche]) / (1 + behind / 10)
    weights += rivals / max(rivals.sum(), 1e-9)
    chosen = modes[rng.choice(len(modes), count, p=weights / weights.sum())]
    points = half.surface.scatter(chosen, width, rng)
    thrown = rng.random(points.on.shape) < 0.25 / max(len(space.switches), 4)
    return space.settled(Points(points.z, points.on ^ thrown))

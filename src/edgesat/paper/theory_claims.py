"""The paper's claims about the saturation function and the equations built on it."""

import itertools

import numpy as np

from edgesat.measure.hump import measure_hump
from edgesat.paper.claim import Claim, judge_claim, rises, within
from edgesat.paper.study import JOINED, TIMES, M, P, Study, p_label
from edgesat.paper.theory.continuity import distribution_gap
from edgesat.paper.theory.growth_record import record_growth

_FEWEST_NODES_COMPARED = 30
_EARLY_TIMES = (5, 10, 15, 20, 25)


def second_slope_is_shallower(study: Study) -> Claim:
    laws = {p_label(p): law for p, law in study.laws.items()}
    return judge_claim(
        "F(k,t) rises more slowly above the crossover: γ < β.",
        figure="7a",
        criterion="The fit of Eq. 4 gives γ < β at each p from 1/6 to 1/48, with m = 2.",
        measured={name: {"β": law.beta, "γ": law.gamma} for name, law in laws.items()},
        parts={name: law.gamma < law.beta for name, law in laws.items()},
        note="F bends smoothly, so γ and k_c depend on how the fit weighs the degrees.",
    )


def crossover_is_sublinear(study: Study) -> Claim:
    exponents = {p_label(p): law.lambda_ for p, law in study.laws.items()}
    return judge_claim(
        "The crossover k_c grows as t^λ, with 0 < λ < 1.",
        figure="7a",
        criterion="The fit of Eq. 4 gives 0 < λ < 1 at each p from 1/6 to 1/48, with m = 2.",
        measured={"λ": exponents},
        parts={name: 0 < exponent < 1 for name, exponent in exponents.items()},
    )


def largest_degree_is_saturated(study: Study) -> Claim:
    record = record_growth(
        TIMES[0],
        p=P,
        m=M,
        times=_EARLY_TIMES,
        replicates=study.replicates,
        rng=study.seed_for("early"),
        runner=study.runner,
    )
    reached = {
        f"t = {t}": {"nodes": int(curve.counts[-1]), "F": float(curve.saturation[-1])}
        for t, curve in record.saturation.items()
        if curve.degrees[-1] == t - 1
    }
    return judge_claim(
        "A node linked to all others is fully saturated: F(t−1,t) = 1.",
        figure="7a",
        criterion="Some simulated nodes reach degree t − 1, and their F is 1.",
        measured=reached,
        parts={"F is 1": bool(reached) and all(one["F"] == 1 for one in reached.values())},
        note="Only young networks have such nodes, so F is measured at t = 5 to 25.",
    )


def saturation_falls_with_time(study: Study) -> Claim:
    ratios = {}
    for (early, before), (late, after) in itertools.pairwise(study.growth.saturation.items()):
        _, old, new = np.intersect1d(before.degrees, after.degrees, return_indices=True)
        enough = np.minimum(before.counts[old], after.counts[new]) >= _FEWEST_NODES_COMPARED
        ratio = after.saturation[new] / before.saturation[old]
        ratios[f"t = {early} to {late}"] = float(ratio[enough].max())
    return judge_claim(
        "F(k,t) falls as the network grows.",
        figure="7a",
        criterion=f"From each time to the next, F falls at every degree that "
        f"{_FEWEST_NODES_COMPARED} or more nodes have at both.",
        measured={"largest ratio of later to earlier F": ratios, "α": study.law.alpha},
        parts={name: ratio < 1 for name, ratio in ratios.items()},
    )


def hump_follows_crossover(study: Study) -> Claim:
    positions = {t: position for t in TIMES if (position := study.hump_at(t).position)}
    ratios = {f"t = {t}": k / float(study.law.crossover(t)) for t, k in positions.items()}
    return judge_claim(
        "The hump's position follows the crossover k_c.",
        figure="7",
        criterion="At the three or more times when a hump is measured, its position rises, and "
        "its largest ratio to k_c is within 25% of its smallest.",
        measured={"position": {f"t = {t}": k for t, k in positions.items()}, "over k_c": ratios},
        parts={
            "both rise": len(ratios) >= 3 and rises(positions.values()) and study.law.lambda_ > 0,
            "their ratio is steady": len(ratios) >= 3
            and within(0.25, max(ratios.values()), min(ratios.values())),
        },
        note="A ratio above 1 means that the hump peaks beyond k_c, not at it.",
    )


def rate_equation_follows_simulation(study: Study) -> Claim:
    simulated = study.growth.trajectories.degrees[:, -1].tolist()
    solved = study.solved_trajectories.degrees[:, -1].tolist()
    pairs = {f"s = {s}": pair for s, *pair in zip(JOINED, solved, simulated, strict=True)}
    return judge_claim(
        "The rate equation follows the simulated degrees.",
        figure="6",
        criterion="For each node of Fig. 6, k(s,2000) from Eq. 3 is within 12% of simulation.",
        measured={
            name: {"Eq. 3": theory, "simulated": mean, "ratio": theory / mean}
            for name, (theory, mean) in pairs.items()
        },
        parts={name: within(0.12, theory, mean) for name, (theory, mean) in pairs.items()},
        note="The node with s = 161 is close to the limit, where sampling noise can tip it.",
    )


def continuity_equation_gives_the_hump(study: Study) -> Claim:
    runs, solved = study.ensemble(), study.solved_distribution
    gap = distribution_gap(solved, runs.degree_distribution)
    position = measure_hump(solved, m=M, largest=float(runs.max_degrees.mean())).position
    return judge_claim(
        "Through the continuity equation, F(k,t) accounts for P(k) and its hump.",
        figure="Eqs 5, 6",
        criterion="At n = 1,000 the solution is within KS distance 0.01 of simulation, and its "
        "hump within 5% in position.",
        measured={"KS": gap, "position": {"Eq. 5": position, "simulated": study.hump().position}},
        parts={"P(k)": gap <= 0.01, "the hump": within(0.05, position, study.hump().position)},
    )


THEORY_CLAIMS = (
    second_slope_is_shallower,
    crossover_is_sublinear,
    largest_degree_is_saturated,
    saturation_falls_with_time,
    hump_follows_crossover,
    rate_equation_follows_simulation,
    continuity_equation_gives_the_hump,
)

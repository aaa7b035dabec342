"""The paper's claims, each with its criterion as a docstring, and how it is measured."""

import itertools
import math
from collections.abc import Callable, Mapping
from functools import wraps
from typing import NamedTuple

import networkx
import numpy as np

from edgesat.api.shape import assess_hump, ensemble_hump
from edgesat.io.convert import as_network
from edgesat.measure.hump import measure_hump
from edgesat.measure.log_bins import LogBins
from edgesat.models.saturation import Saturation
from edgesat.network import FloatArray
from edgesat.paper.claim import Claim, Measured, falls, judge_claim, rises, within
from edgesat.paper.study import JOINED, MS, NODES, PS, SMALL_PS, TIMES, M, P, Study, p_label
from edgesat.paper.theory.continuity import distribution_gap
from edgesat.shape.superposition import Superposition

CLAIMS: list[Callable[[Study], Claim]] = []

_SIZES = {f"n = {n:,}": n for n in (100, 1000, 10_000, 100_000)}
_M_NOTE = "The direction is the one that Eq. 3 suggests: m favours the Barabási–Albert term."
_UNTESTED = "The paper's own data are not available, so its claim about them is not tested."


class Outcome(NamedTuple):
    """The numbers, whether each part of a claim meets the criterion, and any caveat."""

    measured: Mapping[str, Measured]
    parts: Mapping[str, bool]
    note: str = ""


def claim(
    statement: str, figure: str
) -> Callable[[Callable[[Study], Outcome]], Callable[[Study], Claim]]:
    """Add a measurement to `CLAIMS`. The `statement` may name a part of the ``{study}``."""

    def add(measure: Callable[[Study], Outcome]) -> Callable[[Study], Claim]:
        @wraps(measure)
        def judge(study: Study) -> Claim:
            criterion = " ".join((measure.__doc__ or "").split())
            return judge_claim(statement.format(study=study), figure, criterion, *measure(study))

        CLAIMS.append(judge)
        return judge

    return add


@claim("At p = 1 the model is Barabási–Albert's.", figure="1")
def barabasi_albert_limit(study: Study) -> Outcome:
    """P(k) is within KS distance 0.005 of 2m(m+1) / k(k+1)(k+2), and in domain I."""
    k = np.arange(M, NODES)
    limit_law = np.r_[np.zeros(M), 2 * M * (M + 1) / (k * (k + 1) * (k + 2))]
    gap, hump = distribution_gap(study.ensemble(1).degree_distribution, limit_law), study.hump(1)
    measured = {"KS distance": gap, "humpiness": hump.humpiness, "exponent": hump.exponent}
    note = "That law reaches slope 3 only at large k, so the fitted exponent is lower."
    return Outcome(measured, {"the limit law": gap <= 0.005, "no hump": hump.domain == "I"}, note)


@claim("As p tends to 0 the network tends to a clique.", figure="Eq. 3")
def clique_limit(study: Study) -> Outcome:
    """Among the first 29 of 30 nodes, the share of pairs linked rises as p falls, and passes
    0.999."""
    shares = {}
    for p in (1e-1, 1e-2, 1e-3, 1e-6):
        runs = study.grow(Saturation(p=p, m=M), 30, f"clique {p}")
        inside = float(runs.edge_counts.mean()) - M  # The last node has had no time to link.
        shares[f"p = {p:g}"] = inside / math.comb(29, 2)
    parts = {"rises": rises(shares.values()), "nears 1": max(shares.values()) > 0.999}
    return Outcome({"share of pairs linked": shares}, parts)


@claim("Small p gives power laws with exponents below 2.", figure="1, 3")
def exponents_below_two(study: Study) -> Outcome:
    """The exponent below the hump is under 2 at each p from 1/6 to 1/48, with m = 2."""
    exponents = {p_label(p): study.hump(p).exponent for p in SMALL_PS}
    return Outcome({"exponent": exponents}, {p: rises([one, 2]) for p, one in exponents.items()})


@claim("The hump grows as p falls.", figure="1, 3")
def hump_grows_as_p_falls(study: Study) -> Outcome:
    """Humpiness rises at each step from p = 1 to 1/48, with m = 2."""
    humpiness = {p_label(p): study.hump(p).humpiness for p in PS}
    return Outcome({"humpiness": humpiness}, {"rises at each step": rises(humpiness.values())})


@claim("The hump moves to larger degrees as the network grows.", figure="7b")
def hump_moves_outward(study: Study) -> Outcome:
    """Its position rises with each tenfold growth, at p = 1/24 and m = 2."""
    positions = {size: study.hump(n=n).position for size, n in _SIZES.items()}
    return Outcome({"position": positions}, {"rises at each step": rises(positions.values())})


@claim("The hump fades in large networks.", figure="7b")
def hump_fades(study: Study) -> Outcome:
    """Humpiness falls with each tenfold growth, at p = 1/24 and m = 2."""
    humpiness = {size: study.hump(n=n).humpiness for size, n in _SIZES.items()}
    measured = {"humpiness": humpiness, "domain at n = 100,000": study.hump(n=100_000).domain}
    note = "The paper has it vanish in the limit, which finite networks cannot show."
    return Outcome(measured, {"falls at each step": falls(humpiness.values())}, note)


@claim("At small p, a larger m raises the exponent.", figure="3, 4")
def m_raises_exponent(study: Study) -> Outcome:
    """At each p from 1/6 to 1/48, it rises at each step from m = 2 to 10."""
    exponents = {p_label(p): {f"m = {m}": study.hump(p, m).exponent for m in MS} for p in SMALL_PS}
    return Outcome(exponents, {p: rises(row.values()) for p, row in exponents.items()}, _M_NOTE)


@claim("At small p, a larger m weakens the hump.", figure="3, 4")
def m_weakens_hump(study: Study) -> Outcome:
    """At each p from 1/6 to 1/48, humpiness falls at each step from m = 2 to 10, by more than
    the 5% that noise could give."""
    heights = {p_label(p): {f"m = {m}": study.hump(p, m).humpiness for m in MS} for p in SMALL_PS}
    note = f"{_M_NOTE} The start graph of m + 1 nodes adds a bump of its own, even at p = 1."
    return Outcome(heights, {p: falls(row.values(), by=0.05) for p, row in heights.items()}, note)


@claim("The distribution does not depend on the start graph.", figure="text")
def start_does_not_matter(study: Study) -> Outcome:
    """Against a triangle, each start gives a KS distance of at most 0.02, P(k) within 25% in
    every quarter octave that holds 0.2% of the nodes, and a hump within 10% in position and 20%
    in humpiness (n = 1,000, p = 1/24, m = 2)."""
    starts = {"star of 10": networkx.star_graph(9)}
    starts |= {f"ring of {n}": networkx.cycle_graph(n) for n in (10, 50)}
    starts |= {f"clique of {n}": networkx.complete_graph(n) for n in (10, 20, 50)}
    usual, usual_hump = study.ensemble().degree_distribution, study.hump()
    measured = {"triangle": {"humpiness": usual_hump.humpiness, "position": usual_hump.position}}
    parts = {}
    for name, graph in starts.items():
        runs = study.grow(Saturation(p=P, m=M, start=as_network(graph)), NODES, name)
        gap, hump = distribution_gap(runs.degree_distribution, usual), ensemble_hump(runs, m=M)
        change = _largest_change(runs.degree_distribution, usual)
        measured[name] = {"humpiness": hump.humpiness, "position": hump.position}
        measured[name] |= {"KS": gap, "change in P(k)": change}
        same_place = within(0.1, hump.position, usual_hump.position)
        same_height = within(0.2, hump.humpiness, usual_hump.humpiness)
        parts[name] = gap <= 0.02 and change <= 0.25 and same_place and same_height
    return Outcome(measured, parts)


def _largest_change(distribution: FloatArray, usual: FloatArray) -> float:
    """The KS distance hardly feels the tail, so compare the well-filled bins one by one."""
    edges = LogBins.spanning(M, NODES, per_octave=4, step=1).edges
    new, old = (np.histogram(range(len(x)), edges, weights=x)[0] for x in (distribution, usual))
    return float(np.abs(new[old >= 0.002] / old[old >= 0.002] - 1).max())


@claim("Edges per node tend to a constant, so large networks are sparse.", figure="text")
def linking_does_not_accelerate(study: Study) -> Outcome:
    """K/n stays below m + (1−p)/p, and gains less with each tenfold growth."""
    per_node = [float(study.ensemble(n=n).edge_counts.mean()) / n for n in _SIZES.values()]
    bound = M + (1 - P) / P
    parts = {"bounded": max(per_node) < bound, "levels off": falls(np.diff(per_node))}
    return Outcome({"K/n": dict(zip(_SIZES, per_node, strict=True)), "m + (1−p)/p": bound}, parts)


@claim("F(k,t) rises more slowly above the crossover: γ < β.", figure="7a")
def second_slope_is_shallower(study: Study) -> Outcome:
    """The fit of Eq. 4 gives γ < β at each p from 1/6 to 1/48, with m = 2."""
    slopes = {p_label(p): {"β": law.beta, "γ": law.gamma} for p, law in study.laws.items()}
    note = "F bends smoothly, so γ and k_c depend on how the fit weighs the degrees."
    return Outcome(slopes, {p: slope["γ"] < slope["β"] for p, slope in slopes.items()}, note)


@claim("The crossover k_c grows as t^λ, with 0 < λ < 1.", figure="7a")
def crossover_is_sublinear(study: Study) -> Outcome:
    """The fit of Eq. 4 gives 0 < λ < 1 at each p from 1/6 to 1/48, with m = 2."""
    exponents = {p_label(p): law.lambda_ for p, law in study.laws.items()}
    return Outcome({"λ": exponents}, {p: 0 < exponent < 1 for p, exponent in exponents.items()})


@claim("A node linked to all others is fully saturated: F(t−1,t) = 1.", figure="7a")
def largest_degree_is_saturated(study: Study) -> Outcome:
    """Some simulated nodes reach degree t − 1, and their F is 1."""
    record = study.record(P, (5, 10, 15, 20, 25), study.replicates, study.seed_for("early"))
    reached = {
        f"t = {t}": {"nodes": int(curve.counts[-1]), "F": float(curve.saturation[-1])}
        for t, curve in record.saturation.items()
        if curve.degrees[-1] == t - 1
    }
    note = "Only young networks have such nodes, so F is measured at t = 5 to 25."
    return Outcome(reached, {"F is 1": {one["F"] for one in reached.values()} == {1}}, note)


@claim("F(k,t) falls as the network grows.", figure="7a")
def saturation_falls_with_time(study: Study) -> Outcome:
    """From each time to the next, F falls at every degree that 30 or more nodes have at both."""
    ratios = {}
    for (early, before), (late, after) in itertools.pairwise(study.growth.saturation.items()):
        _, old, new = np.intersect1d(before.degrees, after.degrees, return_indices=True)
        enough = np.minimum(before.counts[old], after.counts[new]) >= 30
        ratio = after.saturation[new] / before.saturation[old]
        ratios[f"t = {early} to {late}"] = float(ratio[enough].max())
    parts = {times: ratio < 1 for times, ratio in ratios.items()}
    return Outcome({"largest ratio of later to earlier F": ratios, "α": study.law.alpha}, parts)


@claim("The hump's position follows the crossover k_c.", figure="7")
def hump_follows_crossover(study: Study) -> Outcome:
    """At the three or more times when a hump is measured, its position rises, and its largest
    ratio to k_c is within 25% of its smallest."""
    record, positions, ratios = study.growth, {}, {}
    for t in TIMES:
        shares, largest = record.degree_distribution(t), record.largest_degrees[t]
        if k := measure_hump(shares, m=M, largest=largest, nodes=t * record.replicates).position:
            positions[f"t = {t}"], ratios[f"t = {t}"] = k, k / float(study.law.crossover(t))
    both_rise = len(ratios) >= 3 and rises(positions.values()) and study.law.lambda_ > 0
    steady = len(ratios) >= 3 and within(0.25, max(ratios.values()), min(ratios.values()))
    parts = {"both rise": both_rise, "their ratio is steady": steady}
    note = "A ratio above 1 means that the hump peaks beyond k_c, not at it."
    return Outcome({"position": positions, "over k_c": ratios}, parts, note)


@claim("The rate equation follows the simulated degrees.", figure="6")
def rate_equation_follows_simulation(study: Study) -> Outcome:
    """For each node of Fig. 6, k(s,2000) from Eq. 3 is within 12% of simulation."""
    solved, simulated = study.solved_trajectories.degrees, study.growth.trajectories.degrees
    measured = {
        f"s = {s}": {"Eq. 3": theory, "simulated": mean, "ratio": theory / mean}
        for s, theory, mean in zip(JOINED, solved[:, -1], simulated[:, -1], strict=True)
    }
    note = "The node with s = 161 is close to the limit, where sampling noise can tip it."
    return Outcome(measured, {s: within(0.12, k["ratio"], 1) for s, k in measured.items()}, note)


@claim("Through the continuity equation, F(k,t) accounts for P(k) and its hump.", figure="Eqs 5, 6")
def continuity_equation_gives_the_hump(study: Study) -> Outcome:
    """At n = 1,000 the solution is within KS distance 0.01 of simulation, and its hump within 5%
    in position."""
    runs, solved, simulated = study.ensemble(), study.solved_distribution, study.hump().position
    gap = distribution_gap(solved, runs.degree_distribution)
    position = measure_hump(solved, m=M, largest=float(runs.max_degrees.mean())).position
    parts = {"P(k)": gap <= 0.01, "the hump": within(0.05, position, simulated)}
    return Outcome({"KS": gap, "position": {"Eq. 5": position, "simulated": simulated}}, parts)


@claim("Adaptive oscillators at intermediate coupling have a humped weight distribution.", "2a")
def intermediate_coupling_gives_a_hump(study: Study) -> Outcome:
    """The hump test finds one at coupling 1.5, and none at 5."""
    measured = {}
    for run in study.oscillators:
        test = assess_hump(run.to_values(), rng=study.seed_for("weights hump"))
        measured[f"coupling {run.coupling:g}"] = {
            "hump at w": test.position.estimate if test.position else None,
            "test p": test.p_value,
            "global order": run.global_order[-1],
            "link order": run.link_order[-1],
        }
    intermediate, strong = (one["hump at w"] is not None for one in measured.values())
    parts = {"a hump at intermediate coupling": intermediate, "none at strong coupling": not strong}
    return Outcome(measured, parts)


@claim("Superposed (p, m) prototypes model the oscillators' weights.", figure="2a")
def prototypes_model_the_weights(study: Study) -> Outcome:
    """The best sum is within KS distance 0.05, and is not rejected at the 5% level."""
    note = "The paper calls its own match qualitative. Here all prototypes end at one weight."
    return _prototypes_fit(study.weights_fit, note)


@claim("Superposed (p, m) prototypes model a distribution of sizes ({study.yeast.title}).", "2b")
def prototypes_model_the_sizes(study: Study) -> Outcome:
    """The best sum is within KS distance 0.05, and is not rejected at the 5% level."""
    return _prototypes_fit(study.sizes_fit, _UNTESTED)


def _prototypes_fit(fit: Superposition, note: str) -> Outcome:
    measured = {"prototypes": fit.n_prototypes, "KS": fit.ks, "test p": fit.p_value}
    if fit.ks is None:
        return Outcome(measured, {}, note)
    parts = {"close in shape": fit.ks <= 0.05, "passes the test": fit.outcome == "fits"}
    return Outcome(measured, parts, note)


@claim("With p matched to its edges, the model fits a real network ({study.fly.title}).", "4f, 5")
def model_fits_a_small_network(study: Study) -> Outcome:
    """The calibrated test of the degrees does not reject it at the 5% level."""
    fit, note = study.network_fit, f"{_UNTESTED} Few nodes make a weak test."
    measured = study.network_parameters
    measured |= {"KS": fit.ks, "KS expected": fit.ks_expected, "test p": fit.p_value}
    return Outcome(measured, {"passes the test": not fit.rejected}, note)

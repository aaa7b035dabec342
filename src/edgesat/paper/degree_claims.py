"""The paper's claims about degree distributions and their hump."""

import math

import networkx
import numpy as np

from edgesat.api.shape import ensemble_hump
from edgesat.io.convert import as_network
from edgesat.measure.log_bins import LogBins
from edgesat.models.saturation import Saturation
from edgesat.network import FloatArray
from edgesat.paper.claim import Claim, falls, judge_claim, rises, within
from edgesat.paper.study import MS, NODES, PS, SMALL_PS, M, P, Study, p_label
from edgesat.paper.theory.continuity import distribution_gap

_SIZES = (100, 1000, 10_000, 100_000)
_CLIQUE_NODES = 30
_M_NOTE = "The direction is the one that Eq. 3 suggests: m favours the Barabási–Albert term."


def barabasi_albert_limit(study: Study) -> Claim:
    k = np.arange(M, NODES)
    limit_law = np.r_[np.zeros(M), 2 * M * (M + 1) / (k * (k + 1) * (k + 2))]
    gap, hump = distribution_gap(study.ensemble(1).degree_distribution, limit_law), study.hump(1)
    return judge_claim(
        "At p = 1 the model is Barabási–Albert's.",
        figure="1",
        criterion="P(k) is within KS distance 0.005 of 2m(m+1) / k(k+1)(k+2), and in domain I.",
        measured={"KS distance": gap, "humpiness": hump.humpiness, "exponent": hump.exponent},
        parts={"the limit law": gap <= 0.005, "no hump": hump.domain == "I"},
        note="That law reaches slope 3 only at large k, so the fitted exponent is lower.",
    )


def clique_limit(study: Study) -> Claim:
    densities = {}
    for p in (1e-1, 1e-2, 1e-3, 1e-6):
        runs = study.grow(Saturation(p=p, m=M), _CLIQUE_NODES, f"clique {p}")
        inside = float(runs.edge_counts.mean()) - M  # The last node has had no time to link.
        densities[f"p = {p:g}"] = inside / math.comb(_CLIQUE_NODES - 1, 2)
    return judge_claim(
        "As p tends to 0 the network tends to a clique.",
        figure="Eq. 3",
        criterion=f"Among the first {_CLIQUE_NODES - 1} of {_CLIQUE_NODES} nodes, the share of "
        "pairs linked rises as p falls, and passes 0.999.",
        measured={"share of pairs linked": densities},
        parts={"rises": rises(densities.values()), "nears 1": max(densities.values()) > 0.999},
    )


def exponents_below_two(study: Study) -> Claim:
    exponents = {p_label(p): study.hump(p).exponent for p in SMALL_PS}
    return judge_claim(
        "Small p gives power laws with exponents below 2.",
        figure="1, 3",
        criterion="The exponent below the hump is under 2 at each p from 1/6 to 1/48, with m = 2.",
        measured={"exponent": exponents},
        parts={name: rises([exponent, 2]) for name, exponent in exponents.items()},
    )


def hump_grows_as_p_falls(study: Study) -> Claim:
    humpiness = {p_label(p): study.hump(p).humpiness for p in PS}
    return judge_claim(
        "The hump grows as p falls.",
        figure="1, 3",
        criterion="Humpiness rises at each step from p = 1 to 1/48, with m = 2.",
        measured={"humpiness": humpiness},
        parts={"rises at each step": rises(humpiness.values())},
    )


def hump_moves_outward(study: Study) -> Claim:
    positions = {f"n = {n:,}": study.hump(n=n).position for n in _SIZES}
    return judge_claim(
        "The hump moves to larger degrees as the network grows.",
        figure="7b",
        criterion="Its position rises with each tenfold growth, at p = 1/24 and m = 2.",
        measured={"position": positions},
        parts={"rises at each step": rises(positions.values())},
    )


def hump_fades(study: Study) -> Claim:
    humps = {f"n = {n:,}": study.hump(n=n) for n in _SIZES}
    humpiness = {name: hump.humpiness for name, hump in humps.items()}
    return judge_claim(
        "The hump fades in large networks.",
        figure="7b",
        criterion="Humpiness falls with each tenfold growth, at p = 1/24 and m = 2.",
        measured={"humpiness": humpiness, "domain at n = 100,000": study.hump(n=_SIZES[-1]).domain},
        parts={"falls at each step": falls(humpiness.values())},
        note="The paper has it vanish in the limit, which finite networks cannot show.",
    )


def m_raises_exponent(study: Study) -> Claim:
    exponents = {p_label(p): {f"m = {m}": study.hump(p, m).exponent for m in MS} for p in SMALL_PS}
    return judge_claim(
        "At small p, a larger m raises the exponent.",
        figure="3, 4",
        criterion="At each p from 1/6 to 1/48, it rises at each step from m = 2 to 10.",
        measured=exponents,
        parts={name: rises(row.values()) for name, row in exponents.items()},
        note=_M_NOTE,
    )


def m_weakens_hump(study: Study) -> Claim:
    heights = {p_label(p): {f"m = {m}": study.hump(p, m).humpiness for m in MS} for p in SMALL_PS}
    return judge_claim(
        "At small p, a larger m weakens the hump.",
        figure="3, 4",
        criterion=(
            "At each p from 1/6 to 1/48, humpiness falls at each step from m = 2 to 10, "
            "by more than the 5% that noise could give."
        ),
        measured=heights,
        parts={name: falls(row.values(), by=0.05) for name, row in heights.items()},
        note=f"{_M_NOTE} The start graph of m + 1 nodes adds a bump of its own, even at p = 1.",
    )


def start_does_not_matter(study: Study) -> Claim:
    starts = {
        "star of 10": networkx.star_graph(9),
        "ring of 10": networkx.cycle_graph(10),
        "ring of 50": networkx.cycle_graph(50),
        "clique of 10": networkx.complete_graph(10),
        "clique of 20": networkx.complete_graph(20),
        "clique of 50": networkx.complete_graph(50),
    }
    usual, usual_hump = study.ensemble().degree_distribution, study.hump()
    measured = {"triangle": {"humpiness": usual_hump.humpiness, "position": usual_hump.position}}
    parts = {}
    for name, graph in starts.items():
        runs = study.grow(Saturation(p=P, m=M, start=as_network(graph)), NODES, name)
        gap, hump = distribution_gap(runs.degree_distribution, usual), ensemble_hump(runs, m=M)
        change = _largest_change(runs.degree_distribution, usual)
        measured[name] = {
            "humpiness": hump.humpiness,
            "position": hump.position,
            "KS": gap,
            "change in P(k)": change,
        }
        parts[name] = (
            gap <= 0.02
            and change <= 0.25
            and within(0.1, hump.position, usual_hump.position)
            and within(0.2, hump.humpiness, usual_hump.humpiness)
        )
    return judge_claim(
        "The distribution does not depend on the start graph.",
        figure="text",
        criterion="Against a triangle, each start gives a KS distance of at most 0.02, P(k) "
        "within 25% in every quarter octave that holds 0.2% of the nodes, and a hump within 10% "
        "in position and 20% in humpiness (n = 1,000, p = 1/24, m = 2).",
        measured=measured,
        parts=parts,
    )


def linking_does_not_accelerate(study: Study) -> Claim:
    per_node = {f"n = {n:,}": float(study.ensemble(n=n).edge_counts.mean()) / n for n in _SIZES}
    bound = M + (1 - P) / P
    return judge_claim(
        "Edges per node tend to a constant, so large networks are sparse.",
        figure="text",
        criterion="K/n stays below m + (1−p)/p, and gains less with each tenfold growth.",
        measured={"K/n": per_node, "m + (1−p)/p": bound},
        parts={
            "bounded": max(per_node.values()) < bound,
            "levels off": falls(np.diff(list(per_node.values()))),
        },
    )


def _largest_change(distribution: FloatArray, usual: FloatArray) -> float:
    """The KS distance hardly feels the tail, so compare the well-filled bins one by one."""
    edges = LogBins.spanning(M, NODES, per_octave=4, step=1).edges
    new, old = (
        np.histogram(range(len(one)), edges, weights=one)[0] for one in (distribution, usual)
    )
    return float(np.abs(new[old >= 0.002] / old[old >= 0.002] - 1).max())


DEGREE_CLAIMS = (
    barabasi_albert_limit,
    clique_limit,
    exponents_below_two,
    hump_grows_as_p_falls,
    hump_moves_outward,
    hump_fades,
    m_raises_exponent,
    m_weakens_hump,
    start_does_not_matter,
    linking_does_not_accelerate,
)

"""The sentences and plots for the shuffles of a sequence, and for observed repeats."""

from dataclasses import astuple
from functools import partial

import numpy as np

from edgesat.report.html import embed_plot
from edgesat.report.style import BAND, DATA, MODEL, Axes, finished
from edgesat.sequences.repeats import RepeatShare, RepeatsTest
from edgesat.sequences.shuffles import FEWEST_MOVABLE, SequenceTest
from edgesat.support.estimate import LEVEL
from edgesat.support.text import counted, number, p_value, percent


def summarise_sequence(test: SequenceTest) -> str:
    """Say whether the order of the symbols shapes their network."""
    within = " within each bout" if test.bouts > 1 else ""
    edges, chance = test.measures["edges"], p_value(test.p_value, replicates=test.shuffles)
    shuffled = number(round(edges.median))
    sizes = f"{counted(round(edges.observed), 'edge')}, against about {shuffled} when shuffled"
    if test.beyond_frequencies == "no":
        return (
            f"The symbols' frequencies alone explain this network: shuffling them{within} gives "
            f"networks like it (p-value {chance}), so it is no evidence for a growth mechanism. "
            "The order of the symbols may still follow rules that leave no trace in the network."
        )
    if test.beyond_frequencies == "yes":
        if edges.low <= edges.observed <= edges.high:
            sizes = "a usual number of edges, but symbols have other degrees than when shuffled"
        return (
            "The order of the symbols matters, beyond their frequencies: "
            f"the network has {sizes}{within} (p-value {chance})."
        )
    if test.movable < FEWEST_MOVABLE and test.p_value > LEVEL:
        short = "The bouts are" if test.bouts > 1 else "The sequence is"
        return f"{short} too short to tell whether the symbols' frequencies explain the network."
    return (
        "Whether the symbols' frequencies alone explain the network is too close to call: "
        f"it has {sizes}{within} (p-value {chance})."
    )


def summarise_repeats(test: RepeatsTest) -> str:
    """Say how the repeats compare with the paper's saturation."""
    share = test.overall
    part = f", in the first {test.examined:,}," if test.examined < test.contacts else ""
    seen = (
        f"Of {counted(share.contacts, 'step')} between existing nodes{part} "
        f"{percent(share.observed)} repeat an edge"
    )
    if test.p_value is None:
        return f"{seen}. That is too few steps, or too full a network, to test saturation."
    meaning = {
        "as_predicted": "no departure was found, by degree or over time",
        "more": "old partners are met again more often than their degrees explain",
        "fewer": "old partners are met again less often than their degrees explain",
        "other_pattern": "the totals agree, but the repeats come at other degrees or times",
    }
    return (
        f"{seen}, where the saturation model predicts {percent(share.predicted)}: "
        f"{meaning[test.outcome]} (p-value {p_value(test.p_value)})."
    )


def sequence_images(sequence: SequenceTest | None, repeats: RepeatsTest | None) -> dict[str, str]:
    """Draw the figures that ``report_sequence.html`` shows."""
    images = {}
    if sequence is not None:
        images["shuffles"] = embed_plot(_plot_shuffles, sequence)
    if repeats is not None and repeats.p_value is not None:
        by_degree = partial(_plot_repeats, label="degree k of one end, at the time", scale="log")
        over_time = partial(_plot_repeats, label="steps so far", scale="linear")
        images["repeats_by_degree"] = embed_plot(by_degree, repeats.by_degree)
        images["repeats_over_time"] = embed_plot(over_time, repeats.over_time)
    return images


def _plot_shuffles(test: SequenceTest, ax: Axes) -> None:
    degrees = np.maximum(test.degrees, 0.5)
    observed, median, low, high = np.transpose(list(map(astuple, test.survival)))
    ax.step(degrees, observed, where="post", color=DATA, label="observed", zorder=3)
    ax.step(degrees, median, where="post", color=MODEL, linewidth=1.3, label="shuffled")
    ax.fill_between(degrees, low, high, step="post", color=BAND, lw=0, label="95% of shuffles")
    ax.set(xscale="log", yscale="log", xlabel="degree k", ylabel="share of symbols above k")
    ax.set(xlim=(0.8, 1.25 * degrees[-1]), ylim=(0.5 * observed[observed > 0].min(), 1.3))
    finished(ax)


def _plot_repeats(shares: tuple[RepeatShare, ...], ax: Axes, *, label: str, scale: str) -> None:
    _, _, centres, _, observed, predicted, low, high = np.transpose(list(map(astuple, shares)))
    ax.plot(centres, observed, "o-", color=DATA, markersize=4, label="observed", zorder=3)
    ax.plot(centres, predicted, ".-", color=MODEL, linewidth=1.3, label="the paper's F(k, t)")
    ax.vlines(centres, low, high, color=BAND, linewidth=7, label="its 95% range", zorder=1)
    ax.set(xscale=scale, xlabel=label, ylabel="share of steps that repeat an edge", ylim=(0, 1.03))
    finished(ax)

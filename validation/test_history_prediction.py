"""The rule as a predictor, by DyGLib's protocol, and its likelihood against goldfish's."""

import time
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import average_precision_score

import edgesat as es
from edgesat.history.likelihood import Likelihood
from edgesat.history.rule import Menu
from edgesat.history.steps import Steps, Use
from edgesat.history.table import Table
from edgesat.mechanisms.catalogue import catalogue
from edgesat.mechanisms.law import Law, Term
from edgesat.support.jit import lean_kernel
from tests.corpus import CORPUS

pytestmark = pytest.mark.skipif(not CORPUS.exists(), reason="the corpus is not here")
BATCH = 200


def events_of(name):
    if name == "CollegeMsg":
        file, names = CORPUS / "temporal/CollegeMsg.txt.gz", ["source", "target", "time"]
        table = pl.read_csv(file, separator=" ", has_header=False, new_columns=names)
    else:
        table = pl.read_csv(CORPUS / "attributed/enron_edges.csv.gz").drop("type")
        if table["time"].dtype == pl.String:
            table = table.with_columns(pl.col("time").str.to_datetime().dt.epoch("s"))
        table = table.filter(pl.col("time") >= 883_612_800)  # Dates before 1998 are errors.
    return table.sort("time", maintain_order=True)


def average_precisions(table):
    """Fit the first 70%, and test the last 15% against random and historical negatives."""
    rng, (source, target, when) = np.random.default_rng(1), table.to_numpy().T
    fitted, tested = np.quantile(when, [0.7, 0.85])
    reading = {"time": "time", "directed": True}
    rule = es.fit_history(table.filter(pl.col("time") <= fitted), all_events=True, **reading)
    pairs, first = np.column_stack([source, target]), np.searchsorted(when, tested, side="right")
    random = np.column_stack([source, rng.choice(np.unique(target), len(target))])[first:]
    historical, starts = [], range(first, len(when), BATCH)
    for start in starts:
        end = min(start + BATCH, len(when))
        now = pairs[
            np.searchsorted(when, when[start]) : np.searchsorted(when, when[end - 1], "right")
        ]
        earlier = np.array(
            sorted({*map(tuple, pairs[:start].tolist())} - {*map(tuple, now.tolist())})
        )
        historical += rng.choice(earlier, end - start, replace=False).tolist()
    asked, times = np.vstack([pairs[first:], random, historical]), np.tile(when[first:], 3)
    true, *negatives = rule.log_chance(table, asked.tolist(), times, **reading).reshape(3, -1)

    def precision(false, start):
        scores = np.array([true, false])[:, start - first : start - first + BATCH]
        return average_precision_score(np.repeat([1, 0], scores.shape[1]), scores.ravel())

    return [100 * np.mean([precision(false, start) for start in starts]) for false in negatives]


@pytest.mark.parametrize(("name", "least"), [("CollegeMsg", (97.4, 90)), ("Enron", (92.9, 81))])
def test_average_precision(name, least):
    began = time.process_time()
    found = average_precisions(events_of(name))
    print(f"\n{name}: {np.round(found, 1)} in {time.process_time() - began:.0f} core-seconds")
    assert np.all(np.array(found) >= least)


PEOPLE = 84


@lean_kernel
def _goldfish_terms(past, notes, chooser, nodes, out):
    """A person's notes: floor, grade, since when each other is a friend, and whom they called."""
    for row in range(len(nodes)):
        other = nodes[row]
        out[row, 0], out[row, 1] = (
            notes[chooser, 2 + PEOPLE + other],
            notes[other, 2 + PEOPLE + chooser],
        )
        out[row, 2] = notes[chooser, 2 + other] < past.now.time
        out[row, 3] = notes[other, 2 + chooser] < past.now.time
        out[row, 4], out[row, 5] = (
            notes[chooser, 1] == notes[other, 1],
            notes[chooser, 0] == notes[other, 0],
        )


@lean_kernel
def _note_call(past, notes, sender, receiver):
    notes[sender, 2 + PEOPLE + receiver] = past.now.time > 0


def test_goldfishs_terms_give_its_published_coefficients():
    """The choice model of its first teaching vignette, over all 83 other people."""
    calls, friends, people = (
        pl.read_csv(CORPUS / f"attributed/social_evolution_{part}.csv")
        for part in ("edges", "friendship", "nodes")
    )
    number = {name: node for node, name in enumerate(people["id"])}
    given = np.zeros((PEOPLE, 2 + 2 * PEOPLE))
    given[:, :2] = people.select(
        "floor", pl.col("gradeType").cast(float, strict=False).fill_null(-1)
    )
    given[:, 2 : 2 + PEOPLE] = np.inf
    for when, one, other, _ in friends.sort("time", descending=True).rows():
        given[number[one], 2 + number[other]] = when
    published = {
        "inertia": 4.42057, "reciprocity": 0.27151, "friend": 1.28779, "named": 0.68625,
        "same_grade": 0.69847, "same_floor": -0.28700,
    }  # fmt: skip
    terms = tuple(Term(name, "pair") for name in published)
    law = Law(
        terms=terms, measure=_goldfish_terms, learn=_note_call, notes=len(given.T), given=given
    )

    # A first step, which the terms ignore, brings everybody in.
    pairs = np.array(
        [(number[one], number[other]) for one, other in calls[["source", "target"]].rows()]
    )
    count, chain = len(pairs), np.column_stack([range(1, PEOPLE), range(PEOPLE - 1)])
    counts, times = np.append(len(chain), np.ones(count, int)), np.append(0.0, calls["time"])
    steps = Steps(
        contacts=np.vstack([chain, pairs]).astype(np.int32),
        stamps=np.repeat(times, counts),
        counts=counts,
        times=times,
        use=np.append(Use.START, np.full(count, Use.INSIDE)),
        event=np.arange(count + 1),
        free=np.ones(count + 1),
        labels=np.arange(PEOPLE),
        cliques=np.zeros(0, int),
        is_walk=True,  # Only the receiver is chosen.
        directed=True,
        all_events=True,
    )
    menu = Menu([replace(catalogue()["inertia"], law=law)])
    likelihood = Likelihood(Table(steps, menu, PEOPLE))
    fit = likelihood.maximise(dict.fromkeys(published, 0.0), settled=1e-7)
    print("\n", fit.rule, fit.logs.sum())
    assert fit.rule == pytest.approx(published, abs=0.005)
    assert fit.logs.sum() == pytest.approx(-637.96, abs=0.01)

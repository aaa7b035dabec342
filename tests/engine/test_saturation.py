import csv
import random
from collections import Counter, defaultdict
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import edgesat as es
from edgesat.engine.grow import grow_from_key
from tests import twin

STORES = ["matrix", "table", "free_pairs"]


def read_table(name):
    with (Path(__file__).parent / name).open() as file:
        return list(csv.DictReader(file))


def case_of(row):
    return int(row["nodes"]), float(Fraction(row["p"])), int(row["m"])


EXACT = defaultdict(dict)
for row in read_table("exact_degree_sequences.csv"):
    sequence = tuple(map(int, row["sorted_degrees"].split()))
    EXACT[case_of(row)][sequence] = float(row["probability"])
MOMENTS = {case_of(row): row for row in read_table("ensemble_moments.csv")}


def exact_law_p_value(degree_rows, law):
    seen = Counter(tuple(sorted(row, reverse=True)) for row in degree_rows)
    if any(not law.get(sequence) for sequence in seen):
        return 0.0
    chances = np.array([chance for chance in law.values() if chance])
    counts = np.array([seen[sequence] for sequence, chance in law.items() if chance])
    expected = chances / chances.sum() * len(degree_rows)
    rare = expected < 5
    if rare.any():
        counts, expected = (np.append(x[~rare], x[rare].sum()) for x in (counts, expected))
    return stats.chisquare(counts, expected).pvalue


def moments_p_value(edges, largest, share_at_m, row):
    """The least of five z tests, with the table's own sampling error allowed for."""
    scale = (1 / len(edges) + 1 / int(row["replicates"])) ** 0.5
    scores = [
        (abs(np.mean(share_at_m) - float(row["share_with_degree_m"])) - 5e-5)
        / (np.std(share_at_m) * scale)
    ]
    for sample, name in ((edges, "edges"), (largest, "max_degree")):
        mean, deviation = float(row[f"{name}_mean"]), float(row[f"{name}_sd"])
        scores.append((np.mean(sample) - mean) / (max(deviation, 1e-9) * scale))
        if deviation:
            error = scale * (stats.kurtosis(sample, fisher=False) - 1) ** 0.5 / 2
            scores.append(np.log(np.std(sample) / deviation) / error)
    return 2 * stats.norm.sf(np.abs(scores).max())


def ensemble_p_value(case, replicates):
    n, p, m = case
    runs = es.ensemble(n, p=p, m=m, replicates=replicates, rng=3)
    share_at_m = runs.histograms[:, [m]].toarray()[:, 0] / n
    return moments_p_value(runs.edge_counts, runs.max_degrees, share_at_m, MOMENTS[case])


def twin_degrees(case, count, **options):
    rng = random.Random(5)
    return [twin.degrees(twin.grow(*case, rng, **options), case[0]) for _ in range(count)]


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize("case", EXACT)
def test_each_kernel_matches_the_exact_law(case, store, force_store):
    force_store(store)
    n, p, m = case
    keys = np.random.PCG64(1).random_raw(400_000 if store == "matrix" else 10_000)
    degrees, _ = es.Saturation(p=p, m=m).simulate_degrees(n, keys)
    assert exact_law_p_value(degrees.tolist(), EXACT[case]) > 1e-4


@pytest.mark.parametrize("case", EXACT)
def test_grow_matches_the_exact_law(case):
    n, p, m = case
    rows = [es.grow(n, p=p, m=m, rng=seed).degrees.tolist() for seed in range(4000)]
    assert exact_law_p_value(rows, EXACT[case]) > 1e-4


@pytest.mark.parametrize("case", [(5, 1 / 3, 1), (6, 1 / 4, 2)])
def test_exact_law_accepts_the_twin_and_rejects_retrying(case):
    assert exact_law_p_value(twin_degrees(case, 4000), EXACT[case]) > 1e-4
    assert exact_law_p_value(twin_degrees(case, 4000, retry_lost_steps=True), EXACT[case]) < 1e-9


@pytest.mark.parametrize("case", MOMENTS)
def test_ensemble_matches_simulated_moments(case):
    assert ensemble_p_value(case, 2000 if case[0] <= 1000 else 150) > 1e-4


@pytest.mark.parametrize("store", STORES)
@pytest.mark.parametrize("case", [(100, 1 / 24, 2), (34, 1 / 12, 2)])
def test_each_kernel_matches_simulated_moments(case, store, force_store):
    force_store(store)
    assert ensemble_p_value(case, 3000) > 1e-4


@pytest.mark.parametrize("case", [(1000, 1 / 24, 5), (1000, 1, 2)])
def test_table_kernel_matches_moments_where_its_pipeline_is_full(case, force_store):
    force_store("table")
    assert ensemble_p_value(case, 1000) > 1e-4


@pytest.mark.parametrize("retry", [False, True])
def test_moments_accept_the_twin_and_reject_retrying(retry):
    case = (34, 1 / 12, 2)
    degrees = np.array(twin_degrees(case, 300, retry_lost_steps=retry))
    summaries = degrees.sum(axis=1) / 2, degrees.max(axis=1), (degrees == 2).mean(axis=1)
    p_value = moments_p_value(*summaries, MOMENTS[case])
    assert p_value < 1e-9 if retry else p_value > 1e-4


@pytest.mark.parametrize(("store", "p"), [("none", 1), *((store, 0.3) for store in STORES)])
def test_each_nodes_degree_matches_the_twin_from_a_given_start(store, p, force_store):
    force_store(store)
    star, n, m, count = [(0, 1), (0, 2), (0, 3), (3, 4)], 12, 3, 4000
    model = es.Saturation(p=p, m=m, start=es.as_network(nx.Graph(star)))
    ours, _ = model.simulate_degrees(n, np.random.PCG64(2).random_raw(count))
    literal = np.array(twin_degrees((n, p, m), count, start=star))
    from_a_path = np.array(twin_degrees((n, p, m), count, start=[(0, 1), (1, 2), (2, 3), (3, 4)]))
    assert stats.ttest_ind(ours[:, :-1], literal[:, :-1]).pvalue.min() > 1e-4
    assert stats.ttest_ind(ours[:, :-1], from_a_path[:, :-1]).pvalue.min() < 1e-9


@pytest.mark.parametrize("store", STORES)
def test_lost_share_follows_from_the_edge_count(store, force_store):
    force_store(store)
    n, p, m = 100, 1 / 24, 2
    runs = es.ensemble(n, p=p, m=m, replicates=1000, rng=1)
    gains = runs.edge_counts.mean() - (3 + m * (n - 3)) + (n - 3)
    assert runs.lost_shares.mean() == pytest.approx(1 - gains / ((n - 3) / p), abs=0.006)


@pytest.mark.parametrize("store", ["matrix", "table"])
def test_law_survives_enlarging_the_arrays(store, force_store, monkeypatch):
    force_store(store)
    monkeypatch.setattr(es.Saturation, "expected_edges", lambda self, n: 1.0)
    case = n, p, m = (100, 1 / 24, 2)
    keys = np.random.PCG64(4).random_raw(1500).tolist()
    degrees = np.array([grow_from_key(es.Saturation(p=p, m=m), n, key).degrees for key in keys])
    summaries = degrees.sum(axis=1) / 2, degrees.max(axis=1), (degrees == m).mean(axis=1)
    assert moments_p_value(*summaries, MOMENTS[case]) > 1e-4


@pytest.mark.parametrize(
    ("n", "p", "m"),
    [(700_000, 1, 4), (120_000, 1 / 24, 2), (3000, 1e-3, 2), (1000, 1e-9, 2), (3000, 1, 40)],
)
def test_networks_grown_over_many_kernel_calls_are_simple_and_in_order(n, p, m):
    edges = es.grow(n, p=p, m=m, rng=1).edges.astype(np.int64)
    low, high = edges.min(axis=1), edges.max(axis=1)
    assert np.all(low < high)
    assert np.all(np.diff(np.sort(low * n + high)) > 0)
    newest = np.maximum.accumulate(high)
    arrivals = np.searchsorted(newest, np.arange(m + 1, n))
    assert np.all(edges[arrivals[:, None] + np.arange(m), 0] == np.arange(m + 1, n)[:, None])
    assert arrivals[-1] + m == len(edges)


def test_tiny_p_gives_a_clique_and_one_newcomer():
    assert es.grow(200, p=1e-300, m=2, rng=1).n_edges == 199 * 198 // 2 + 2

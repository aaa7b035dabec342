import numpy as np
import pytest

from edgesat.engine.ensemble import ensemble
from edgesat.errors import ParameterError
from edgesat.paper.theory.closure import solve_closure
from edgesat.paper.theory.continuity import distribution_gap


def literal_links(n, p, m, substeps=40):
    """One row for every node, and Euler's method."""
    links = 1 - np.eye(m + 1)
    while len(links) < n:
        for _ in range(substeps):
            shares = links.sum(axis=0) / links.sum()
            links += 2 * (1 - p) / p * np.outer(shares, shares) * (1 - links) / substeps
            np.fill_diagonal(links, 0)
        newcomer = m * links.sum(axis=0) / links.sum()
        links = np.pad(links, (0, 1))
        links[-1, :-1] = links[:-1, -1] = newcomer
    return links


def test_cohorts_match_the_closure_solved_node_by_node():
    links = literal_links(150, 0.1, 2)
    degrees = links.sum(axis=0)
    closure = solve_closure(150, p=0.1, m=2)
    assert closure.n_edges == pytest.approx(links.sum() / 2, rel=0.005)
    assert solve_closure(150, p=0.105, m=2).n_edges != pytest.approx(links.sum() / 2, rel=0.005)
    saturation = (degrees + links @ degrees) / degrees.sum()
    np.testing.assert_allclose(closure.saturation(degrees, 150), saturation, rtol=0.02)


def test_distribution_matches_simulation_and_not_a_near_miss():
    simulated = ensemble(1000, p=1 / 24, m=2, replicates=300, rng=1).degree_distribution
    assert (
        distribution_gap(solve_closure(1000, p=1 / 24, m=2).degree_distribution, simulated) < 0.02
    )
    assert (
        distribution_gap(solve_closure(1000, p=1 / 16, m=2).degree_distribution, simulated) > 0.02
    )


@pytest.mark.parametrize("m", [1, 2, 10])
def test_without_inside_edges_the_count_is_exact(m):
    closure = solve_closure(500, p=1, m=m)
    assert closure.n_edges == pytest.approx(m * (m + 1) / 2 + m * (500 - m - 1))


def test_as_p_vanishes_all_but_the_last_node_form_a_clique():
    assert solve_closure(20, p=1e-4, m=2).n_edges == pytest.approx(19 * 18 / 2 + 2)


def test_saturation_rises_with_degree_and_is_full_at_the_largest_possible():
    closure = solve_closure(400, p=1 / 12, m=3)
    curve = closure.saturation(np.arange(1.0, 400), 400)
    assert curve[0] > 0
    assert (np.diff(curve) >= 0).all()
    assert curve[-1] == pytest.approx(1)


def test_a_hundred_times_the_nodes_takes_under_three_times_the_cohorts():
    small, large = (len(solve_closure(n, p=1 / 6, m=2).times) for n in (1000, 100_000))
    assert large < 3 * small


def test_times_that_were_not_solved_are_refused():
    with pytest.raises(ParameterError, match="from 3 to 50"):
        solve_closure(50, p=0.5, m=2).edge_count(51)

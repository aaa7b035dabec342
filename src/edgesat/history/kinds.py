"""What the kinds of event show by themselves: inside edges and teams."""

import numpy as np
from scipy import special

from edgesat.history.effects import Size, Z
from edgesat.history.events import LEFT_BY_TEAMS, NEWCOMER, START, STRAY_SHARE, Events
from edgesat.mechanisms.inside import INSIDE
from edgesat.mechanisms.teams import TEAMS
from edgesat.network import IntArray
from edgesat.support.estimate import LEVEL, Estimate

_FEWEST_EDGES = 15


def judge_kinds(events: Events) -> tuple[dict[str, Size], set[str], dict[str, str]]:
    """Return their shares of the edges after the start, which are needed, and any doubts."""
    counted = events.use != START
    sizes = np.diff(events.edge_bounds)[counted]
    total, clear = int(sizes.sum()), events.clear_inside
    if total < _FEWEST_EDGES:
        return {}, set(), {}
    inside = _share(sizes[(events.paired & (events.use != NEWCOMER))[counted]], sizes)
    teams = _share(np.array([*map(len, events.teams.groups)], int), sizes)
    least_clear = special.betaincinv(clear, total - clear + 1, LEVEL / 2) if clear else 0
    among_existing = sizes[np.diff(events.nodes)[counted] == 0].sum()
    needed, doubts = {TEAMS.name} if events.teams.real else set(), {}
    if least_clear > (LEFT_BY_TEAMS if events.teams.real else STRAY_SHARE):
        needed.add(INSIDE.name)
    elif events.teams.real and among_existing > 2 * STRAY_SHARE * total:
        doubts[INSIDE.name] = "Existing nodes become linked, but perhaps only as members of teams."
    elif len(np.unique(events.times[counted])) <= 2:
        doubts[INSIDE.name] = "With so few time stamps, later edges pass for a newcomer's own."
    if not events.teams.real and teams.low > 0 and teams.high >= TEAMS.effect.small:
        doubts[TEAMS.name] = "Small cliques form at once, but hardly more often than in succession."
    shares = {
        each.name: Size(
            share, float(each.name in needed or share.high >= each.effect.small), each.effect.small
        )
        for each, share in ((INSIDE, inside), (TEAMS, teams))
    }
    return shares, needed, doubts


def _share(part: IntArray, sizes: IntArray) -> Estimate:
    """The share of edges in some events, with Wilson's interval for edges that come in clumps."""
    total, taken, own = sizes.sum(), part.sum(), np.sum(part**2)
    share = taken / total
    spread = ((1 - share) ** 2 * own + share**2 * max(np.sum(sizes**2) - own, 0)) / total**2
    count = (
        share * (1 - share) / spread if spread > 0 and share < 1 else total**2 / np.sum(sizes**2)
    )
    centre = (share + Z**2 / 2 / count) / (1 + Z**2 / count)
    reach = Z * np.sqrt(share * (1 - share) / count + Z**2 / 4 / count**2) / (1 + Z**2 / count)
    low, high = (0.0 if share == 0 else centre - reach), (1.0 if share == 1 else centre + reach)
    return Estimate(estimate=float(share), low=float(low), high=float(high))

"""What column headings say: which columns hold the ends of an edge, and which do not."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import product

_pairs = re.compile(r"(\w+)/(\w+)").findall
# Best first: a table with both source/target and start/end means the former.
_ROLES = _pairs("""
    source/target from/to src/dst src/dest src/tgt src/trg src/target source/destination
    source/dest source/sink origin/destination origin/dest pre/post presynaptic/postsynaptic
    sender/receiver sender/recipient ego/alter bait/prey predator/prey consumer/resource
    parent/child actor/recipient actor/receiver actor/target winner/loser tf/target
    regulator/target citing/cited follower/followee follower/followed caller/callee
    exporter/importer head/tail quelle/ziel von/nach
    origen/destino source/cible
""")
# Headings of two different kinds of node, which may each be numbered from 1.
_MODES = _pairs("""
    plant/pollinator plant/visitor plant/animal plant/insect host/parasite host/virus drug/target
    author/paper author/article author/publication actor/movie actor/film user/item user/movie
    user/product customer/product person/event person/group member/group individual/group
    student/course site/species gene/disease director/board director/company word/document
""")
_MARKS = _pairs("1/2 a/b 0/1 i/j u/v x/y one/two first/second left/right")
_ENDS = _ROLES + _MODES + _MARKS
_NODE_WORDS = """
    node vertex id name label protein gene interactor symbol neuron cell person individual animal
    actor user author character species behaviou?r state word airport city country partner item
    level
"""
_ROLE_WORDS = {word for pair in _ROLES + _MODES for word in pair}
_NODE = re.compile(f"({'|'.join(_NODE_WORDS.split())})*")
_PREFERRED_STEMS = ("", "node", "protein", "biogrididinteractor")
WEIGHT = re.compile(r"(edge)?weights?.{0,3}|gewicht|poids|peso")
# Best first: STRING has many scores, and means the combined one.
_WEIGHTS = [
    WEIGHT,
    re.compile("combinedscore"),
    re.compile(
        r".*(weight|score|count)s?|values?|strength|rating|synapses|freq(uency)?|[nrw]|rho|sri|hwi"
        r"|cor(r|relation)?|similarity|association|(n|num|numberof)?(visits|interactions|contacts)"
    ),
]
_ATTRIBUTE = re.compile(
    r"(date)?time(stamp|set)?|date|year|month|week|day|step|ts?|(edge|interaction)?type|interaction"
    r"|relation(ship)?|layer|sign|duration|distance|(edge|row)(id)?|index|unnamed0|key|notes?"
    r"|comments?|selected|degrees?|(start|end|stop)(time|date|frame)|t(ime)?(start|end|stop)"
    r"|age|sex|gender|grade|"
)
_TOTAL = r"(grand|row|col|column)?(totals?|sums?)(g[eé]n[eé]ral|result)?|gesamt\w*|summe|σ"
_OTHER = re.compile(r"(in|out)?degrees?|sizes?|acts?|syllables?|events?|bouts?|.*(name|id)")


def plain(heading: str) -> str:
    """Return a heading without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", heading.casefold())


def weight_columns(headings: Sequence[str]) -> list[int]:
    """The columns that are headed as weights or counts, of the best kind found."""
    ranks = ([i for i, h in enumerate(headings) if words.fullmatch(plain(h))] for words in _WEIGHTS)
    return next(filter(None, ranks), [])


def names_role(heading: str) -> bool:
    """Whether a heading says that its column is an edge's end, as a mere mark like A does not."""
    return plain(heading).startswith((*_ROLE_WORDS, "node"))


def names_two_modes(one: str, other: str) -> bool:
    """Whether two headings name different kinds of node, as ``plant_id`` and ``Pollinator`` do."""
    words = tuple(re.sub(r"(id|name|species)$", "", plain(h)) or plain(h) for h in (one, other))
    return words in _MODES or words[::-1] in _MODES


def is_attribute(heading: str) -> bool:
    """Whether a column with this heading describes a row and cannot hold nodes."""
    return bool(weight_columns([heading])) or bool(_ATTRIBUTE.fullmatch(plain(heading)))


def is_total(label: str) -> bool:
    """Whether this is how spreadsheets and R label a total."""
    return bool(re.fullmatch(_TOTAL, plain(label)))


def is_summary(label: str) -> bool:
    """As `is_total`, with the words that may as well be names."""
    return is_total(label) or label.lower() in ("all", "count", "mean", "average")


def is_heading(cell: str) -> bool:
    """Whether this is a word that usually heads a column."""
    word = plain(cell)
    known = word in _ROLE_WORDS or _NODE.fullmatch(word) or _OTHER.fullmatch(word)
    return len(word) > 1 and bool(known or is_attribute(word))


def only_count(labels: Sequence[str]) -> bool:
    """Whether labels only count, like 1, 2, 3 or V1, V2, V3."""
    bare = [re.sub(r"(?i)^(V|X|col(umn)?[_ ]?)", "", label) for label in labels]
    return any(bare == [str(i + start) for i in range(len(bare))] for start in (0, 1))


def series(headings: Sequence[str]) -> list[int]:
    """The longest run of columns whose headings differ only in a mark: friend1, friend2."""
    stems = [plain(re.sub(r"\d+(st|nd|rd|th)?|[\W_][a-zA-Z]$", "", x)) for x in headings[:200]]
    best, count = max(Counter(filter(None, stems)).items(), key=lambda x: x[1], default=("", 0))
    return [i for i, stem in enumerate(stems) if stem == best and count > 1]


def heads_lists(row: Sequence[str], below: Sequence[str]) -> bool:
    """Whether a row such as ``id,friend1,friend2`` numbers a word, as the names below do not."""
    if not (run := series(row)) or len(run) == len(row):
        return False
    stem = re.sub(r"\d+", "#", plain(row[run[-1]]))
    return "#" in stem and stem not in (re.sub(r"\d+", "#", plain(cell)) for cell in below)


def endpoint_pairs(headings: Sequence[str], *, any_stem: bool = False) -> list[tuple[int, int]]:
    """Return the pairs of columns that are named as an edge's two ends, of the best kind found.

    Such headings differ in a role (``from_id``, ``to_id``) or a mark (``Gene A``, ``Gene B``).
    What is left, the stem, must be a word for a node: ``score1`` and ``score2`` are no pair.

    >>> endpoint_pairs(["Weight", "Target", "Source"])
    [(2, 1)]
    """
    words = [plain(heading) for heading in headings[:100]]
    ranked: dict[tuple[bool, bool, int], list[tuple[int, int]]] = {}
    for (rank, (first, second)), (i, word) in product(enumerate(_ENDS), enumerate(words)):
        if first not in word:
            continue
        stem = word.removesuffix(first) if word.endswith(first) else word.removeprefix(first)
        other = stem + second if word.endswith(first) else second + stem
        counts = first.isdigit() and sum(x.rstrip("0123456789") == stem for x in words) > 2
        named = any_stem or stem in _PREFERRED_STEMS or _NODE.fullmatch(stem)
        if named and stem != word and not counts and (stem or first not in ("0", "1", "a")):
            # Any role beats any mark; among either, a bare heading beats one with a stem.
            key = (first, second) in _MARKS, stem not in _PREFERRED_STEMS, rank
            for j in (j for j, each in enumerate(words) if each == other):
                ranked.setdefault(key, []).append((i, j))
    return ranked[min(ranked)] if ranked else []

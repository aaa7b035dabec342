"""Read UCINET's DL files. igraph reads none that has two modes, halves or labelled sides."""

import re
from dataclasses import replace

import numpy as np

from edgesat.errors import InputError
from edgesat.io.formats.lists import Row, node_number, number, read_links
from edgesat.io.options import Request
from edgesat.io.records import Records, check_node_count, distinct_names, matrix_records

_WORD = re.compile(r'"([^"\n]*)"|([^\s,]+)')
_SECTION = re.compile(r"(?i)\b(?:(row|col(?:umn)?|matrix|level) +)?labels *(embedded *:?|:)")
_FORMAT = re.compile(r"(?i)format[\s=]+(\w+)")
# For rows and columns: how many there are, their labels, and whether those stand among the data.
_Axes = tuple[tuple[int, int], list[list[str]], list[bool]]


def read_dl(text: str, request: Request) -> Records:
    """Read a full or half matrix, an edge list or a node list. Several relations are merged."""
    head, *body = re.split(r"(?i)\bdata *:", text, maxsplit=1)
    counts = re.findall(r"(?i)\b(n[rcm]?)[\s=]+(\d{1,18})", head)
    sizes = {key.lower(): int(count) for key, count in reversed(counts)}
    shape = sizes.get("nr", sizes.get("n", 0)), sizes.get("nc", sizes.get("n", 0))
    if not (body and all(shape)):
        raise InputError("a DL file needs N=, or NR= and NC=, and then DATA:")
    check_node_count(sum(shape))
    format = (_FORMAT.findall(head) or ["fullmatrix"])[0].lower()
    parts = _SECTION.split(_FORMAT.sub("", head))[1:]
    labels: list[list[str]] = [[], []]
    embedded = [False, False]
    for side, mark, listed in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        for axis in {"": (0, 1), "row": (0,), "col": (1,)}.get((side or "").lower()[:3], ()):
            embedded[axis] |= mark != ":"
            labels[axis] = _words(listed) if mark == ":" else labels[axis]
    lines = enumerate(body[0].split("\n"), head.count("\n") + 1)
    rows = [(line, words) for line, row in lines if (words := _words(row)) not in ([], ["!"])]
    same = bool(labels[0]) and labels[0] == labels[1] and shape[0] == shape[1]
    two_mode = request.has_modes or format.endswith("2") or ("nr" in sizes and not same)

    if re.fullmatch(r"(edgelist|nodelist|el|nl)[12]?", format):
        found = _from_lists(rows, format[0] == "e", two_mode, (shape, labels, embedded))
    elif re.fullmatch(r"fullmatrix|fm|(upper|lower)half|uh|lh", format):
        offset = bool(re.search(r"(?i)diagonal[\s=]+absent", head))
        i, j = np.indices(shape if shape[0] * shape[1] <= 4 * len(text) else (1, 1), sparse=True)
        keep = {"u": j - i, "l": i - j}.get(format[0], abs(i - j)) >= offset
        matrix = _from_matrix(rows, keep, sizes.get("nm", 1), (shape, labels, embedded))
        found = matrix_records(matrix, "", replace(request, two_mode=two_mode))
        found = found if format[0] == "f" else replace(found, directed=False)
    else:
        raise InputError(f"the DL format {format} is not read; save it as a fullmatrix")
    names = labels[0] + labels[1] if found.first_mode is not None else labels[0] or labels[1]
    named = len(names) == found.n_nodes and all(distinct_names(each) is not None for each in labels)
    return replace(found, reading=f"UCINET DL, {format}", names=names if named else None)


def _words(text: str) -> list[str]:
    return [quoted or bare for quoted, bare in _WORD.findall(text)]


def _from_matrix(rows: list[Row], keep: np.ndarray, layers: int, axes: _Axes) -> np.ndarray:
    """Sum the layers' sizes of entry. Labels among the entries are put in `labels`."""
    shape, labels, embedded = axes
    words = [(word, line) for line, row in rows for word in row]
    size = int(keep.sum()) + embedded[0] * shape[0] + embedded[1] * shape[1]
    if keep.shape != shape or not layers or len(words) != layers * size:
        raise InputError(f"its {len(words):,} entries do not fill a {shape[0]}×{shape[1]} matrix")
    matrix, stream = np.zeros((layers, *shape)), iter(words)
    for layer in matrix:
        labels[1] = [next(stream)[0] for _ in range(shape[1])] if embedded[1] else labels[1]
        side = []
        for row, places in zip(layer, keep, strict=True):
            side += [next(stream)[0]] if embedded[0] else []
            row[places] = [number(*next(stream)) for _ in range(places.sum())]
        labels[0] = side or labels[0]
    if labels[0] != labels[1] and sorted(labels[0]) == sorted(labels[1]):
        matrix = matrix[:, :, [labels[1].index(label) for label in labels[0]]]
    return np.asarray(matrix[0] if layers == 1 else np.nansum(np.abs(matrix), axis=0))


def _from_lists(rows: list[Row], weighted: bool, two_mode: bool, axes: _Axes) -> Records:
    shape, labels, embedded = axes[0], axes[1], any(axes[2])
    known = [{name.casefold(): i for i, name in enumerate(each)} for each in labels]

    def node(word: str, line: int, axis: int) -> int:
        axis *= two_mode
        if embedded and word.casefold() not in known[axis]:
            known[axis][word.casefold()] = len(labels[axis])
            labels[axis].append(word)
        word = str(known[axis][word.casefold()] + 1) if embedded else word
        return axis * shape[0] + node_number(word, line, shape[axis])

    links, n_nodes = read_links(rows, node, not weighted), shape[0] + two_mode * shape[1]
    for axis in range(1 + two_mode if embedded else 0):
        labels[axis] += [f"node {i + 1}" for i in range(len(labels[axis]), shape[axis])]
    first_mode = np.arange(n_nodes) < shape[0] if two_mode else None
    return Records(n_nodes, links[:, :2], "", weights=links[:, 2], first_mode=first_mode)

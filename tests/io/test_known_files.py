import csv
from pathlib import Path

import pytest

from edgesat.cli.options import as_flag
from edgesat.errors import InputError
from edgesat.io.reader import read
from edgesat.measure.description import describe
from edgesat.support.keywords import spelled_by
from tests.io.graphs import keywords, pairs

INPUTS = Path(__file__).parent / "inputs"
MESSAGES = {
    "three_by_three_edges.txt": 'format="edges" or format="matrix"',
    "one_endpoint_missing.csv": "line 3 has no node",
    "negative_degree.txt": "line 3 has a negative degree",
    "empty.csv": "the file is empty",
    "correlations.csv": "nearly every pair .* threshold with min_weight=",
    "two_digit_years.csv": "line 2: .* the year first",
    "month_and_year.csv": "line 2: '11.2021' may be a date or a number",
}
# For each file that could be read in two ways, the advice that gives its expected result.
ADVICE = {
    "sep_line.csv": "--split nothing",
    "nominations.csv": "--format adjlist --columns 1,2,3,4",
    "dyads_two_relations.csv": "--columns 1,2,3,4",
    "siena_codes.dat": "--missing 9,10",
    "pafit_isolates.txt": "--missing -1",
    "targets_in_cell.csv": "--split ';'",
    "authors_scopus.csv": "--split ';'",
    "proximity_na.csv": "--missing NA",
    "hidden_sheet.xlsx": "--columns Wer,Wen",
    "column_named_degree.csv": "--format edges",
    "separator_in_note.csv": "--format csv",
}


def listed(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def describe_listed(folder, row):
    return describe(read(folder / row["file"], **keywords(row["options"])))


@pytest.mark.parametrize("row", listed(INPUTS / "kinds/EXPECTED.tsv"), ids=lambda row: row["file"])
def test_each_kind_of_table_gives_its_expected_result(row):
    path, options = INPUTS / "kinds" / row["file"], keywords(row["options"])
    if row["file"] in MESSAGES:
        assert row["or_error"] or row["nodes"] == "error"
        with pytest.raises(InputError, match=MESSAGES[row["file"]]):
            read(path, **options)
        return
    if row["file"] in ADVICE and row["or_error"]:
        with spelled_by(as_flag), pytest.raises(InputError, match=ADVICE[row["file"]]):
            read(path, **options)
        options |= keywords(ADVICE[row["file"]])
    data = read(path, **options)
    assert (data.n_nodes, data.n_edges) == (int(row["nodes"]), int(row["edges"]))
    key, _, value = row["also"].partition("=")
    assert key != "name" or value in data.names
    assert key != "first" or pairs(data)[0] == tuple(value.split())


@pytest.mark.parametrize("row", listed(INPUTS / "EXPECTED.tsv"), ids=lambda row: row["file"])
def test_each_known_fault_gives_its_expected_result(row):
    if row["nodes"] == "error":
        with pytest.raises(InputError, match=MESSAGES[row["file"]]):
            describe_listed(INPUTS, row)
        return
    found = describe_listed(INPUTS, row)
    for key in ("nodes", "edges", "max_degree"):
        assert getattr(found, key) == int(row[key])


def test_corpus_reads_to_its_listed_counts(corpus):
    wrong = {}
    for row in listed(corpus / "MANIFEST.tsv"):
        found = describe_listed(corpus, row)
        assert found.nodes > 0
        for key in ("nodes", "edges", "max_degree", "isolated"):
            if row[key] and getattr(found, key) != int(row[key]):
                wrong[row["file"], key] = getattr(found, key), int(row[key])
    assert not wrong


def test_corpus_files_that_begin_with_an_id_or_a_time_give_no_other_graph(corpus):
    biogrid = read(corpus / "networks/biogrid_herpesvirus8.tab2.txt")
    assert (biogrid.n_nodes, biogrid.n_edges) == (714, 687)
    with pytest.raises(InputError, match="columns="):
        read(corpus / "temporal/High-School_data_2013.csv.gz")

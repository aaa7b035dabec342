"""Published findings on networks whose nodes have attributes, and larger ones from one command."""

import math
import re
import time

import pytest

import edgesat as es
from tests.corpus import CORPUS

FOLDER = CORPUS / "attributed"
pytestmark = pytest.mark.skipif(not FOLDER.exists(), reason="the corpus is absent")


def fitted(name, edges=None, **options):
    edges, began = (
        edges if edges is not None else next(FOLDER.glob(f"{name}_edges.*")),
        time.process_time(),
    )
    result = es.fit(edges, node_table=FOLDER / f"{name}_nodes.csv", **options, rng=1, workers=1)
    print(f"\n{name}, {time.process_time() - began:.1f} s\n{result}")
    for key, each in result.attributes.items():
        print(key, each.effect, each.sociality and each.sociality.effect)
    return result


def is_shown(answer):
    return answer.needed == "yes" and answer.effect.estimate > 0


def test_faux_mesa():
    found = fitted("faux_mesa", attributes="Grade,Race,Sex").attributes
    assert all(map(is_shown, found.values()))
    assert found["Grade"].effect.low > max(found[name].effect.high for name in ("Race", "Sex"))


def test_lazega():
    found = fitted(
        "lazega_partners", attributes="practice,gender,office", born="seniority"
    ).attributes
    assert is_shown(found["practice"])
    assert is_shown(found["office"])
    assert found["gender"].effect.low < 1.14 < found["gender"].effect.high
    assert found["seniority"].sociality.effect.estimate > 0


def test_uk_faculty():
    found = fitted("ukfaculty", attributes="Group", directed=True).attributes["Group"]
    assert is_shown(found)
    assert found.sociality.needed != "yes"


def test_sampson():
    import polars as pl

    last = pl.read_csv(FOLDER / "sampson_edges.csv").filter(pl.col("wave") == 3).drop("wave")
    answer = fitted("sampson", last, directed=True).mechanisms["reciprocity"]
    low, high = map(float, re.search(r"as likely \((\S+) to (\S+)\)", answer.reason).groups())
    assert 1 < low < math.exp(2.31) < high
    assert is_shown(answer)


@pytest.mark.parametrize("name", ["scimet", "hepth"])
def test_citations_are_a_history(name):
    assert fitted(name, born="year", directed=True).findings.history


def test_airports():
    assert is_shown(fitted("usairports", position="lat,lon", directed=True).attributes["distance"])


def test_neurons():
    found = fitted("celegans279", position="x,y,z", born="birth_min").attributes
    assert is_shown(found["distance"])


def test_departments():
    edges = CORPUS / "networks" / "email-Eu-core.txt"
    found = fitted("email_eu_core", edges, attributes="department", directed=True).attributes
    assert (found["department"].reading, is_shown(found["department"])) == ("categories", True)

"""When a name has become wrong."""

import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse

from commonality_spark.core.vocabulary import Vocabulary
from commonality_spark.lineage.names import steady_names, withdrawn_names
from commonality_spark.lineage.traits import Traits
from commonality_spark.text.analyser import Analyser

TERMS = pa.array(["flood", "dam", "burst", "rain", "vote"])
WEIGHTS = sparse.csr_array(np.array([[3, 3, 2, 1, 0]], np.float32))


@pytest.mark.parametrize(
    ("earlier", "judged", "events", "expected"),
    [
        ("Rain and flood", True, 1, "Rain and flood"),
        ("Rain before the vote", True, 1, "Dam burst"),
        ("Rain before the vote", False, 1, "Rain before the vote"),
        ("Rain and flood after vote", True, 1, "Rain and flood after vote"),
        ("Rain and flood after vote", True, 4, "Dam burst"),
        (None, False, 1, "Dam burst"),
    ],
)
def test_a_name_stays_while_it_fits(earlier, judged, events, expected):
    vocabulary = Vocabulary(TERMS, TERMS, np.ones(5), np.zeros(5))
    traits = Traits.heaviest(TERMS, WEIGHTS)
    names = steady_names(
        ["Dam burst"],
        [earlier],
        np.array([judged]),
        np.array([events]),
        traits,
        Analyser(),
        vocabulary,
    )
    assert names == [expected]


def test_a_name_goes_with_the_article_that_it_may_quote():
    names = pa.chunked_array([["Dam bursts"] * 4])
    gone = pa.table({"cluster": [1, 2, 3], "headline": ["UPDATE: DAM BURSTS!", "Rain", None]})
    assert withdrawn_names(np.arange(1, 5), names, gone).tolist() == [True, False, True, False]

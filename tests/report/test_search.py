"""Which headlines a search matches."""

import random
import re

import pyarrow as pa
import pytest

from commonality_spark.report.searching import holds_all, word_patterns


def matches(query, *headlines):
    return holds_all(pa.chunked_array([headlines]), word_patterns(query)).to_pylist()


@pytest.mark.parametrize(
    ("query", "found", "missed"),
    [
        ("AIG", "Ex-AIG chief sued", "Craig to step down"),
        ("aig", "AIG’s loss widens", "Campaign ends"),
        ('"Madoff arrested"', "Bernard Madoff, 70, is arrested", "Madoff under house arrest"),
        ("“arrested,Madoff”", "MADOFF ARRESTED", "Madoff jailed"),
        ("Moody's", "Moody’s cuts Greece", "Moody markets"),
        ("Moody’s", "Moodys cuts Greece", "Moody, sad markets"),
        ("moodys", "Moody's cuts Greece", "Moodyson cuts"),
        ("1,150", "Gold passes 1150", "Gold up 1 to 150"),
        ("1150", "Gold passes $1,150", "Gold passes $11,500"),
        ("S&P", "S&P 500 falls", "P and S"),
        ("U.S.", "US rates rise", "Bus fares rise"),
        ("nestle", "Nestlé buys Gerber", "Nestles in"),
        ("Nestlé", "NESTLE buys Gerber", "Nest"),
        ("(a+)*[", "Rated A+ again", "Rated AA"),
        ("газпром", "«Газпром» снизил цены", "Газпромбанк растёт"),
        ("भारत", "भारत की जीत", "भारतीय टीम"),
        ("地震", "四川发生地震造成伤亡", "震动地方"),
        ("東京、地震", "東京都で強い地震", "東京で火災"),
        ("AIG", "米ＡＩＧが赤字に", "米CRAIG氏"),
        ("ハハ", "ﾊﾊの日", "ハバナで会談"),
        ("삼성", "삼성이 발표했다", "삼서"),
        ("하", "하나", "한국"),
        ("น้ำท่วม", "เกิดน้ำท่วมใหญ่", "น้ำมัน"),
    ],
)
def test_whole_words_match(query, found, missed):
    assert matches(query, found, missed) == [True, False]


def test_plain_words_match_as_sets_do():
    choose = random.Random(0)
    words = ["".join(choose.choices("abAB", k=choose.randint(1, 3))) for _ in range(30)]
    headlines = [
        "".join(
            word + choose.choice([" ", ", ", "-", "” “", ": "]) for word in choose.sample(words, 5)
        )
        for _ in range(200)
    ]
    for _ in range(30):
        query = choose.sample(words, choose.randint(1, 2))
        wanted = set(map(str.lower, query))
        expected = [wanted <= set(re.findall("[ab]+", text.lower())) for text in headlines]
        assert matches(" ".join(query), *headlines) == expected

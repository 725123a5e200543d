import json
from collections import Counter
from datetime import date, timedelta
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from benchmarks.corpora import article_table, index_table
from benchmarks.inline import InlineEngine
from commonality_spark.clustering.result import NO_ARTICLE, Clustering
from commonality_spark.core.placement import Placement
from commonality_spark.core.placer import Placer
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.profiles import Profiles
from commonality_spark.describe.members import Members
from commonality_spark.describe.table import describe_clusters
from commonality_spark.text.analyser import Analyser

SAMPLE = Path(__file__).parents[2] / "examples" / "news.jsonl"
NEWS = [json.loads(line) for line in SAMPLE.read_text(encoding="utf-8").splitlines()]
EVENTS = sorted({row["label"] for row in NEWS if not row["label"].startswith("one-off")})
FOOTER = "Read more about Storm Odile, the River Tarn flood and Millbrook evacuated on our site."


def described(
    rows, events=EVENTS, engine=None, blocks=1, language="en", parents=None, footer=False
):
    """Rows by event, for clusters that are the labels, so that no method's tuning matters."""
    engine, analyser, table = engine or InlineEngine(), Analyser(language), article_table(rows)
    index = index_table(engine, table, blocks, analyser)
    whole = index_table(InlineEngine(), table, 1, analyser).blocks.collect()[0]
    labels = table["label"].to_pylist()
    cluster = np.array([events.index(x) if x in events else -1 for x in labels], np.int32)
    none = np.empty(0, np.int32)
    placement = Placement(cluster, np.ones(len(rows)), none, none, none, none)
    hashes, uses = np.unique(whole.hashes, return_counts=True)
    preparation = Preparation(boilerplate=hashes[(uses > 10) & footer])
    profiles = shared_pairs(whole.sentences, cluster, len(events))
    placer = Placer(preparation, profiles, *np.zeros((2, len(events))))
    parents = np.arange(len(events)) if parents is None else np.array(parents)
    clustering = Clustering(placer, placement, np.full(len(rows), NO_ARTICLE), parents)
    parts = [table.take(np.arange(first, len(table), blocks)) for first in range(blocks)]
    ids = 100 + np.arange(len(events))
    found = describe_clusters(
        engine, engine.distribute(parts), index, clustering, analyser, ids, parents + 1
    )
    return dict(zip(events, found.to_pylist(), strict=True))


def shared_pairs(sentences, cluster, count):
    held = Counter()
    for article, owner in enumerate(cluster):
        sets = sentences.take(np.array([article])).as_sets()
        terms = np.split(sets.terms, sets.sentence_starts[1:-1])
        held.update({(*pair, owner) for each in terms for pair in combinations(each, 2)})
    entries = [(*key, n) for key, n in sorted(held.items()) if n > 1 and key[2] >= 0]
    first, second, owner, members = np.array(entries, np.int32).reshape(-1, 4).T.copy()
    return Profiles(count, first, second, owner, members.astype(np.float32), members, members)


def with_background(*articles):
    rows = [{"id": f"a{n}", "label": "it"} | article for n, article in enumerate(articles)]
    return rows + NEWS


@pytest.fixture(scope="module")
def sample():
    return described(NEWS)


@pytest.mark.parametrize("event", EVENTS)
def test_a_row_agrees_with_its_articles(sample, event):
    row, members = sample[event], {each["id"]: each for each in NEWS if each["label"] == event}
    dates = sorted(date.fromisoformat(each["date"]) for each in members.values())
    step = timedelta(row["timeline_days"])
    periods = Counter(dates[0] + (day - dates[0]) // step * step for day in dates)
    prose = " ".join(f"{each['title']} {each['text']}" for each in members.values())

    assert (row["size"], row["first_date"], row["last_date"]) == (len(dates), dates[0], dates[-1])
    assert row["sources"] == len({each["source"] for each in members.values()})
    assert {each["date"]: each["articles"] for each in row["timeline"]} == periods
    assert all(phrase.lower() in prose.lower() for phrase in row["name"].split(", "))
    assert row["key_sentences"] and all(sentence in prose for sentence in row["key_sentences"])
    headlines = [members[each]["title"] for each in row["representative_ids"]]
    assert [each["headline"] for each in row["representatives"]] == headlines
    assert len(set(headlines)) == len(headlines) >= 3


def test_names_and_pairs_read_in_their_natural_order(sample):
    assert "Storm Odile" in sample["storm-odile"]["name"]
    assert "Northern Petrel" in sample["ferry-fire"]["name"]
    assert ["Halden", "Bank"] in sample["bank-breach"]["pairs"]
    assert "hackers" in sample["bank-breach"]["terms"]


@pytest.mark.parametrize("blocks", [3, 20])
def test_partitions_do_not_matter(sample, blocks):
    assert described(NEWS, blocks=blocks) == sample


def test_spark_gives_the_same_table(sample, engine):
    assert described(NEWS, engine=engine, blocks=2) == sample


def test_boilerplate_is_never_quoted():
    rows = [row | {"text": f"{row['text']} {FOOTER}"} for row in NEWS]
    assert FOOTER in " ".join(described(rows)["storm-odile"]["key_sentences"])
    assert FOOTER not in " ".join(described(rows, footer=True)["storm-odile"]["key_sentences"])


def test_a_parent_is_named_for_what_its_children_share():
    halves = [
        row | {"label": f"flood-{row['date'] > '2024-03-08'}"} if "Odile" in row["text"] else row
        for row in NEWS
    ]
    found = described(halves, ["flood-True", "cup-run", "flood-False"], parents=[1, 0, 1], blocks=2)

    assert found["flood-True"]["parent_name"] == found["flood-False"]["parent_name"]
    assert "Storm Odile" in found["flood-True"]["parent_name"]
    assert found["cup-run"]["parent_name"] == found["cup-run"]["name"]
    assert [row["related"] for row in found.values()] == [[102], [], [100]]


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("ZENTRA <ZTR> BUYS A BREWERY IN FRANCE", "Zentra buys a brewery in France"),
        ("Zentra buys a brewery in France - Daily Bugle", "Zentra buys a brewery in France"),
        ("Drinks | Zentra buys a brewery in France|beer", "Zentra buys a brewery in France"),
        ("[VIDEO] Zentra buys a brewery in France.", "Zentra buys a brewery in France"),
        ("eZentra buys a brewery in France", "eZentra buys a brewery in France"),
    ],
)
def test_a_headline_that_all_bear_out_is_the_name(title, name):
    text = "Drinks group Zentra buys a brewery in France for ten million francs, it said."
    rows = with_background({"title": title, "text": text}, {"title": title, "text": text})
    assert described(rows, ["it"])["it"]["name"] == name


def test_phrases_leave_out_numbers_dates_and_twin_words():
    stories = ["lifted rates", "chose a governor", "sold gold", "printed banknotes", "was hacked"]
    filler = [" ".join(f"{letter}x{other}" for other in "abcdefghijkl") for letter in "abcde"]
    rows = with_background(
        *(
            {"text": f"On Friday, 1987, the Bank of Zorvia {story}, Zorvian {words} say."}
            for story, words in zip(stories, filler, strict=True)
        )
    )
    assert described(rows, ["it"])["it"]["name"] == "Bank of Zorvia"


@pytest.mark.parametrize(
    ("subject", "name"),
    [
        ("Zorvia Motor Works <ZMW>", "Zorvia Motor Works"),
        ("Zorvia Motor Works (ZMW)", "Zorvia Motor Works"),
        ("<Zorvia Motors>", "Zorvia Motors"),
    ],
)
def test_brackets_stay_out_of_phrases(subject, name):
    filler = [" ".join(f"{letter}x{other}" for other in "abcdefghijkl") for letter in "abcde"]
    rows = with_background(
        *({"title": words, "text": f"As {words[:3]} of {subject} {words}."} for words in filler)
    )
    assert described(rows, ["it"])["it"]["name"] == name


def test_japanese_names_are_written_without_spaces():
    pytest.importorskip("sudachipy")
    texts = [
        "北浜空港で旅客機が滑走路を外れ、乗客三人が軽いけがをした。警察は操縦士から話を聞いている。",
        "国の調査官は朝から北浜空港に入り、破損した車輪や照明設備を詳しく調べ、記録装置を回収した。",
        "閉鎖が続いていた北浜空港は夕方に再開し、足止めされた観光客や会社員が窓口に長い列を作った。",
    ]
    rows = [{"id": str(n), "label": "it", "text": text} for n, text in enumerate(texts)]
    assert described(rows, ["it"], language="ja")["it"]["name"].startswith("北浜空港")


def test_an_acronym_does_not_make_a_japanese_headline_capitals():
    pytest.importorskip("sudachipy")
    title = "週末はPCを点検して快適に使おう"
    rows = [{"id": id, "label": "it", "title": title, "text": "PCを使う。"} for id in "ab"]
    assert described(rows, ["it"], language="ja")["it"]["name"] == title


def test_given_terms_are_shown_as_given():
    rows = [
        {"id": str(n), "label": "it", "sentences": [["The", "running_dogs", f"w{n}"], [None, ""]]}
        for n in range(3)
    ]
    row = described(rows, ["it"])["it"]
    assert row["name"] == row["key_sentences"][0] == "The running_dogs w0"
    assert (row["first_date"], row["timeline"], row["sources"]) == (None, [], 0)
    assert row["commonality"] == pytest.approx(4 / 9)


def test_clusters_of_nothing_or_one_article_are_described():
    rows = [{"id": "a", "label": "empty", "text": ""}, NEWS[0] | {"label": "one"}]
    found = described(rows, ["empty", "none", "one"], blocks=2)

    assert [row["size"] for row in found.values()] == [1, 0, 1]
    assert [row["name"] for row in found.values()] == ["(no words)"] * 2 + [NEWS[0]["title"]]
    assert {row["commonality"] for row in found.values()} == {None}


@pytest.mark.parametrize("size", [1, 19, 20, 21, 39, 1000])
def test_the_sample_is_even_and_starts_with_the_best(size):
    members = Members(np.arange(size), np.zeros(size, np.int32))
    chosen = members.spread(20).article
    assert (chosen[0], len(chosen)) == (0, min(size, 20))
    assert np.ptp(np.diff(chosen, append=size)) <= 1

import sys
import time
import timeit
import unicodedata
from functools import partial

import pytest

from benchmarks.corpora import article_table
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.errors import InputError
from commonality_spark.indexing.language import choose_analyser
from commonality_spark.settings.analysis import STEMMED, UNSTEMMED, AnalysisSettings
from commonality_spark.text.analyser import Analyser
from commonality_spark.text.languages import language_of

TEXTS = {
    "en": "The river flooded the old town on Monday. Many houses were damaged, and the mayor "
    "asked the government for help.",
    "de": "Der Fluss hat am Montag die Altstadt überflutet. Viele Häuser wurden beschädigt, und "
    "der Bürgermeister bat die Regierung um Hilfe.",
    "hi": "सोमवार को नदी में बाढ़ आ गई। कई घरों को नुकसान हुआ और सरकार से मदद मांगी गई।",
    "ja": "月曜日に川が氾濫した。多くの家が壊れ、市長は政府に支援を求めた。",
    "zh": "星期一河水淹没了老城。许多房屋受到损坏，市长请求政府提供帮助。",
}


@pytest.fixture
def segmenters():
    pytest.importorskip("sudachipy")
    pytest.importorskip("rjieba")


def table_of(texts):
    return article_table([{"id": f"{i:04}", "text": text} for i, text in enumerate(texts)])


def terms_of(analyser, table):
    """Articles as sentences of terms."""
    text = analyser.analyse(table)
    found, terms = text.term_sentences(), text.terms.to_pylist()
    starts, firsts = found.sentence_starts, found.article_starts
    sentences = [
        [terms[term] for term in found.terms[starts[i] : starts[i + 1]]]
        for i in range(len(starts) - 1)
    ]
    return [sentences[firsts[i] : firsts[i + 1]] for i in range(len(found))]


def flat_terms(language, text, **options):
    (article,) = terms_of(Analyser(language, **options), table_of([text]))
    return [term for sentence in article for term in sentence]


def chosen(texts, blocks=1):
    engine, table = InlineEngine(), table_of(texts)
    parts = [table.filter([i % blocks == b for i in range(len(table))]) for b in range(blocks)]
    return choose_analyser(engine, engine.distribute(parts), AnalysisSettings())


def test_japanese_gives_dictionary_forms_or_nouns(segmenters):
    text = "３月に古い橋が壊れたことを市長は発表した。"
    assert flat_terms("ja", text) == ["3月", "古い", "橋", "壊れる", "市長", "発表"]
    assert flat_terms("ja", text, nouns_only=True) == ["3月", "橋", "市長", "発表"]


@pytest.mark.parametrize(
    "filler", ["地震の被害と" * 9000, "ﷺ" * 9000, "あ、" * 20000], ids=range(3)
)
def test_a_sentence_over_sudachis_limit_is_read_to_its_end(segmenters, filler):
    assert flat_terms("ja", filler + "、津波")[-1] == "津波"


@pytest.mark.parametrize(("language", "word"), [("ja", "地震"), ("zh", "政府")])
def test_a_link_gives_no_terms(segmenters, language, word):
    assert flat_terms(language, f"https://example.com/apps/details?id=12{word}") == [word]


def test_chinese_is_segmented(segmenters):
    assert flat_terms("zh", "市长请求了政府的帮助。") == ["市长", "请求", "政府", "帮助"]


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("de", "die Häuser", "das Haus"),
        ("de", unicodedata.normalize("NFD", "für Häuser"), "Häu\u00adser"),
        ("fr", "l’église d'Orléans", "les églises Orléans"),
        ("it", "dell'università", "università"),
        ("tr", "İSTANBUL'da IRMAK", "istanbul ırmak"),
        ("ru", "и домами", "дома"),
        ("hi", "लड़कियों को", "लड़की"),
        ("ar", "المَدْرَسَة", "المدرسة"),
        ("ta", "பள்ளிகள்", "பள்ளி"),
    ],
)
def test_forms_of_a_word_give_one_term(language, one, other):
    assert flat_terms(language, one) == flat_terms(language, other) != []


@pytest.mark.parametrize("language", STEMMED + UNSTEMMED)
def test_every_offered_language_loads(language):
    assert len(flat_terms(language, "Zürich 2024")) == 2


@pytest.mark.parametrize("main", TEXTS)
def test_each_article_of_a_mixed_archive_is_analysed_in_its_own_language(segmenters, main):
    codes = [*TEXTS, main, *reversed(TEXTS)]
    texts = [TEXTS[code] for code in codes]
    analyser = chosen(texts)
    assert analyser == Analyser(main, detect=True)
    found = terms_of(analyser, table_of(texts))
    assert found == [terms_of(Analyser(code), table_of([TEXTS[code]]))[0] for code in codes]
    assert [len(analyser.sentences(None, text)) for text in texts] == list(map(len, found))


def test_given_sentences_keep_their_place_among_texts():
    rows = [{"id": "a", "sentences": [["X"]]}, {"id": "b", "text": "Floods"}, {"id": "c"}]
    assert terms_of(Analyser(detect=True), article_table(rows)) == [[["X"]], [["flood"]], []]


def test_the_main_language_does_not_depend_on_partitioning():
    texts = [TEXTS["de"], TEXTS["en"]] * 300
    assert len({chosen(texts, blocks) for blocks in (1, 2, 7)}) == 1


@pytest.mark.parametrize("text", ["qbbbc qbbbd qbbbh " * 20, "Shr 12 cts vs 9 cts", "\x00\x85", ""])
def test_what_is_no_language_stays_with_the_main_one(text):
    assert chosen([text]).language == "en"
    assert Analyser("de", detect=True).language_of(None, text) == "de"


def test_an_archive_that_cannot_be_segmented_is_refused():
    with pytest.raises(InputError, match=r"Thai.*sentences"):
        chosen(["แม่น้ำท่วมเมืองเก่าเมื่อวันจันทร์และบ้านหลายหลังได้รับความเสียหาย"])


@pytest.mark.parametrize(
    ("language", "module", "command"),
    [("ja", "sudachipy", "sudachipy sudachidict-core"), ("zh", "rjieba", "rjieba")],
)
def test_a_missing_segmenter_gives_the_install_command(monkeypatch, language, module, command):
    language_of.cache_clear()
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=f"pip install {command}$"):
        Analyser(detect=True).analyse(table_of([TEXTS[language]]))


SPLIT = {
    "ca": ["La Dra. Vila i el Sr. Puig citen la pàg. 3 del pla. ", "És nou. ", "Qui ho sap?"],
    "da": ["Den 3. marts kom bl.a. Jensen og hr. Holm kl. 12 hjem. ", "Øen sov. ", "Hvem ved?"],
}


@pytest.mark.parametrize("language", SPLIT)
def test_catalan_and_danish_are_split_rightly_and_as_fast_as_german(language):
    def seconds(code):
        split = partial(Analyser(code).sentences, None, f"{text} " * 500)
        return min(timeit.repeat(split, timer=time.process_time, repeat=3, number=1))

    text = "".join(SPLIT[language])
    assert Analyser(language).sentences(None, text) == SPLIT[language]
    assert seconds(language) < 10 * seconds("de") + 0.02

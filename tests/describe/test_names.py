import pytest

from tests.describe.by_hand import NEWS, described, levels

REPORT = "Zentra buys Orla brewery for ten million francs"
LEAD = "Drinks group Zentra buys the Orla brewery for ten million francs, the companies said."


def with_background(*articles):
    rows = [{"id": f"a{n}", "label": "it"} | article for n, article in enumerate(articles)]
    return rows + NEWS


def event_name(*articles, **options):
    return described(with_background(*articles), ["it"], **options)["it"]["name"]


def story_name(titles, column="title", **options):
    """Of a story in which each title is an event."""
    rows = with_background(
        *({column: title, "label": str(n), "story": "it"} for n, title in enumerate(titles))
    )
    events = [str(n) for n in range(len(titles))]
    return levels(rows, events, ["it"], **options).stories["name"][0].as_py()


@pytest.mark.parametrize(
    "other",
    [
        f"Fact file: {REPORT}",
        f"SIDEBAR-{REPORT}",
        f"SIDEBAR - {REPORT}",
        f"{REPORT} – Bugle",
        f"{REPORT}?",
        f"{REPORT} ...",
        f"{REPORT}: sources",
        f"Why {REPORT}",
        f"Shares up as {REPORT}",
        "Zentra may buy Orla brewery for ten million francs",
        "Zentra statement on buying Orla brewery for ten million francs",
        "Zentra to vote on Orla brewery for ten million francs",
        "Zentra's Finch buys Orla brewery for ten million francs",
        "Zentra jumps on Orla brewery buy for ten million francs",
        "Zentra defends Orla brewery buy for ten million francs",
        "Last orders in a small town",
    ],
)
def test_an_event_takes_the_report_and_not_what_surrounds_it(other):
    """The other comes first, so it would win a tie."""
    titles = [other, REPORT]
    assert event_name(*({"title": title, "text": LEAD} for title in titles)) == REPORT


def test_a_headline_that_opens_with_a_bystander_loses():
    titles = ["Hobbs backs Zentra buying Orla brewery", "Zentra buying Orla brewery from Finch"]
    assert event_name(*({"title": title, "text": LEAD} for title in titles)) == titles[1]


def test_a_headline_of_the_busiest_day_is_preferred():
    early = {"title": "Zentra buying Orla brewery for ten million francs", "date": "2024-03-01"}
    day = [{"title": title, "date": "2024-03-02"} for title in (REPORT, "Last orders", "Cheers")]
    assert event_name(*(each | {"text": LEAD} for each in (early, *day))) == REPORT


def test_the_report_opens_as_the_others_do():
    aside = "Zentra buys Orla brewery for ten million francs, and its cellar cat naps on barrels."
    articles = [
        {"title": "Zentra buying Orla brewery for ten million francs", "text": aside},
        {"title": REPORT, "text": LEAD},
        {"title": "Cheers", "text": LEAD},
    ]
    assert event_name(*articles) == REPORT


def test_a_report_that_was_copied_is_preferred():
    titles = [REPORT, "Zentra buying Orla brewery for ten million francs", REPORT]
    articles = [{"title": title, "text": LEAD} for title in titles]
    for original in (0, 1):
        assert event_name(*articles, copies={"a2": f"a{original}"}) == titles[original]


def test_length_counts_for_a_report_over_an_alert_and_no_further():
    def name(*paragraphs):
        titles = ["Zentra buying Orla brewery for ten million francs", REPORT]
        texts = [LEAD + " Both boards agreed the sale." * count for count in paragraphs]
        return event_name(*({"title": a, "text": b} for a, b in zip(titles, texts, strict=True)))

    assert name(20, 200) == REPORT
    assert name(200, 2000) != REPORT


def test_a_name_stays_when_lesser_articles_are_added():
    titles = [REPORT, "Zentra in brewery deal", "Orla sold"]
    added = ["Orla staff fear for jobs", "Zentra chief defends price", "Mayor welcomes Orla sale"]
    for count in range(len(added) + 1):
        articles = ({"title": title, "text": LEAD} for title in added[:count] + titles)
        assert event_name(*articles) == REPORT


def test_headlines_alone_give_the_most_central():
    titles = ["Orla sold at last", "Zentra buys brewery", REPORT, "Ten million francs for Orla"]
    assert event_name(*({"title": title} for title in titles)) == REPORT


def test_untitled_articles_give_a_lead_and_not_a_caption():
    texts = [f"Photo by Ann Lee.\n\n{LEAD}", f"{LEAD} Both boards agreed."]
    assert event_name(*({"text": text} for text in texts)) == LEAD.rstrip(".")


def test_a_long_lead_ends_with_a_clause():
    clause = "Drinks group Zentra buys the Orla brewery for ten million francs"
    text = f"{clause}, ending a contest between four bidders that had dragged on since last winter."
    assert event_name({"text": text}, {"text": text}) == clause


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("ZENTRA <ZTR> BUYS A BREWERY IN FRANCE", "Zentra buys a brewery in France"),
        ("Zentra buys a brewery in France - Daily Bugle", "Zentra buys a brewery in France"),
        ("Drinks | Zentra buys a brewery in France|beer", "Zentra buys a brewery in France"),
        ("[VIDEO] Zentra buys a brewery in France.", "Zentra buys a brewery in France"),
        ("Zentra buys a brewery in France:", "Zentra buys a brewery in France"),
        ("- Zentra buys a brewery in France", "Zentra buys a brewery in France"),
        ("eZentra buys a brewery in France", "eZentra buys a brewery in France"),
    ],
)
def test_a_headline_is_tidied(title, name):
    text = "Drinks group Zentra buys a brewery in France for ten million francs, it said."
    rows = with_background({"title": title, "text": text}, {"title": title, "text": text})
    assert described(rows, ["it"])["it"]["name"] == name


def test_an_acronym_does_not_make_a_japanese_headline_capitals():
    pytest.importorskip("sudachipy")
    title = "週末はPCを点検して快適に使おう"
    rows = [{"id": id, "label": "it", "title": title, "text": "PCを使う。"} for id in "ab"]
    assert described(rows, ["it"], language="ja")["it"]["name"] == title


TALKS = [
    "Ministers open Zorvian bailout talks",
    "No progress in Zorvian bailout talks",
    "Lenders walk out of Zorvian bailout talks",
    "Zorvian bailout talks resume",
    "Deal ends Zorvian bailout talks",
]


@pytest.mark.parametrize("column", ["title", "text"])
@pytest.mark.parametrize("blocks", [1, 4])
def test_a_story_takes_a_whole_phrase(column, blocks):
    assert story_name(TALKS, column, blocks=blocks) == "Zorvian bailout talks"


def test_spark_finds_the_same_phrase(engine):
    assert story_name(TALKS, engine=engine, blocks=2) == "Zorvian bailout talks"


def test_a_series_takes_its_subject_without_a_verb():
    verbs = ["rallies", "slips", "tumbles", "climbs", "rallies", "drifts"]
    causes = ["oil", "jobs", "banks", "profits", "trade", "rates"]
    titles = [f"Dock Street {verb} on {cause}" for verb, cause in zip(verbs, causes, strict=True)]
    assert story_name(titles) == "Dock Street"


def test_a_name_keeps_its_particle():
    deeds = ["Raid on", "Losses at", "New head for", "Gold leaves, to the dismay of"]
    assert story_name([f"{deed} Bank of Zorvia" for deed in deeds]) == "Bank of Zorvia"


def test_a_story_is_not_named_by_an_infinitive():
    titles = [f"{who} to buy Orla" for who in ("Zentra", "Finch", "Hobbs", "Lee")]
    assert story_name(titles) in titles


def test_a_phrase_that_opens_with_a_prefix_is_capitalised():
    deeds = ["Raid on", "Charges for", "Jury out on", "Jail for"]
    assert story_name([f"{deed} ex-Zentra trader" for deed in deeds]) == "Ex-Zentra trader"


def test_two_names_that_headlines_use_together():
    titles = [
        "Zentra in bid for Orla",
        "No deal with Zentra, says Orla",
        "Court rules for Zentra over Orla",
        "Victory for Zentra at Orla",
    ]
    rows = with_background(
        *({"title": title, "text": LEAD, "label": title, "story": "it"} for title in titles)
    )
    assert levels(rows, titles, ["it"]).stories["name"].to_pylist() == ["Zentra, Orla"]


@pytest.mark.parametrize(
    "titles",
    [
        TALKS[:3],
        ["Floods in Zorvia", "Zorvia to vote", "Gold found in Zorvia", "Cup goes to Zorvia"],
        [f"{who} quits Dining with the Grand Duke" for who in ("Ann", "Bo", "Cyril", "Dee")],
    ],
    ids=["few events", "one word", "the end of a longer name"],
)
def test_without_a_good_phrase_a_story_takes_a_headline(titles):
    assert story_name(titles) in titles


def test_a_cluster_of_many_days_is_named_like_a_story():
    articles = [{"title": TALKS[n % 5], "date": f"2024-03-{n + 10}"} for n in range(15)]
    assert event_name(*articles) == "Zorvian bailout talks"


def test_a_japanese_story_is_written_without_spaces():
    pytest.importorskip("sudachipy")
    titles = [
        "旅客機が北浜空港で滑走路を外れる",
        "調査官が北浜空港に入る",
        "閉鎖の北浜空港が再開",
        "知事、北浜空港を視察",
    ]
    assert story_name(titles, language="ja") == "北浜空港"


def test_a_chinese_story_takes_a_phrase():
    pytest.importorskip("rjieba")
    titles = ["港口火灾：三人受伤", "警方通报：港口火灾", "关于港口火灾的调查", "在港口火灾中获救"]
    assert story_name(titles, language="zh") == "港口火灾"

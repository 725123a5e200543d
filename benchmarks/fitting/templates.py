"""Templated reports and reworded headlines, which the corpora lack, with their labels."""

import random
from datetime import date, timedelta

_SYLLABLES = "bar cor del fen gal hol kir lum mar nor os pel quin ros sav tor ul ven wyn zan"
TEMPLATES = (
    (
        "{a} {kind} posts higher quarterly profit",
        "{a} {kind} reported net income of ${n} million for the quarter, or {n} cents a share.",
        "Revenue rose {n} percent to ${n} million, the {b}-based company said.",
        "Analysts on average had expected earnings of {n} cents a share.",
        "{a} expects full-year earnings at the upper end of its earlier forecast.",
        "Shares of {a} closed at ${n} in regular trading.",
        "The figures were adjusted for one-time gains and restructuring costs.",
    ),
    (
        "{a} beat {b} in league match",
        "{a} defeated {b} in front of {n} spectators in the regional league.",
        "{c} opened the scoring after {n} minutes and {d} added another before the break.",
        "The win lifts {a} in the table, while {b} remain without a victory away from home.",
        "Both teams play again next weekend.",
    ),
    (
        "Insider sells {n} shares of {a} {kind}",
        "{a} {kind} director {b} {c} sold {n} shares of the stock at an average price of ${n}.",
        "Following the transaction the director owns {n} shares in the company.",
        "The sale was disclosed in a filing with the securities regulator.",
        "{a} has a market value of ${n} million and a price to earnings ratio of {n}.",
        "Several research firms have recently issued reports on the stock.",
        "Institutional investors own {n} percent of the company.",
    ),
    (
        "Weather forecast for {a}",
        "Residents of {a} can expect a high of {n} degrees and a low of {n} overnight.",
        "Winds will blow from the direction of {b} at {n} kilometres an hour.",
        "The chance of rain in {a} is {n} percent, forecasters said.",
    ),
)


def templated_reports(seed, first_day):
    """Reports that share their wording and not their names; each is an event of its own."""
    generator, rows = random.Random(seed), []
    for template in generator.sample(TEMPLATES, generator.randint(1, 2)):
        title, lead, *rest = template
        sentences, days = [lead, *rest[: generator.randint(0, len(rest))]], generator.choice((1, 9))
        for _ in range(generator.randint(6, 60)):
            fields = {key: _name(generator) for key in "abcd"}
            fields["kind"] = generator.choice(("Corp", "Inc", "Group", "Holdings"))
            parts = [_filled(part, fields, generator) for part in (title, *sentences)]
            day = first_day and date.fromisoformat(first_day) + timedelta(generator.randrange(days))
            rows.append({"title": parts[0], "text": " ".join(parts[1:]), "date": day and str(day)})
    return [
        row
        | {"id": f"~{number}", "source": "templates", "event": f"~{number}", "story": f"~{number}"}
        for number, row in enumerate(rows)
    ]


def reworded_headlines(seed, headlines):
    """The reverse: each event's names, in several forms, before several runs of unrelated words."""
    generator, rows = random.Random(seed), []
    for event in range(generator.randint(2, 7)):
        one, other = _name(generator), _name(generator)
        subjects = [f"{one} {other}", one, f"{other} and {one}", other][: generator.randint(2, 4)]
        for headline in generator.sample(headlines, generator.randint(2, 6)):
            words = " ".join(headline.lower().split()[-generator.randint(3, 6) :])
            rows += [(f"{subject} {words}", event) for subject in subjects]
    common = {"text": "", "date": "2020-01-06" if seed % 4 == 0 else None, "source": "templates"}
    return [
        common | {"id": str(number), "title": title, "event": event, "story": event}
        for number, (title, event) in enumerate(rows)
    ]


def _name(generator):
    return "".join(generator.sample(_SYLLABLES.split(), 3)).capitalize()


def _filled(text, fields, generator):
    while "{n}" in text:
        text = text.replace("{n}", str(int(10 ** generator.uniform(0.5, 3.5))), 1)
    return text.format(**fields)

"""A made-up news feed, and a check of a run's tables against its own assignments."""

import random
from collections import Counter, defaultdict
from datetime import date, timedelta

from commonality_spark.evaluation.clusters import score_clusters
from tests.sample import clusters_of, manifest_of, rows_of

FIRST_DAY = date(2023, 1, 1)


def day(number):
    return str(FIRST_DAY + timedelta(number))


def feed(days, seed=0):
    """An event starts every other day and lasts up to three; five in a row are a story."""
    rng = random.Random(seed)

    def words(count):
        return [
            "".join(rng.choices("bcdfgklmnprtvz", k=3)) + "ok" + rng.choice("au")
            for _ in range(count)
        ]

    common, stories, rows = words(400), defaultdict(lambda: words(6)), []

    def article(id, number, own, story):
        def sentence(count):
            return " ".join(
                rng.sample(own, count)
                + rng.sample(story, min(3, len(story)))
                + rng.sample(common, 3)
            )

        text = " ".join(sentence(3).capitalize() + "." for _ in range(5))
        source = f"Paper {rng.randrange(6)}"
        return {"id": id, "title": sentence(4), "text": text, "date": day(number), "source": source}

    for event in range(days // 2):
        own, story = words(9), f"s{event % 2}-{event // 10}"
        for report in range(rng.randint(3, 6)):
            number = min(2 * event + rng.randrange(3), days - 1)
            row = article(f"e{event}-{report}", number, own, stories[story])
            rows.append(row | {"label": f"e{event}", "parent": story})
        rows.append(article(f"o{event}", 2 * event, words(9), []) | {"label": f"o{event}"})
    return rows


def agreement(first, second, level):
    """B-cubed F1 of one run against another."""
    ids, expected = clusters_of(second, level), clusters_of(first, level)
    labels = [str(expected[id] or id) for id in ids]
    return score_clusters(labels, [group or -1 for group in ids.values()]).bcubed_f1


def check_tables(run):
    articles = rows_of(run, "assignments")
    by_id = {row["id"]: row for row in articles}
    assert len(by_id) == len(articles) == manifest_of(run)["counts"]["accepted"]
    assert sorted(row["id"] for row in rows_of(run, "sentences")) == sorted(by_id)
    copies = sum(row["duplicate_of"] is not None for row in articles)
    assert manifest_of(run)["counts"]["duplicates"] == copies
    events = _check_groups(articles, rows_of(run, "clusters"), "cluster")
    stories = _check_groups(articles, rows_of(run, "stories"), "story")
    for row in articles:
        assert not row["cluster"] or row["story"] == events[row["cluster"]]["parent"]
        assert row["nearest"] is None or row["nearest"] in events
        assert row["duplicate_of"] is None or row["duplicate_of"] in by_id
    listed = [(story, event) for story, row in stories.items() for event in row["events"]]
    assert sorted(listed) == sorted((row["parent"], event) for event, row in events.items())
    assert all(row["parent_name"] == stories[row["parent"]]["name"] for row in events.values())
    members = rows_of(run, "memberships")
    assert {row["cluster"] for row in members} == events.keys()
    first = sorted((row["id"], row["cluster"]) for row in members if row["rank"] == 1)
    assert first == sorted((id, row["cluster"]) for id, row in by_id.items() if row["cluster"])


def _check_groups(articles, rows, key):
    members, groups = defaultdict(list), {row[key]: row for row in rows}
    for row in articles:
        members[row[key]].append(row)
    assert sorted(row[key] for row in rows) == sorted(members.keys() - {None})
    for id, group in groups.items():
        dates = [row["date"] for row in members[id] if row["date"]]
        assert group["size"] == len(members[id])
        assert group["distinct_articles"] == sum(not row["duplicate_of"] for row in members[id])
        assert group["sources"] == len({row["source"] for row in members[id]} - {None})
        assert (group["first_date"], group["last_date"]) == (
            min(dates, default=None),
            max(dates, default=None),
        )
        assert sum(period["articles"] for period in group["timeline"]) == len(dates)
        assert set(group["representative_ids"]) <= {row["id"] for row in members[id]}
        assert set(group["related"]) <= groups.keys()
    return groups


def check_lineage(before, run):
    """Against the two runs' assignments."""
    old = {row["id"]: row for row in rows_of(before, "assignments")}
    for key, table in (("cluster", "lineage"), ("story", "story_lineage")):
        kinds = Counter(
            (
                row[key],
                "added"
                if row["id"] not in old
                else "moved"
                if old[row["id"]][key] != row[key]
                else "shared",
            )
            for row in rows_of(run, "assignments")
        )
        redated = Counter(
            row[key]
            for row in rows_of(run, "assignments")
            if old.get(row["id"], row)["date"] != row["date"]
        )
        rows = rows_of(run, table)
        live = [row for row in rows if row["relation"] in ("continued", "new", "split")]
        assert sorted(row[key] for row in live) == sorted({id for id, _ in kinds} - {None})
        for row in live:  # an article whose date has changed may count as gone and added
            added, moved = kinds[row[key], "added"], kinds[row[key], "moved"]
            slack = redated[row[key]]
            assert added <= row["added"] <= added + slack
            assert moved - slack <= row["moved"] <= moved
        lost = {row["previous"] for row in rows if row not in live}
        assert lost == {row[key] for row in old.values()} - {row[key] for row in live} - {None}

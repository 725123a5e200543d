"""Small random archives, as lists of sentences of terms."""

import numpy as np


def random_articles(seed, most_articles=12, term_count=15):
    """Of term numbers, with repeats, empty sentences and empty articles."""
    random = np.random.default_rng(seed)
    return [
        [
            random.integers(term_count, size=random.integers(7)).tolist()
            for _ in range(random.integers(6))
        ]
        for _ in range(random.integers(1, most_articles + 1))
    ]


def event_articles(seed, events=6, largest=30):
    """Uneven events that share some terms, with one-offs, a reprint and an empty article."""
    random = np.random.default_rng(seed)
    # Code point order differs from both the alphabet's and that of frequency.
    words = np.array([f"{letter}{number}" for number in range(40) for letter in "aZé"])
    topics = [random.choice(words, 9, replace=False) for _ in range(events)]
    sizes = random.integers(3, largest, events)
    subjects = [topic for topic, size in zip(topics, sizes, strict=True) for _ in range(size)]
    subjects += [random.choice(words, 9) for _ in range(8)]
    articles = [
        [
            [*random.choice(subject, random.integers(1, 5)), *random.choice(words, 2)]
            for _ in range(random.integers(1, 8))
        ]
        for subject in subjects
    ]
    articles += [articles[0], []]
    return [
        [list(map(str, terms)) for terms in articles[i]] for i in random.permutation(len(articles))
    ]


def rows_of(articles):
    return [{"id": f"{number:04}", "sentences": each} for number, each in enumerate(articles)]

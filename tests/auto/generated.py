"""Seeded random input for the default method's steps, and its dense forms."""

import numpy as np

from commonality_spark.clustering.auto.graph import Graph
from commonality_spark.clustering.auto.item_vectors import ItemVectors
from commonality_spark.clustering.auto.items import Items, TermFacts
from commonality_spark.core import ragged
from commonality_spark.core.placement import NO_DAY
from commonality_spark.core.sentences import Sentences
from commonality_spark.engine.inline import InlineEngine

COUNT, TERMS = 40, 150


def random_articles(generator, terms=TERMS, longest=20):
    """Each of five topics favours terms of its own. Two articles have no terms."""
    articles = [[], [[]]]
    for article in range(COUNT - 2):
        odds = np.where(np.arange(terms) % 5 == article % 5, 12.0, 1.0)
        lengths = generator.integers(0, longest, generator.integers(1, 7))
        articles.append([generator.choice(terms, n, p=odds / odds.sum()).tolist() for n in lengths])
    return [articles[i] for i in generator.permutation(COUNT)]


def random_days(generator):
    """Rising, with some undated, and the first and the last day that a date can be."""
    days = [*[NO_DAY] * 6, -719_162, *generator.integers(-40, 40, COUNT - 8), 2_932_896]
    return np.sort(days).astype(np.int32)


def random_items(generator, blocks=3):
    """The items, dealt out at random and with one block left empty; and [item, term, vector]."""
    facts = TermFacts(*generator.uniform([1, 0, 0.5], [6, 1, 1], (TERMS, 3)).T.astype("f4", "C"))
    sentences = Sentences.from_lists(random_articles(generator))
    vectors = ItemVectors.of_articles(np.arange(COUNT, dtype=np.int32), sentences, facts.rarity)
    engine, day, articles = InlineEngine(), random_days(generator), generator.integers(1, 9, COUNT)
    rows = [*np.array_split(generator.permutation(COUNT), blocks), np.arange(0)]
    parts = engine.distribute(map(vectors.take, rows))
    return Items(parts, engine.share(facts), TERMS, articles, day, day, day), dense_of(vectors)


def dense_of(vectors):
    dense = np.zeros((len(vectors.numbers), TERMS, 4))
    dense[ragged.owners(vectors.starts), vectors.terms] = vectors.weights
    return dense


def random_matrix(generator, density, count=COUNT):
    upper = np.triu(generator.uniform(0.05, 1, (count, count)).astype(np.float32), 1)
    upper = upper.astype(float) * (generator.random(upper.shape) < density)
    return upper + upper.T


def graph_of(matrix):
    source, target = np.array(np.nonzero(np.triu(matrix, 1)), np.int32, order="C")
    return Graph(len(matrix), source, target, matrix[source, target].astype(np.float32))


def members_of(tree):
    """Each node's items, by its children alone."""
    members = [[item] for item in range(tree.leaves)]
    for node in range(tree.leaves, len(tree)):
        members.append(members[tree.left[node]] + members[tree.right[node]])
    return members


def parts_of(keys):
    return {frozenset(np.flatnonzero(keys == key).tolist()) for key in set(keys)}

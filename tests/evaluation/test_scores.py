from collections import Counter

import numpy as np
import pytest
from sklearn import metrics

from commonality_spark.evaluation.clusters import score_clusters
from commonality_spark.evaluation.labels import score_labels


def generated(seed):
    random = np.random.default_rng(seed)
    count = random.integers(1, 60)
    labels = random.integers(0, random.integers(1, 9), count)
    noise = random.integers(-1, random.integers(0, 9), count)
    return labels, np.where(random.random(count) < random.random(), labels * 10**13, noise)


@pytest.mark.parametrize("seed", range(40))
def test_usual_measures_match_their_definitions(seed):
    labels, clusters = generated(seed)
    alone = np.where(clusters < 0, -1 - np.arange(len(labels)), clusters)
    same_event, same_cluster = labels[:, None] == labels, alone[:, None] == alone
    both = (same_event & same_cluster).sum(1)
    precision, recall = np.mean(both / same_cluster.sum(1)), np.mean(both / same_event.sum(1))

    scores = score_clusters(labels.astype(str), clusters)

    assert scores.bcubed_precision == pytest.approx(precision)
    assert scores.bcubed_recall == pytest.approx(recall)
    assert scores.bcubed_f1 == pytest.approx(2 / (1 / precision + 1 / recall))
    assert scores.nmi == pytest.approx(metrics.normalized_mutual_info_score(labels, alone))
    assert scores.ari == pytest.approx(metrics.adjusted_rand_score(labels, alone))
    assert scores.clusters == len(Counter(clusters[clusters >= 0]))
    assert scores.single + scores.merged + scores.split == scores.clusters


def test_the_papers_measures_on_a_worked_case():
    members = {1: "aaaab", 2: "aa", 3: "bbbcc", 4: "d", -1: "de"}
    labels = [label for text in members.values() for label in text]
    clusters = [cluster for cluster, text in members.items() for _ in text]

    scores = score_clusters(labels, clusters)

    assert scores.accuracy == (4 + 3 + 1) / 15
    assert scores.purity == (4 + 2 + 3 + 1) / 13
    assert (scores.single, scores.merged, scores.split) == (2, 1, 1)
    assert (scores.events, scores.unassigned_share) == (5, 2 / 15)


@pytest.mark.parametrize("seed", range(10))
def test_label_scores_match_scikit_learn(seed):
    truth, predicted = (values.astype(str).tolist() for values in generated(seed))

    scores = score_labels(truth, [None if label == "-1" else label for label in predicted])

    assert scores.accuracy == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert scores.macro_f1 == pytest.approx(
        metrics.f1_score(truth, predicted, labels=sorted(set(truth)), average="macro")
    )
    assert scores.parent_share is None


def test_parent_answers_are_scored_apart():
    scores = score_labels(list("aabc"), list("abbb"), [None, ["a", "b"], None, ["a", "b"]])

    assert (scores.accuracy, scores.parent_share, scores.parent_accuracy) == (0.5, 0.5, 0.5)

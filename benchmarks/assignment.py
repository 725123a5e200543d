"""How well saved models place and label articles. The real code, without a JVM.

python -m benchmarks.assignment assign   a run's own articles, and unseen ones
python -m benchmarks.assignment train    trained on half of a corpus, beside kNN
"""

import argparse
import hashlib
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.corpora import read_rows
from benchmarks.measure import print_row
from commonality_spark import Model
from commonality_spark.engine.inline import InlineEngine
from commonality_spark.ingest.reading import read_table
from commonality_spark.pipeline.cluster import cluster_archive
from commonality_spark.pipeline.train import train_archive
from commonality_spark.settings.load import Settings

EVENTS = ("tdt2_bow", "ecbplus", "fnc1_stories", "googlenews_ts")
CORPORA = {"assign": ("allsides", "groundnews", *EVENTS[1:]), "train": (*EVENTS, "bbc")}
HELD_OUT = 5  # one event in so many is unknown, and one article in so many of the rest is unseen
NEIGHBOURS = 20


def assign(corpora, salt):
    print_row(
        *("", "Own articles: same cluster", "Known events: said to be new"),
        *("Known events: wrong cluster", "Unknown events: placed", "CPU ms an article"),
        header=True,
    )
    for corpus in corpora:
        seen, unseen, unknown = [], [], []
        for row in read_rows(corpus):
            if _lot(row["label"], salt, HELD_OUT) == 0:
                unknown.append(row)
            else:
                (seen if _lot(row["id"], salt, HELD_OUT) else unseen).append(row)
        model, clusters = _run(cluster_archive, seen)
        events = defaultdict(Counter)
        for row in seen:
            events[clusters[row["id"]]][row["label"]] += 1
        sizes = Counter(row["label"] for row in seen)
        known = [row for row in unseen if sizes[row["label"]] > 1]
        placed = list(zip(known, model.assign(known), strict=True))
        started = time.process_time()
        again = list(zip(seen, model.assign(seen), strict=True))
        milliseconds = 1000 * (time.process_time() - started) / len(seen)
        shares = (
            mean(to.cluster == clusters[row["id"]] for row, to in again),
            mean(to.cluster is None for _, to in placed),
            mean(
                to.cluster is not None and not _is_main(row["label"], events[to.cluster])
                for row, to in placed
            ),
            mean(to.cluster is not None for to in model.assign(unknown)),
        )
        print_row(corpus, *(f"{share:.1%}" for share in shares), f"{milliseconds:.2f}")


def train(corpora, salt):
    print_row("", "train", "kNN, one vote each", "kNN, votes by cosine", header=True)
    for corpus in corpora:
        halves = [], []
        for row in read_rows(corpus):
            halves[_lot(row["id"], salt, 2)].append(row)
        unseen, seen = halves
        model, _ = _run(train_archive, seen)
        answers = [[each.label for each in model.assign(unseen)], *_knn(seen, unseen)]
        truth = np.array([row["label"] for row in unseen])
        print_row(corpus, *(f"{np.mean(np.array(given) == truth):.4f}" for given in answers))


def _lot(name, salt, lots):
    return int(hashlib.sha1((salt + name).encode()).hexdigest(), 16) % lots


def _is_main(event, events):
    return events[event] == max(events.values())


def _run(job, rows):
    """The saved model, and each article's cluster."""
    engine, settings = InlineEngine(), Settings()
    with tempfile.TemporaryDirectory() as folder:
        job(
            engine, read_table(engine, pa.Table.from_pylist(rows), settings.input), settings, folder
        )
        table = pq.read_table(Path(folder, "assignments")).to_pydict()
        return Model.load(folder), dict(zip(table["id"], table["cluster"], strict=True))


def _knn(seen, unseen):
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.neighbors import KNeighborsClassifier

    texts = [[f"{row['title']}\n{row['text']}" for row in rows] for rows in (seen, unseen)]
    vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english", min_df=2)
    vectors, queries = vectorizer.fit_transform(texts[0]), vectorizer.transform(texts[1])
    for weights in ("uniform", lambda distances: 1 - distances + 1e-9):
        knn = KNeighborsClassifier(NEIGHBOURS, weights=weights, metric="cosine")
        yield knn.fit(vectors, [row["label"] for row in seen]).predict(queries)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=CORPORA)
    parser.add_argument("--corpora", nargs="+")
    parser.add_argument("--salt", default="", help="any text, for another split")
    args = parser.parse_args()
    {"assign": assign, "train": train}[args.table](args.corpora or CORPORA[args.table], args.salt)


if __name__ == "__main__":
    main()

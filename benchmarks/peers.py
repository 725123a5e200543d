"""What users would otherwise run, each from raw text to written assignments.

    python -m benchmarks.peers PEER INPUT OUT [--clusters K] [--cut S] [--max-df F]

It imports nothing of this project, so that BERTopic can live in an environment of its own.
"""

import argparse
import gzip
import json
import os
import random
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

NEIGHBOURS = 15
FADING_DAYS, LASTING = 7, 0.3  # of the monthly script's decay
EMBEDDINGS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "commonality-peers")


def read_articles(path):
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8") as lines:
            yield from map(json.loads, lines)


def text_of(row):
    return f"{row.get('title') or ''} {row['text']}"


def write_assignments(out, ids, clusters):
    (out / "assignments").mkdir(parents=True)
    table = pa.table({"id": ids, "cluster": np.asarray(clusters, np.int64)})
    pq.write_table(table, out / "assignments" / "part-0.parquet")


def tf_idf(texts, args):
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(
        sublinear_tf=True, stop_words="english", min_df=2, max_df=args.max_df, dtype=np.float32
    ).fit_transform(texts)


def k_means(texts, args):
    from sklearn.cluster import KMeans

    return KMeans(args.clusters, n_init=1, random_state=0).fit_predict(tf_idf(texts, args))


def group_average(texts, args, decay=1):
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    vectors = tf_idf(texts, args)
    distances = squareform(1 - decay * (vectors @ vectors.T).toarray(), checks=False).clip(0)
    return fcluster(linkage(distances, "average"), 1 - args.cut, "distance")


def monthly(args):
    """Group average within each file, which is a month, with a decay over the days apart."""
    with ProcessPoolExecutor() as pool:
        months = list(pool.map(partial(_month, args), sorted(args.input.iterdir())))
    ids = [article for month, _ in months for article in month]
    clusters = [number << 32 | found for number, (_, found) in enumerate(months)]
    write_assignments(args.out, ids, np.concatenate(clusters))


def _month(args, file):
    rows = list(read_articles(file))
    days = np.array([row["date"][:10] for row in rows], "datetime64[D]").astype(np.float32)
    decay = LASTING + (1 - LASTING) * np.exp(-np.abs(days[:, None] - days) / FADING_DAYS)
    found = group_average(list(map(text_of, rows)), args, decay)
    return [row["id"] for row in rows], found.astype(np.int64)


def leiden(texts, args):
    import igraph
    from scipy.sparse import triu
    from sparse_dot_topn import sp_matmul_topn

    vectors = tf_idf(texts, args)
    # An article's nearest is itself.
    near = sp_matmul_topn(vectors, vectors.T.tocsr(), NEIGHBOURS + 1, n_threads=os.cpu_count())
    edges = triu(near + near.T, 1).tocoo()
    graph = igraph.Graph(len(texts), np.column_stack([edges.row, edges.col]))
    random.seed(0)
    return graph.community_leiden("modularity", edges.data.tolist()).membership


def bertopic(texts, args):
    import hashlib

    from bertopic import BERTopic
    from sentence_transformers import SentenceTransformer

    saved = EMBEDDINGS / f"{hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]}.npy"
    if not saved.exists():
        EMBEDDINGS.mkdir(parents=True, exist_ok=True)
        np.save(saved, SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(texts))
    np.random.seed(0)
    return BERTopic().fit_transform(texts, np.load(saved))[0]


def spark_context():
    from pyspark import SparkConf, SparkContext

    os.environ["PYSPARK_PYTHON"] = sys.executable
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    settings = [("spark.ui.enabled", "false"), ("spark.driver.memory", "8g")]
    return SparkContext("local[*]", "peer", conf=SparkConf().setAll(settings))


def mllib(args):
    from pyspark.ml import Pipeline, feature
    from pyspark.ml.clustering import KMeans
    from pyspark.sql import SparkSession
    from pyspark.sql.functions import concat_ws

    spark = SparkSession(spark_context())
    rows = spark.read.json(str(args.input), "id string, title string, text string")
    rows = rows.select("id", concat_ws(" ", "title", "text").alias("text"))
    vectorise = Pipeline(
        stages=[
            feature.RegexTokenizer(inputCol="text", outputCol="words", pattern=r"\W+"),
            feature.StopWordsRemover(inputCol="words", outputCol="terms"),
            feature.CountVectorizer(inputCol="terms", outputCol="tf", vocabSize=20_000, minDF=2),
            feature.IDF(inputCol="tf", outputCol="weights"),
            feature.Normalizer(inputCol="weights", outputCol="features"),
        ]
    )
    vectors = vectorise.fit(rows).transform(rows).select("id", "features").cache()
    model = KMeans(k=args.clusters, seed=0, predictionCol="cluster").fit(vectors)
    model.transform(vectors).select("id", "cluster").write.parquet(str(args.out / "assignments"))


def empty_job(_):
    """The least that any PySpark program costs: one Python job over two numbers."""
    with spark_context() as context:
        context.parallelize([0, 1], 2).map(abs).collect()


IN_MEMORY = {
    "k-means": k_means,
    "group-average": group_average,
    "leiden": leiden,
    "bertopic": bertopic,
}
OWN_READERS = {"monthly": monthly, "mllib": mllib, "empty-job": empty_job}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=IN_MEMORY | OWN_READERS)
    parser.add_argument("input", type=Path, nargs="?")
    parser.add_argument("out", type=Path, nargs="?")
    parser.add_argument("--clusters", type=int, default=1000)
    parser.add_argument("--cut", type=float, default=0.07, help="group average's least similarity")
    parser.add_argument("--max-df", type=float, default=1.0)
    args = parser.parse_args()
    if args.peer in OWN_READERS:
        OWN_READERS[args.peer](args)
        return
    ids, texts = [], []
    for row in read_articles(args.input):
        ids.append(row["id"])
        texts.append(text_of(row))
    write_assignments(args.out, ids, IN_MEMORY[args.peer](texts, args))


if __name__ == "__main__":
    main()

"""A large run to read, without clustering: `python -m benchmarks.replicated_run RUN OUT --times N`.

Its articles, clusters and stories are RUN's, N times over with new ids and the same dates. Its
model and sentences are RUN's alone, so only RUN's own articles can be explained.
"""

import argparse
import json
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.engine.frames import parquet_bytes
from commonality_spark.store.layout import MANIFEST
from commonality_spark.store.reading import open_run

TABLES = ("assignments", "memberships", "clusters", "stories")
GROUP_IDS = ("cluster", "story", "parent", "nearest", "related", "events")
ARTICLE_IDS = ("id", "duplicate_of", "representative_ids")


def renamed(values, name, offset):
    """New article ids sort after the old, whose ranks the model's sentences go by."""
    if pa.types.is_list(values.type):
        return pa.ListArray.from_arrays(values.offsets, renamed(values.values, name, offset))
    if name in GROUP_IDS:
        return pc.add(values, offset)
    return pc.binary_join_element_wise(f"~{offset}", values, "-")


def copy_of(table, offset):
    for place, name in enumerate(table.column_names):
        if name in GROUP_IDS + ARTICLE_IDS:
            values = renamed(table[name].combine_chunks(), name, offset)
            table = table.set_column(place, table.field(name), values)
    return table


def replicate(source, out, times):
    run, out = open_run(source), Path(out)
    shutil.copytree(run.uri, out)
    ids = run.table("clusters", ["cluster"]), run.table("stories", ["story"])
    step = max(pc.max(table.column(0)).as_py() for table in ids)
    files = dict(run.manifest["files"])
    for name in TABLES:
        for part, table in enumerate(run.tables(name)):
            for copy in range(1, times):
                path = f"{name}/copy-{copy:03}-{part:05}.parquet"
                files[path] = (out / path).write_bytes(parquet_bytes(copy_of(table, copy * step)))
    counts = {name: count * times for name, count in run.manifest["counts"].items()}
    (out / MANIFEST).write_text(json.dumps(run.manifest | {"files": files, "counts": counts}))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("out")
    parser.add_argument("--times", type=int, default=10)
    args = parser.parse_args()
    replicate(args.run, args.out, args.times)


if __name__ == "__main__":
    main()

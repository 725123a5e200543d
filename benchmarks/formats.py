"""Articles a second for each input format and layout: python -m benchmarks.formats ARCHIVE

ARCHIVE is saved again in each form. Reading is timed on a warm Spark, until the balanced blocks
exist. With --whole, so is a `commonality cluster` process, and its clusters are compared.
"""

import argparse
import csv
import gzip
import html
import io
import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import orc

from commonality_spark.engine.inline import InlineEngine
from commonality_spark.engine.session import open_engine
from commonality_spark.ingest.reading import read_archive
from commonality_spark.settings.input import InputSettings

PAGES = 1000  # extraction is slow, so only this many articles become pages
SMALL_FILES = 20_000


def write_lines(rows, path, opener=open):
    with opener(path, "wt", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def write_delimited(rows, path, delimiter):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def write_small_files(rows, folder):
    folder.mkdir()
    for index in range(min(SMALL_FILES, len(rows))):
        write_lines(rows[index::SMALL_FILES], folder / f"{index}.jsonl")


def write_each(rows, folder, render):
    folder.mkdir()
    for index, row in enumerate(rows):
        (folder / f"{index}{folder.suffix}").write_text(render(row), encoding="utf-8")


def page_of(row):
    title = html.escape(row["title"] or "")
    body = "".join(f"<p>{html.escape(line)}</p>" for line in (row["text"] or "").splitlines())
    return (
        f'<html><head><meta charset="utf-8"><title>{title}</title>'
        f'<meta property="article:published_time" content="{row["date"]}"></head><body>'
        '<nav><a href="/">Home</a> <a href="/sport">Sport</a></nav>'
        f"<article>{body}</article><footer>Privacy Policy</footer></body></html>"
    )


def write_warc(rows, path):
    from warcio import StatusAndHeaders, WARCWriter

    with path.open("wb") as file:
        writer = WARCWriter(file)
        for row in rows:
            headers = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
            page = page_of(row).encode()
            url = f"https://example.org/{row['id']}"
            writer.write_record(
                writer.create_warc_record(
                    url, "response", io.BytesIO(page), len(page), http_headers=headers
                )
            )


def table_of(rows):
    return pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(rows[0], pa.string())))


WRITERS = {
    "jsonl": write_lines,
    "jsonl.gz": partial(write_lines, opener=partial(gzip.open, compresslevel=6)),
    "small-files": write_small_files,
    "json": lambda rows, path: path.write_text(json.dumps(rows), encoding="utf-8"),
    "csv": partial(write_delimited, delimiter=","),
    "tsv": partial(write_delimited, delimiter="\t"),
    "parquet": lambda rows, path: pq.write_table(table_of(rows), path),
    "orc": lambda rows, path: orc.write_table(table_of(rows), path),
    "txt": partial(write_each, render=lambda row: f"{row['title'] or ''}\n\n{row['text'] or ''}"),
    "html": partial(write_each, render=page_of),
    "warc.gz": write_warc,
}
WITHOUT_COLUMNS = ("txt", "html", "warc.gz")


def reading_seconds(path):
    times = []
    for _ in range(3):
        with open_engine(progress=False) as engine:
            started = time.perf_counter()
            read_archive(engine, [str(path)], InputSettings()).articles.map(len).collect()
            times.append(time.perf_counter() - started)
    return min(times)


def whole_run(path, out):
    started = time.perf_counter()
    command = "import sys; from commonality_spark.cli import main; sys.exit(main())"
    arguments = ["cluster", path, "--out", out, "--overwrite", "--quiet"]
    subprocess.run([sys.executable, "-c", command, *arguments], check=True, stdout=subprocess.PIPE)
    seconds = time.perf_counter() - started
    return seconds, pq.read_table(out / "assignments", columns=["id", "cluster"]).sort_by("id")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive")
    parser.add_argument("--only", nargs="+", choices=WRITERS, default=list(WRITERS))
    parser.add_argument("--whole", action="store_true")
    args = parser.parse_args()

    blocks = read_archive(InlineEngine(), [args.archive], InputSettings()).articles.collect()
    rows = pa.concat_tables(blocks).select(["id", "title", "text", "date"])
    rows = rows.cast(pa.schema(dict.fromkeys(rows.column_names, pa.string()))).to_pylist()
    first = None
    print("| Form | Articles | Reading, s | Articles/s | Whole, s | Articles/s | Same clusters |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch, open_engine(progress=False) as outer:
        _ = outer.context  # each timed engine then finds it running
        for name in args.only:
            some = rows[:PAGES] if name in ("html", "warc.gz") else rows
            path = Path(scratch, f"news.{name}")
            WRITERS[name](some, path)
            seconds = reading_seconds(path)
            cells = [name, f"{len(some):,}", f"{seconds:.2f}", f"{len(some) / seconds:,.0f}"]
            if args.whole and name not in WITHOUT_COLUMNS:
                seconds, clusters = whole_run(path, Path(scratch, "out"))
                first = first or clusters
                cells += [f"{seconds:.1f}", f"{len(some) / seconds:,.0f}", str(clusters == first)]
            print("|", " | ".join(cells + [""] * (7 - len(cells))), "|", flush=True)


if __name__ == "__main__":
    main()

"""What a file's name says of its format."""

from typing import NamedTuple

from commonality_spark.settings.input import FORMATS

ONE_ARTICLE_FORMATS = ("text", "html")
_FORMATS = {name: name for name in FORMATS} | {
    **{"ndjson": "jsonl", "jsonlines": "jsonl", "jl": "jsonl", "tab": "tsv", "pq": "parquet"},
    **{"txt": "text", "md": "text", "htm": "html", "xhtml": "html", "wet": "warc"},
    **dict.fromkeys(("xlsx", "xlsm", "xlsb", "xls", "ods"), "excel"),
    **dict.fromkeys(("xml", "rss", "atom", "rdf"), "feed"),
    **dict.fromkeys(("feather", "arrows", "ipc"), "arrow"),
}
_COMPRESSIONS = {"gz": "gzip", "bz2": "bz2", "xz": "xz", "zst": "zstd", "lz4": "lz4"}


class FileName(NamedTuple):
    stem: str
    format: str | None
    compression: str | None


def parse_name(name: str) -> FileName:
    compression, name = _extension(name, _COMPRESSIONS)
    format, name = _extension(name, _FORMATS)
    return FileName(name, format, compression)


def _extension(name: str, meanings: dict[str, str]) -> tuple[str | None, str]:
    stem, dot, extension = name.rpartition(".")
    meaning = meanings.get(extension.lower()) if dot else None
    return meaning, stem if meaning else name

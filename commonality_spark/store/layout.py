"""The names inside a result folder and a store."""

from commonality_spark.engine.files import Files, join

FORMAT_VERSION = 3
MANIFEST = "manifest.json"
REPORT = "report.html"
ONLY_PART = "part-00000.parquet"  # of a table that the driver writes
STORY_LINEAGE, STORY_HISTORY = "story_lineage", "story_history"
HASHES, DAY_DIGESTS = "article_hashes", "days"
CORRECTIONS, CORRECTED_ARTICLES = "corrections", "corrected_articles"
RUNS = "runs"
LATEST = "LATEST"
HIGHEST_ID = ".highest-id"  # a folder with an empty file named for it
STAGING = ".staging"  # Spark and Arrow skip hidden folders


def part_prefix(part: int) -> str:
    """How the names of a part's files start, in each table that has a row an article."""
    return f"part-{part:05d}-"


def run_uri(store: str, number: int) -> str:
    return join(store, RUNS, str(number))


def run_numbers(files: Files, store: str) -> list[int]:
    """The store's committed runs, oldest first. `LATEST` may lag, so the folders decide."""
    names = files.list(join(store, RUNS))
    numbers = sorted(int(name) for name in names if name.isascii() and name.isdigit())
    if numbers and _is_unfinished(files, store, numbers[-1]):
        numbers.pop()
    return numbers


def pointer_text(number: int) -> bytes:
    return f"{number}\n".encode()


def points_to(files: Files, store: str, number: int) -> bool:
    pointer = join(store, LATEST)
    return files.exists(pointer) and files.read_bytes(pointer) == pointer_text(number)


def _is_unfinished(files: Files, store: str, number: int) -> bool:
    """A run that `LATEST` names was finished once; without its manifest it is damaged."""
    has_manifest = files.exists(join(run_uri(store, number), MANIFEST))
    return not has_manifest and not points_to(files, store, number)

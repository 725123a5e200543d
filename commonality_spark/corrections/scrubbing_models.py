"""A run's model without some articles. Its rows are numbers, so a word's row stays, but empty."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from commonality_spark.core.placement import NO_DAY
from commonality_spark.core.spans import ALL_DAYS, Span, days_of
from commonality_spark.corrections.traces import Traces
from commonality_spark.lineage.previous import Previous
from commonality_spark.model.part_files import read_parquet
from commonality_spark.model.saved import read_document
from commonality_spark.model.schemas import MODEL, PART_DOCUMENT, part_folder
from commonality_spark.pipeline.group_rows import with_columns
from commonality_spark.store.reading import Run

_PROFILES = ("profiles", "stories.profiles", "cluster_profiles", "story_profiles")


def scrubbed_parts(run: Run, traces: Traces, has_articles: bool) -> Iterator[tuple[str, pa.Table]]:
    """The files that change. A part may have words of articles that its run no longer has."""
    if run.manifest["format_version"] < 3:
        document = read_document(lambda name: run.read_bytes(f"{MODEL}/{name}"))
        first_term = document["placer"]["preparation"]["first_term"]
        if has_articles:
            yield from _scrubbed(run, MODEL, first_term, _holders(traces, [ALL_DAYS]), traces)
        return
    by_day = Previous(run).by_day
    for number in sorted(set(by_day.parts)):
        folder = f"{MODEL}/{part_folder(number)}"
        days = (
            run.table(f"{folder}/days.parquet")["day"] if run.has(f"{folder}/days.parquet") else []
        )
        seen = [Span(int(days_of(days).min()), int(days_of(days).max()))] if len(days) else []
        own = [Span(day, day) for day in traces.days[by_day.of(traces.days) == number].tolist()]
        first_term = orjson.loads(run.read_bytes(f"{folder}/{PART_DOCUMENT}"))["first_term"]
        yield from _scrubbed(run, folder, first_term, _holders(traces, seen + own), traces)


def _holders(traces: Traces, spans: list[Span]) -> Counter[str]:
    """How many of the articles of those days have each term, in the run where most do."""
    most = Counter[str]()
    for wordings in traces.wordings:
        inside = (
            each
            for each in wordings
            if each.day == NO_DAY or any(span.first <= each.day <= span.last for span in spans)
        )
        most |= Counter(term for each in inside for term in each.terms)
    return most


def _scrubbed(
    run: Run, folder: str, first_term: int, holders: Counter[str], traces: Traces
) -> Iterator[tuple[str, pa.Table]]:
    def read(name: str) -> pa.Table | None:
        path = f"{folder}/{name}.parquet"
        return read_parquet(run.read_bytes(path)) if run.has(path) else None

    if (known := read("known")) is not None:
        theirs = np.isin(known["fingerprint"], np.array(list(traces.fingerprints), np.uint64))
        if theirs.any():
            yield f"{folder}/known.parquet", known.filter(~theirs)
    if not holders or (words := read("vocabulary")) is None:
        return
    column = words.column_names[0]
    place = pc.index_in(words[column], pa.array(list(holders), words[column].type))
    fewer = pa.array(list(holders.values()), pa.int32()).take(place).fill_null(0).to_numpy()
    # The counts fall, so that a word goes with the last article that has it, whenever that goes.
    articles = np.maximum(words["articles"].to_numpy() - fewer, 0)
    gone = (articles == 0) & (fewer > 0)
    emptied = {name: pc.if_else(gone, "", words[name]) for name in (column, "written")}
    revised = with_columns(words, emptied | {"articles": pa.array(articles)})
    yield f"{folder}/vocabulary.parquet", revised.cast(words.schema)
    for name in _PROFILES:
        if (profiles := read(name)) is not None:
            terms = (profiles[side].to_numpy() - first_term for side in ("first", "second"))
            if (theirs := np.any([gone[each] for each in terms], axis=0)).any():
                yield f"{folder}/{name}.parquet", profiles.filter(~theirs)

"""What a manifest says about the input, the result and the job."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import pyarrow as pa

from commonality_spark.core.placement import REASONS
from commonality_spark.engine.engine import Engine
from commonality_spark.ingest.archive import Archive
from commonality_spark.pipeline.versions import library_versions
from commonality_spark.settings.load import Settings, settings_to_dict
from commonality_spark.text.analyser import Analyser

COUNTED = ("cluster", "story", "duplicate_of", "reason")


def input_facts(archive: Archive) -> dict[str, Any]:
    accepted, rejected = archive.accepted, archive.rejected
    return {
        "counts": {"read": accepted + rejected, "accepted": accepted, "rejected": rejected},
        "columns": archive.columns,
        "notes": list(archive.notes),
    }


def placement_facts(assignments: Iterable[pa.Table]) -> tuple[dict[str, int], dict[str, int]]:
    """The counts of articles and of reasons, from the columns in COUNTED."""
    counts, reasons = Counter[str](), Counter[str]()
    for table in assignments:
        counts["in_story"] += len(table) - table["story"].null_count
        counts["assigned"] += len(table) - table["cluster"].null_count
        counts["unassigned"] += table["cluster"].null_count
        counts["duplicates"] += len(table) - table["duplicate_of"].null_count
        for each in table["reason"].value_counts().to_pylist():
            reasons[each["values"]] += each["counts"]
    return dict(counts), {reason: reasons[reason] for reason in REASONS if reasons[reason]}


def job_facts(engine: Engine, settings: Settings, analyser: Analyser) -> dict[str, Any]:
    return {
        "language": analyser.language,
        "settings": settings_to_dict(settings),
        "seconds": {stage: round(seconds, 3) for stage, seconds in engine.seconds.items()},
        "spark": asdict(engine.usage()),
        "versions": library_versions() | analyser.versions() | engine.versions,
    }

"""What a manifest says about the input, the result and the job."""

from dataclasses import asdict
from typing import Any

import numpy as np

from commonality_spark.clustering.result import NO_ARTICLE, Clustering
from commonality_spark.core.placement import NO_CLUSTER, PLACED, REASONS
from commonality_spark.engine.engine import Engine
from commonality_spark.ingest.archive import Archive
from commonality_spark.pipeline.versions import library_versions
from commonality_spark.settings.load import Settings, settings_to_dict
from commonality_spark.text.analyser import Analyser


def input_facts(archive: Archive) -> dict[str, Any]:
    accepted, rejected = len(archive.ids), archive.rejected
    return {
        "counts": {"read": accepted + rejected, "accepted": accepted, "rejected": rejected},
        "columns": archive.columns,
        "notes": list(archive.notes),
    }


def result_facts(archive: Archive, clustering: Clustering) -> dict[str, Any]:
    facts = input_facts(archive)
    by_reason = np.bincount(clustering.placement.reason, minlength=len(REASONS)).tolist()
    facts["counts"] |= {
        "clusters": len(clustering.parent),
        "stories": clustering.placer.story_count,
        "in_story": int(np.count_nonzero(clustering.placement.story != NO_CLUSTER)),
        "assigned": by_reason[PLACED],
        "unassigned": len(archive.ids) - by_reason[PLACED],
        "duplicates": int(np.count_nonzero(clustering.duplicate_of != NO_ARTICLE)),
    }
    reasons = zip(REASONS, by_reason, strict=True)
    return facts | {"reasons": {reason: count for reason, count in reasons if reason and count}}


def job_facts(engine: Engine, settings: Settings, analyser: Analyser) -> dict[str, Any]:
    return {
        "language": analyser.language,
        "settings": settings_to_dict(settings),
        "seconds": {stage: round(seconds, 3) for stage, seconds in engine.seconds.items()},
        "spark": asdict(engine.usage()),
        "versions": library_versions() | analyser.versions() | engine.versions,
    }

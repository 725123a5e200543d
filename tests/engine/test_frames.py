"""Blocks as DataFrames."""

import pytest

from commonality_spark.describe.schema import CLUSTER_SCHEMA, STORY_SCHEMA
from commonality_spark.engine.frames import parquet_bytes, to_frame
from commonality_spark.ingest.archive import ARTICLE_SCHEMA, REJECT_SCHEMA
from commonality_spark.model.stored_sets import STORED_SETS_SCHEMA
from commonality_spark.store.schemas import ASSIGNMENTS, MEMBERSHIPS


@pytest.mark.parametrize(
    "schema",
    [
        ARTICLE_SCHEMA,
        ASSIGNMENTS,
        CLUSTER_SCHEMA,
        MEMBERSHIPS,
        REJECT_SCHEMA,
        STORED_SETS_SCHEMA,
        STORY_SCHEMA,
    ],
)
def test_a_frame_has_the_types_that_spark_reads_from_parquet(engine, spark, schema, tmp_path):
    table, file = schema.empty_table(), tmp_path / "table.parquet"
    file.write_bytes(parquet_bytes(table))
    frame = to_frame(engine.distribute([table]), schema, spark)
    assert frame.schema == spark.read.parquet(str(file)).schema

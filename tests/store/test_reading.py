"""Reading only the rows and columns that are asked for."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from commonality_spark.engine.files import LocalFiles
from commonality_spark.errors import InputError
from commonality_spark.report.tables import among
from commonality_spark.store.reading import Run


def test_other_row_groups_and_columns_are_not_read(tmp_path):
    """They are damaged here, which shows as soon as they are."""
    path = tmp_path / "part.parquet"
    table = pa.table({"id": range(30), "name": [f"name {number}" for number in range(30)]})
    pq.write_table(table, path, row_group_size=10, use_dictionary=False, write_page_checksum=True)
    chunk = pq.read_metadata(path).row_group(1).column(1)
    data = bytearray(path.read_bytes())
    data[chunk.data_page_offset + chunk.total_compressed_size - 1] ^= 1
    path.write_bytes(data)
    run = Run(str(tmp_path), {"files": {path.name: len(data)}}, LocalFiles())

    assert run.rows(path.name, None, among("id", [3, 25])) == table.take([3, 25])
    assert run.rows(path.name, ["name"], among("id", [99])) == table.select(["name"]).slice(0, 0)
    assert run.table(path.name, ["id"]) == table.select(["id"])
    with pytest.raises(InputError, match="cannot be read"):
        run.rows(path.name, None, among("id", [15]))

"""Tables as elements of the page, a column each: gzip in base64, which no text can break out of.

A column of numbers is little-endian int32, with MISSING for null. A column of text is each row's
length in bytes, as such numbers, and then all rows' UTF-8; null is empty. See assets/data.js.
"""

import base64
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MISSING = -(2**31)
_IDS = ("id", "parent", "previous", "merged_into")  # as text, since they may pass 32 bits
_GZIP = pa.Codec("gzip", compression_level=1)  # the only kind that browsers unpack for a script


def packed(name: str, table: pa.Table) -> Iterator[bytes]:
    for column_name in table.column_names:
        column = table[column_name].combine_chunks()
        is_text = column_name in _IDS or pa.types.is_string(column.type)
        data = _text(column.cast(pa.string())) if is_text else _numbers(column)
        yield (
            f'<script type="application/gzip" data-table="{name}" data-column="{column_name}" '
            f'data-rows="{len(table)}" data-kind="{"text" if is_text else "numbers"}">'
        ).encode()
        yield base64.b64encode(_GZIP.compress(data))
        yield b"</script>\n"


def _numbers(column: pa.Array) -> bytes:
    return column.cast(pa.int32()).fill_null(MISSING).to_numpy().astype("<i4").tobytes()


def _text(column: pa.Array) -> bytes:
    column = column.fill_null("")
    as_one_list = pa.ListArray.from_arrays(np.array([0, len(column)], np.int32), column)
    return _numbers(pc.binary_length(column)) + pc.binary_join(as_one_list, "")[0].as_buffer()

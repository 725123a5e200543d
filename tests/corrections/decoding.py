"""Everything that a folder says, read without the package."""

import base64
import gzip
import re

import pyarrow as pa
import pyarrow.parquet as pq

_PACKED = re.compile(rb'<script type="application/gzip"[^>]*>([^<]*)</script>')


def decoded(file):
    data = file.read_bytes()
    if data.startswith(b"PAR1") and data.endswith(b"PAR1"):
        data += str(pq.read_table(pa.BufferReader(data)).to_pydict()).encode()
    return data + b"".join(gzip.decompress(base64.b64decode(x)) for x in _PACKED.findall(data))


def files_with(folder, *texts):
    """Those whose name or contents hold any of the texts, in whatever case."""
    wanted = [text.lower().encode() for text in texts]
    files = (file for file in sorted(folder.rglob("*")) if file.is_file())
    contents = {str(file.relative_to(folder)): decoded(file) for file in files}
    return [
        name
        for name, data in contents.items()
        if any(each in (name.encode() + data).lower() for each in wanted)
    ]

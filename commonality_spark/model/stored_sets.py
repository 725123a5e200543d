"""Each article's prepared sentence sets, kept in the run so that `explain` needs no input."""

import numpy as np
import pyarrow as pa

from commonality_spark.core import ragged
from commonality_spark.core.compiled import kernel
from commonality_spark.core.placer import Placer
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.sentences import Sentences
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index, IndexedBlock

STORED_SETS = "sentences"
# `sets` is LEB128 integers: for each sentence, the steps from -1 through its rising term numbers,
# and then a 0. Formats 1 and 2 have `number`, the rank of the id, in place of the id.
STORED_SETS_SCHEMA = pa.schema([("id", pa.string()), ("sets", pa.large_binary())])


def stored_sets(engine: Engine, index: Index, placer: Placer, ids: pa.Array) -> Blocks[pa.Table]:
    """`ids` are by article number, and null for those to leave out."""
    return index.blocks.map(_table, engine.share(placer.preparation), engine.share(ids))


def pack(sets: Sentences) -> pa.Array:
    offsets, data = _pack(sets.article_starts, sets.sentence_starts, sets.terms)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_binary(), len(sets), buffers)


def unpack(packed: bytes) -> Sentences:
    """One article's sets."""
    data = np.frombuffer(packed, np.uint8).astype(np.int64)
    starts = np.append(0, np.flatnonzero(data < 128) + 1)
    steps = ragged.sums(starts, (data & 127) << 7 * ragged.ranks(ragged.owners(starts)))
    ends = np.flatnonzero(steps == 0)
    sentences = np.split(steps, ends + 1)[:-1]
    return Sentences.from_lists([[(np.cumsum(steps[:-1]) - 1).tolist() for steps in sentences]])


def _table(block: IndexedBlock, preparation: Preparation, ids: pa.Array) -> pa.Table:
    sets = preparation.sets(block.sentences, block.hashes)
    return pa.table([ids.take(block.numbers), pack(sets)], schema=STORED_SETS_SCHEMA).drop_null()


@kernel
def _pack(
    article_starts: np.ndarray, starts: np.ndarray, terms: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    offsets = np.zeros(len(article_starts), np.int64)
    data = np.empty(5 * len(terms) + len(starts), np.uint8)
    size = 0
    for article in range(len(article_starts) - 1):
        for sentence in range(article_starts[article], article_starts[article + 1]):
            previous = -1
            for term in terms[starts[sentence] : starts[sentence + 1]]:
                step = term - previous
                previous = term
                while step >= 128:
                    data[size] = step & 127 | 128
                    size += 1
                    step >>= 7
                data[size] = step
                size += 1
            data[size] = 0
            size += 1
        offsets[article + 1] = size
    return offsets, data[:size]

"""Each article's prepared sentence sets, kept in the run so that `explain` needs no input."""

import numpy as np
import pyarrow as pa

from commonality_spark.core import ragged
from commonality_spark.core.compiled import kernel
from commonality_spark.core.known_articles import fingerprints_of
from commonality_spark.core.placer import Placer
from commonality_spark.core.preparation import Preparation
from commonality_spark.core.sentences import Sentences
from commonality_spark.engine.blocks import Blocks
from commonality_spark.engine.engine import Engine
from commonality_spark.indexing.index import Index, IndexedBlock

STORED_SETS = "sentences"
# `sets` is LEB128 integers: for each sentence, the steps from -1 through its rising term numbers,
# and then a 0. Formats 1 and 2 have `number`, the rank of the id, in place of the id.
# `fingerprint`, which they lack, is the article's key among the model's known articles,
# with its bits read as a signed number, since Spark writes no unsigned ones.
STORED_SETS_SCHEMA = pa.schema(
    [("id", pa.string()), ("sets", pa.large_binary()), ("fingerprint", pa.int64())]
)


def stored_sets(engine: Engine, index: Index, placer: Placer, ids: pa.Array) -> Blocks[pa.Table]:
    """`ids` are by article number, and null for those to leave out."""
    preparation, days = engine.share(placer.preparation), engine.share(index.days)
    return index.blocks.map(_table, preparation, engine.share(ids), days)


def pack(sets: Sentences) -> pa.Array:
    offsets, data = _pack(sets.article_starts, sets.sentence_starts, sets.terms)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_binary(), len(sets), buffers)


def unpack(packed: pa.ChunkedArray) -> Sentences:
    articles = packed.to_pylist()
    offsets = ragged.starts_of(np.array([*map(len, articles)], np.int64))
    return Sentences(*_unpack(offsets, np.frombuffer(bytearray().join(articles), np.uint8)))


def _table(
    block: IndexedBlock, preparation: Preparation, ids: pa.Array, days: np.ndarray
) -> pa.Table:
    sets = pack(preparation.sets(block.sentences, block.hashes))
    fingerprints = fingerprints_of(block.sentences, block.hashes, days[block.numbers])
    columns = [ids.take(block.numbers), sets, fingerprints.view(np.int64)]
    return pa.table(columns, schema=STORED_SETS_SCHEMA).drop_null()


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


@kernel
def _unpack(offsets: np.ndarray, data: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    article_starts = np.zeros(len(offsets), np.int64)
    starts = np.zeros(np.count_nonzero(data == 0) + 1, np.int64)
    terms = np.empty(len(data), np.int32)
    sentences = size = step = shift = 0
    term = -1
    for article in range(len(offsets) - 1):
        for byte in data[offsets[article] : offsets[article + 1]]:
            step |= (int(byte) & 127) << shift
            shift += 7
            if byte >= 128:
                continue
            if step:
                terms[size] = term = term + step
                size += 1
            else:
                sentences += 1
                starts[sentences], term = size, -1
            step = shift = 0
        article_starts[article + 1] = sentences
    return article_starts, starts[: sentences + 1], terms[:size]

"""What a group is known by once its articles are gone: a unit vector of its heaviest terms."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from commonality_spark.core import ragged, selection
from commonality_spark.core.profiles import Profiles
from commonality_spark.core.vocabulary import Vocabulary

TERMS = 48
_ROWS_AT_ONCE = 256  # bounds the memory of a product with every past group


@dataclass(frozen=True)
class Traits:
    """Terms are text, as their numbers mean nothing in another run."""

    terms: pa.Array
    weights: sparse.csr_array  # groups × terms

    @staticmethod
    def of(profiles: Profiles, vocabulary: Vocabulary) -> "Traits":
        cells = (np.tile(profiles.cluster, 2), np.concatenate([profiles.first, profiles.second]))
        shape = (profiles.count, len(vocabulary))
        mass = sparse.csr_array((np.tile(profiles.weight, 2), cells), shape=shape)
        # Look-alike events, such as two earthquakes, differ mostly in their names.
        mass.data = np.sqrt(mass.data) * (1 + vocabulary.name_share[mass.indices])
        return Traits.heaviest(vocabulary.terms, mass)

    @staticmethod
    def heaviest(terms: pa.Array, weights: sparse.csr_array) -> "Traits":
        kept = selection.largest(weights.indptr, weights.data, weights.indices, TERMS)
        kept &= weights.data > 0
        rows, values = ragged.owners(weights.indptr)[kept], weights.data[kept].astype(np.float64)
        values /= np.sqrt(np.bincount(rows, values * values))[rows]
        starts = ragged.starts_of(np.bincount(rows, minlength=weights.shape[0]))
        entries = (values.astype(np.float32), weights.indices[kept], starts)
        return Traits(terms, sparse.csr_array(entries, shape=weights.shape))

    @staticmethod
    def from_column(column: pa.ChunkedArray) -> "Traits":
        starts = ragged.starts_of(pc.list_value_length(column).to_numpy())
        terms, weights = column.combine_chunks().flatten().flatten()
        encoded = terms.dictionary_encode()
        entries = (weights.to_numpy().copy(), encoded.indices.to_numpy().copy(), starts)
        shape = (len(column), len(encoded.dictionary))
        return Traits(encoded.dictionary, sparse.csr_array(entries, shape=shape))

    def to_column(self) -> pa.Array:
        fields = [self.terms.take(self.weights.indices).cast(pa.string()), self.weights.data]
        entries = pa.StructArray.from_arrays(fields, ["term", "weight"])
        return pa.ListArray.from_arrays(self.weights.indptr.astype(np.int32), entries)

    def over(self, terms: pa.Array) -> sparse.csr_array:
        """The weights with `terms` as columns; other terms drop out."""
        column = pc.index_in(self.terms.cast(terms.type), value_set=terms).fill_null(-1).to_numpy()
        entries = self.weights.tocoo()
        known = column[entries.col] >= 0
        cells = (entries.row[known], column[entries.col[known]])
        return sparse.csr_array((entries.data[known], cells), shape=(entries.shape[0], len(terms)))


def resemblances(
    first: sparse.csr_array, second: sparse.csr_array, least: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows of each and their cosine, wherever that reaches `least`."""
    by_term = second.T.tocsr()
    found = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0, np.float32))]
    for start in range(0, first.shape[0], _ROWS_AT_ONCE):
        product = (first[start : start + _ROWS_AT_ONCE] @ by_term).tocoo()
        close = product.data >= least
        found.append((product.row[close] + start, product.col[close], product.data[close]))
    rows, columns, cosines = map(np.concatenate, zip(*found, strict=True))
    return rows, columns, cosines

"""An archive's terms."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


@dataclass(frozen=True)
class Vocabulary:
    """Terms numbered rarest first, ties by code point."""

    terms: pa.Array
    written: pa.Array  # the commonest written form, which is what people are shown
    articles: np.ndarray  # int32: how many hold the term
    name_share: np.ndarray  # float32: how often it is capitalised inside a sentence

    def __len__(self) -> int:
        return len(self.terms)

    def numbers(self, terms: pa.Array) -> np.ndarray:
        """Each term's number, or -1. Hashes `terms`, not the vocabulary, which is the larger."""
        places = pc.index_in(self.terms, value_set=terms).fill_null(-1).to_numpy()
        known = np.flatnonzero(places >= 0)
        numbers = np.full(len(terms), -1, np.int32)
        numbers[places[known]] = known
        return numbers

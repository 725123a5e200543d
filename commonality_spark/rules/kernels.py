"""RIPPER's inner loops. A set of articles is an array of uint64, one bit an article."""

import numpy as np

from commonality_spark.core.compiled import kernel

_ONE = np.uint64(1)


@kernel
def packed_columns(starts: np.ndarray, words: np.ndarray, word_count: int) -> np.ndarray:
    """Each word's articles, from each article's words."""
    columns = np.zeros((word_count, (len(starts) + 62) // 64), np.uint64)
    for article in range(len(starts) - 1):
        for word in words[starts[article] : starts[article + 1]]:
            columns[word, article >> 6] |= _ONE << np.uint64(article & 63)
    return columns


@kernel
def third(articles: np.ndarray, state: np.uint64) -> np.ndarray:
    """Selection sampling with a generator of our own, so that a seed means the same everywhere."""
    left = _common(articles, articles)
    wanted = left // 3
    chosen = np.zeros(len(articles), np.uint64)
    for i in range(len(articles)):
        bits = articles[i]
        while bits:
            lowest = bits & ~(bits - _ONE)
            bits ^= lowest
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            taken = (np.int64(state >> np.uint64(33)) * left >> 31) < wanted
            chosen[i] |= lowest * np.uint64(taken)
            wanted -= int(taken)
            left -= 1
    return chosen


@kernel
def best_condition(
    starts: np.ndarray,
    words: np.ndarray,
    columns: np.ndarray,
    frequencies: np.ndarray,
    positives: np.ndarray,
    negatives: np.ndarray,
    negation: bool,
) -> tuple[bool, int]:
    """Positives, the few, are counted through their rows. Negatives are counted through a word's
    column, and only if the word could beat the best so far."""
    holders = np.zeros(len(columns), np.int32)
    for i in range(len(positives)):
        bits = positives[i]
        while bits:
            article = i * 64 + _bit_count(~bits & (bits - _ONE))
            bits &= bits - _ONE
            for position in range(starts[article], starts[article + 1]):
                holders[words[position]] += 1

    p, n = _common(positives, positives), _common(negatives, negatives)
    before = np.log2((p + 1) / (p + n + 1))
    best, condition = 0.0, 0
    for word in range(len(columns)):
        held = holders[word]
        if held >= 2 and -before * held > best:
            gain = _gain(held, _common(columns[word], negatives), before)
            if gain > best:
                best, condition = gain, word
        if negation and p - held >= 2:
            fewest = max(0, n - (frequencies[word] - held))
            if _gain(p - held, fewest, before) > best:
                gain = _gain(p - held, n - _common(columns[word], negatives), before)
                if gain > best:
                    best, condition = gain, ~word
    return best > 0, condition


@kernel
def _gain(p: int, n: int, before: float) -> float:
    return p * (np.log2((p + 1) / (p + n + 1)) - before)


@kernel
def _common(one: np.ndarray, other: np.ndarray) -> int:
    count = 0
    for i in range(len(one)):
        count += _bit_count(one[i] & other[i])
    return count


@kernel
def _bit_count(bits: np.uint64) -> int:
    pairs, nibbles = np.uint64(0x5555555555555555), np.uint64(0x3333333333333333)
    bits -= (bits >> _ONE) & pairs
    bits = (bits & nibbles) + ((bits >> np.uint64(2)) & nibbles)
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int(np.int64((bits * np.uint64(0x0101010101010101)) >> np.uint64(56)))

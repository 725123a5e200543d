"""The exact wording of a short text. Its terms cannot tell "shares up" from "shares down"."""

import regex
import xxhash

SHORT_TEXT = 500  # characters
OPENING = 2  # sentences; a reprint is often cut or added to after them
_WORD = regex.compile(r"[-+−](?=\p{N})|[\p{L}\p{M}\p{N}]+")


def wording_of(sentences: list[str], titled: bool) -> int:
    """A 64-bit Bloom filter of the opening sentences, or of a title alone; 0 for a long text.

    Case and punctuation do not count, but signs, stop words and the order of the words do.
    """
    body = sentences[1:] if titled and len(sentences) > 1 else sentences
    if sum(map(len, body)) > SHORT_TEXT:
        return 0
    bits = 0
    for sentence in body[:OPENING]:
        digest = xxhash.xxh3_64_intdigest(" ".join(_WORD.findall(sentence.casefold())).encode())
        for shift in range(0, 24, 6):
            bits |= 1 << (digest >> shift & 63)
    return bits

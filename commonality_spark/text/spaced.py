"""Languages that put spaces between words."""

import pyarrow as pa
import pyarrow.compute as pc
import regex
import sentencex
import Stemmer
import stopwords

_LETTERS = r"[\p{L}\p{M}\p{N}]"
_WORD = regex.compile(
    rf"""
    (?:\p{{L}}\.){{2,}} (?!\p{{Ll}})                 # U.N.
    | \p{{L}}(?:\.\p{{L}})+ (?!{_LETTERS})           # U.N
    | \p{{N}}+ (?:[.,:]\p{{N}}+)+ {_LETTERS}*        # 7.5, 1,000, 9:40pm
    | \p{{Lu}}{_LETTERS}* - \p{{N}}{_LETTERS}*       # COVID-19
    | {_LETTERS}+ (?:['’&]{_LETTERS}+)*              # O'Neill, AT&T
    """,
    regex.VERBOSE,
)


class SpacedLanguage:
    """Sentences by sentencex, stems by Snowball."""

    def __init__(self, code: str, name: str) -> None:
        self._code = code
        self._stemmer = Stemmer.Stemmer(name, 0)
        self._stop_words = frozenset(stopwords.get_stopwords(name))

    def sentences(self, text: str) -> list[str]:
        return [piece for piece in sentencex.segment(self._code, text) if not piece.isspace()]

    def chunks(self, sentences: pa.Array) -> pa.ListArray:
        """Each sentence in pieces that `words` can analyse alone, so once a distinct piece."""
        return pc.utf8_split_whitespace(sentences)

    def words(self, chunk: str) -> list[tuple[str, str]]:
        """The (written form, term) of each word that counts."""
        found = []
        for written in (chunk,) if chunk.isalpha() else _WORD.findall(chunk):
            folded = written.lower().replace("’", "'")
            if folded in self._stop_words or (len(folded) == 1 and folded.isalpha()):
                continue
            if folded.endswith("'s"):
                written, folded = written[:-2], folded[:-2]
            if folded[0].isdigit():
                found.append((written, folded.replace(",", "")))
            elif "." in folded:
                found.append((written, folded.replace(".", "")))
            else:
                found.append((written, self._stemmer.stemWord(folded)))
        return found

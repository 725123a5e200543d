"""Settings of reading input."""

from dataclasses import dataclass

from commonality_spark.settings.declare import setting

AUTO = "auto"
NO_COLUMN = "none"
FORMATS = (
    *("jsonl", "json", "csv", "tsv", "excel", "parquet", "orc", "arrow"),
    *("feed", "text", "html", "warc"),
)


def _column(holds: str) -> str:
    return setting(AUTO, f"The column with {holds}; '{NO_COLUMN}' to read none.")


@dataclass(frozen=True)
class InputSettings:
    text_column: str = _column("the article's text")
    id_column: str = _column("its id")
    title_column: str = _column("its title")
    date_column: str = _column("its date of publication")
    updated_column: str = _column("the time of its last change")
    url_column: str = _column("its address")
    source_column: str = _column("its publisher")
    label_column: str = _column("its known event or class")
    parent_column: str = _column("the group of that class")
    sentences_column: str = _column("its terms, as a list for each sentence")
    keep_columns: tuple[str, ...] = setting((), "Columns to carry into the assignments, as text.")
    input_format: str = setting(
        AUTO, "The files' format, where their names do not say.", choices=(AUTO, *FORMATS)
    )
    encoding: str = setting("utf-8", "The files' encoding, such as cp1252, shift_jis or utf-16.")
    csv_escape: str = setting(
        "double", "How CSV and TSV files escape a quote.", choices=("double", "backslash")
    )
    date_order: str = setting(
        AUTO, "How to read a date like 01/02/2024.", choices=(AUTO, "dmy", "mdy", "ymd")
    )
    max_unreadable: float = setting(
        0.05, "The share of unreadable rows above which the run fails.", low=0.0, high=1.0
    )

    def problems(self) -> list[str]:
        try:
            "".encode(self.encoding)
        except LookupError:
            return [f'encoding "{self.encoding}" is unknown; try utf-8, cp1252 or shift_jis.']
        return []

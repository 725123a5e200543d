"""Articles analysed a CPU second, and what detection adds: python -m benchmarks.languages [N]

There are corpora of English, Japanese and Chinese. Every other language's analyser is timed on the
English articles, which shows its own cost but not that of a richer vocabulary.
"""

import sys
import time

from benchmarks.corpora import article_table, read_rows
from commonality_spark.settings.analysis import LANGUAGES
from commonality_spark.text.analyser import Analyser

CORPORA = {"en": "bbc", "ja": "jawikinews", "zh": "zh_eventmonitor"}


def cpu_seconds(function, *arguments):
    started = time.process_time()
    function(*arguments)
    return time.process_time() - started


def detect_all(analyser, titles, texts):
    return list(map(analyser.language_of, titles, texts))


def main(count):
    tables = {code: article_table(read_rows(name)[:count]) for code, name in CORPORA.items()}
    for code in [*CORPORA, *(code for code in LANGUAGES if code not in CORPORA)]:
        table, analyser = tables.get(code, tables["en"]), Analyser(code)
        analyser.analyse(table[:2])  # loads dictionaries
        seconds = cpu_seconds(analyser.analyse, table)
        line = f"{code}: {len(table) / seconds:,.0f} articles a second"
        if code in CORPORA:
            columns = table["title"].to_pylist(), table["text"].to_pylist()
            detection = cpu_seconds(detect_all, Analyser(code, detect=True), *columns)
            line += (
                f" on {CORPORA[code]}; detection {detection / len(table) * 1e5:.1f} s per 100,000"
            )
        print(line, flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)

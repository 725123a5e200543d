"""Makes the kept store. Once version 2 is released, it must never be made again.

python -m tests.store.make_format_2
"""

import os
import shutil
from pathlib import Path

from commonality_spark.cli import main
from tests.sample import SAMPLE

FORMAT_2 = Path(__file__).resolve().parent / "format_2"

if __name__ == "__main__":
    shutil.rmtree(FORMAT_2, ignore_errors=True)
    os.chdir(SAMPLE.parents[1])  # so that the manifest names no folder of this machine
    for options in (["--as-of", "2024-03-25"], ["--keep", "1"]):
        assert main(["recluster", "examples/news.jsonl", "--store", str(FORMAT_2), *options]) == 0
    shutil.rmtree(FORMAT_2 / ".staging")
    (FORMAT_2 / "runs" / "2" / "report.html").unlink()  # no reader needs it

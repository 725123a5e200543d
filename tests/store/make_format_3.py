"""Makes the kept store. Once version 3 is released, it must never be made again.

python -m tests.store.make_format_3
"""

import os
import shutil
from pathlib import Path

from commonality_spark.cli import main
from tests.sample import SAMPLE

FORMAT_3 = Path(__file__).resolve().parent / "format_3"

if __name__ == "__main__":
    shutil.rmtree(FORMAT_3, ignore_errors=True)
    os.chdir(SAMPLE.parents[1])  # so that the manifest names no folder of this machine
    for options in (["--as-of", "2024-03-25"], ["--keep", "1"]):
        assert main(["recluster", "examples/news.jsonl", "--store", str(FORMAT_3), *options]) == 0
    shutil.rmtree(FORMAT_3 / ".staging")
    (FORMAT_3 / "runs" / "2" / "report.html").unlink()  # no reader needs it

#!/usr/bin/env python3
"""The `commonality` command as a file for spark-submit. Installed as `commonality-job.py`."""

import sys

from commonality_spark.cli import main

if __name__ == "__main__":
    sys.exit(main())

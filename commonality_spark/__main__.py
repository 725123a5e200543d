"""`python -m commonality_spark`."""

import sys

from commonality_spark.cli import main

if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env bash
# Pack this package, its libraries and its compiled kernels for a cluster's executors:
#   scripts/pack.sh [ARCHIVE.tar.gz] [--extras japanese web ...]
set -euo pipefail
source "$(dirname "$0")/environment.sh"

require_java
prepare all
exec "$python" "$root/scripts/pack.py" "$@"

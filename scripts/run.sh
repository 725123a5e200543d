#!/usr/bin/env bash
# The `commonality` command, installed on first use:  scripts/run.sh cluster INPUT --out RUN
set -euo pipefail
source "$(dirname "$0")/environment.sh"

prepare all
exec "$python" "$root/jobs/run.py" "$@"

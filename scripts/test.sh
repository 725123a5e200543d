#!/usr/bin/env bash
# The quick tests; with --slow, all of them. Other arguments go to pytest.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

selection="not slow"
arguments=()
for argument in "$@"; do
  if [[ $argument == --slow ]]; then selection=""; else arguments+=("$argument"); fi
done

require_java
prepare all,dev
cd "$root"
exec "$python" -m pytest -m "$selection" ${arguments[@]+"${arguments[@]}"}

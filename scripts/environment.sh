# Sourced by the other scripts. `prepare EXTRAS` sets $python to an interpreter that has the package:
# that of $COMMONALITY_ENV if it is set, else that of .venv, which is installed when out of date.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

fail() {
  echo "commonality: error: $1" >&2
  exit 2
}

require_java() {
  command -v "${JAVA_HOME:+$JAVA_HOME/bin/}java" >/dev/null ||
    fail "Spark needs Java${JAVA_HOME:+, and JAVA_HOME ($JAVA_HOME) has none}. Install Java 17 or newer (Debian, Ubuntu: apt install default-jre-headless; macOS: brew install openjdk@17) or set JAVA_HOME."
}

new_python() {
  local candidate
  for candidate in python3 python3.{14,13,12,11} python; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$candidate"
      return
    fi
  done
  return 1
}

prepare() {
  if [[ -n ${COMMONALITY_ENV:-} ]]; then
    [[ -x $COMMONALITY_ENV/bin/python ]] || fail "COMMONALITY_ENV ($COMMONALITY_ENV) has no bin/python."
    python=$(cd "$COMMONALITY_ENV" && pwd)/bin/python
    return
  fi
  local venv=$root/.venv wanted base
  python=$venv/bin/python
  wanted="$root $(cksum <"$root/pyproject.toml")"
  [[ -x $python && -f $venv/ready-$1 && $(<"$venv/ready-$1") == "$wanted" ]] && return

  require_java
  base=$(new_python) || fail "Python 3.11 or newer is needed, and none is on the PATH."
  echo "Installing into $venv; this takes a minute or two, once." >&2
  "$python" -m pip --version >/dev/null 2>&1 || "$base" -m venv --clear "$venv" >&2 ||
    fail "Python could not make an environment (Debian, Ubuntu: apt install python3-venv)."
  "$python" -m pip install --quiet --disable-pip-version-check --editable "$root[$1]" packaging >&2
  "$python" -m compileall -q "$root/commonality_spark" >&2
  echo "$wanted" | tee "$venv/ready-all" >"$venv/ready-$1"
}

#!/usr/bin/env bash
# The `commonality` command through spark-submit, with the settings in conf/:
#   scripts/submit.sh cluster INPUT --out RUN [--master URL] [--environment ARCHIVE] [--conf K=V]...
# spark-submit's own options may stand anywhere. See docs/deployment.md.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

environment="" given=() job=() properties=()
master="" mode="" archives="" own_python=""
note() { # a setting that this script needs to know, and hands on itself
  case $1 in
    spark.master) master=${master:-$2} ;;
    spark.submit.deployMode) mode=${mode:-$2} ;;
    spark.archives) archives=${archives:-$2} ;;
    spark.pyspark.python) own_python=${own_python:-$2} ;;
    *) return 1 ;;
  esac
}

while (($#)); do
  option=${1%%=*}
  case $option in
    --verbose | -v | --supervise | --load-spark-defaults) given+=("$1") ;;
    --remote) fail "Spark Connect has no broadcasts, which clustering needs. Use --master." ;;
    --kill | --status) fail "$option runs no job. Give it to spark-submit itself." ;;
    --environment | --master | --deploy-mode | --conf | -c | --name | --queue | --class | \
      --properties-file | --extra-properties-file | --archives | --files | --py-files | --jars | \
      --packages | --exclude-packages | --repositories | --principal | --keytab | --proxy-user | \
      --driver-* | --executor-* | --num-executors | --total-executor-cores)
      if [[ $1 == *=* ]]; then
        value=${1#*=}
      else
        (($# > 1)) || fail "$option needs a value."
        shift
        value=$1
      fi
      case $option in
        --environment) environment=$value ;;
        --master) master=$value ;;
        --deploy-mode) mode=$value ;;
        --archives) archives=$value ;;
        --conf | -c) note "${value%%=*}" "${value#*=}" || given+=(--conf "$value") ;;
        *) given+=("$option" "$value") ;;
      esac
      [[ $option != *properties-file ]] || properties+=("$value")
      ;;
    *) job+=("$1") ;;
  esac
  shift
done

# The names and values in Java properties files, a pair a line.
pairs() { sed -nE 's/[[:space:]]*$//; s/^[[:space:]]*(spark\.[^=:[:space:]]+)[[:space:]]*[=:]?/\1 /p' "$@"; }
in_files=" "
for file in ${properties[@]+"${properties[@]}"}; do
  [[ -r $file ]] || fail "There is no properties file $file."
  while read -r name value || [[ $name ]]; do
    note "$name" "$value" || in_files+="$name "
  done < <(pairs "$file")
done
master=${master:-${MASTER:-local[*]}} mode=${mode:-client} own_python=${own_python:-${PYSPARK_PYTHON:-}}

case $master in
  local | local\[*) platform=local ;;
  spark://* | local-cluster\[*) platform=standalone ;;
  yarn) platform=yarn ;;
  k8s://*) platform=kubernetes ;;
  *) fail "\"$master\" is no Spark master. Use local[*], spark://HOST:7077, yarn or k8s://URL." ;;
esac

require_java
prepare all

# As --conf and not as a properties file, which would hide the platform's own defaults.
settings=()
default() { [[ $in_files == *" $1 "* ]] || settings+=(--conf "$1=$2"); }
while read -r name value; do
  default "$name" "$value"
done < <(pairs "$root/conf/spark.conf" "$root/conf/spark-$platform.conf")

# Unless told where the executors find the package, ship it. Kubernetes has it in the image.
if [[ -z $environment$own_python && ($platform == standalone || $platform == yarn) ]]; then
  environment=$root/build/environment.tar.gz
  if [[ ! -f $environment || -n $(find "$root/commonality_spark" "$root/pyproject.toml" \
    -type f -not -path '*/__pycache__/*' -newer "$environment") ]]; then
    "$root/scripts/pack.sh" "$environment"
  fi
fi
if [[ $platform == local ]]; then
  export SPARK_LOCAL_IP=${SPARK_LOCAL_IP:-127.0.0.1}
  own_python=$python
elif [[ -n $environment ]]; then
  [[ $environment == *://* || -f $environment ]] ||
    fail "There is no $environment. Write it with: scripts/pack.sh $environment"
  archives=$environment#environment${archives:+,$archives}
  own_python=./environment/bin/python
  default spark.python.daemon.module commonality_spark.engine.daemon
fi
[[ -z $archives ]] || settings+=(--archives "$archives")
[[ -z $own_python ]] || settings+=(--conf "spark.pyspark.python=$own_python")
[[ $mode == cluster ]] || default spark.pyspark.driver.python "$python"

# A cluster's own Spark goes before the one that pip installed.
if [[ -n ${SPARK_HOME:-} ]]; then
  submit=$SPARK_HOME/bin/spark-submit
elif [[ $platform == local ]] || ! submit=$(command -v spark-submit); then
  submit=$("$python" -c 'import importlib.util as u; print(u.find_spec("pyspark").origin)' 2>/dev/null) ||
    fail "There is no Spark. Set SPARK_HOME, or: pip install pyspark"
  submit=$(dirname "$submit")/bin/spark-submit
fi

# The arguments pass through the JVM, which in an ASCII locale replaces all other characters.
case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in C | POSIX) export LC_ALL=C.UTF-8 ;; esac

export SPARK_SUBMIT_OPTS="\"-Dlog4j2.configurationFile=$root/conf/log4j2.properties\" ${SPARK_SUBMIT_OPTS:-}"
exec "$submit" --master "$master" --deploy-mode "$mode" ${settings[@]+"${settings[@]}"} \
  ${given[@]+"${given[@]}"} "$root/jobs/run.py" ${job[@]+"${job[@]}"}

#!/usr/bin/env bash
# The `commonality` command through spark-submit, with the settings in conf/:
#   scripts/submit.sh cluster INPUT --out RUN [--master URL] [--environment ARCHIVE] [--conf K=V]...
# spark-submit's own options may stand anywhere. See docs/deployment.md.
set -euo pipefail
source "$(dirname "$0")/environment.sh"

master=${MASTER:-local[*]} mode=client environment="" archives="" own_python=${PYSPARK_PYTHON:-}
given=() job=()
while (($#)); do
  option=${1%%=*}
  case $option in
    --master | --deploy-mode | --environment | --archives | --conf | --name | --queue | --files | \
      --jars | --packages | --repositories | --py-files | --driver-memory | --driver-cores | \
      --driver-java-options | --executor-memory | --executor-cores | --num-executors | \
      --total-executor-cores | --principal | --keytab | --proxy-user | --properties-file)
      if [[ $1 == *=* ]]; then
        value=${1#*=}
      else
        (($# > 1)) || fail "$option needs a value."
        shift
        value=$1
      fi
      case $option=$value in
        --master=* | --conf=spark.master=*) master=${value#spark.master=} ;;
        --deploy-mode=* | --conf=spark.submit.deployMode=*) mode=${value#*=} ;;
        --environment=*) environment=$value ;;
        --archives=*) archives=$value ;;
        --conf=spark.pyspark.python=*) own_python=${value#*=} ;;
        *) given+=("$option" "$value") ;;
      esac
      ;;
    *) job+=("$1") ;;
  esac
  shift
done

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
while read -r name value; do
  [[ -z $name || $name == \#* ]] || settings+=(--conf "$name=$value")
done < <(cat "$root/conf/spark.conf" "$root/conf/spark-$platform.conf")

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
  settings+=(--conf spark.python.daemon.module=commonality_spark.engine.daemon)
fi
[[ -z $archives ]] || settings+=(--archives "$archives")
[[ -z $own_python ]] || settings+=(--conf "spark.pyspark.python=$own_python")
[[ $mode == cluster ]] || settings+=(--conf "spark.pyspark.driver.python=$python")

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
exec "$submit" --master "$master" --deploy-mode "$mode" "${settings[@]}" ${given[@]+"${given[@]}"} \
  "$root/jobs/run.py" ${job[@]+"${job[@]}"}

#!/bin/sh
# Runs one statement in a local Spark, with a repository as the catalog "lake", and prints the rows
# as CSV. The first run has Maven fetch Spark and build fdl-spark/target/fdl-spark.jar.
# A setting is one of the catalog's, such as ref=draft or message='Add towns'.
#
# Usage: examples/spark.sh REPOSITORY SQL [SETTING=VALUE]...
set -eu
root=$(CDPATH='' cd -P -- "$(dirname -- "$0")/.." && pwd)
# shellcheck source=scripts/common.sh
. "$root/scripts/common.sh"
if [ $# -lt 2 ]; then
  say 'Usage: examples/spark.sh REPOSITORY SQL [SETTING=VALUE]...'
  exit 2
fi

jar=$root/fdl-spark/target/fdl-spark.jar
# The last file that the build writes.
spark=$root/fdl-spark/target/spark.classpath

is_current() {
  [ -f "$jar" ] && [ -f "$spark" ] &&
    [ -z "$(cd "$root" && find pom.xml fdl-core/pom.xml fdl-stores/pom.xml fdl-iceberg/pom.xml fdl-spark/pom.xml \
      fdl-core/src/main fdl-stores/src/main fdl-iceberg/src/main fdl-spark/src/main -newer "$spark")" ]
}

if ! is_current; then
  (
    cd -P "$root"
    lock .cache/build.lock
    is_current && exit
    say 'Building fdl-spark...'
    maven -q -Dmaven.test.skip=true -pl fdl-spark -am package ||
      die 'fdl-spark could not be built: see the messages above.'
  ) </dev/null >&2
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
# In an ASCII locale Java would garble accents in the arguments.
case $(locale charmap 2>/dev/null) in UTF-8) ;; *) export LC_ALL=C.UTF-8 ;; esac

SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=localhost \
  "${JAVA_HOME:+$JAVA_HOME/bin/}java" "@$root/fdl-spark/jvm.options" \
  -Dlog4j2.configurationFile="$root/examples/spark-log4j2.properties" \
  -Dspark.driver.host=127.0.0.1 -Dspark.driver.bindAddress=127.0.0.1 -Dspark.ui.enabled=false \
  -Dspark.sql.artifact.isolation.enabled=false \
  -Dspark.sql.warehouse.dir="$scratch" -Djava.io.tmpdir="$scratch" \
  -cp "$(cat "$spark"):$jar" dev.fdl.spark.internal.local.CsvQuery "$@"

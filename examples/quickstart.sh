#!/bin/sh
# Publishes two versions of a lake of time zones, queries both, and prints the ATTACH with which
# any DuckDB reads the newest. Only that statement goes to stdout. A second run changes nothing.
#
# Usage: examples/quickstart.sh [REPOSITORY]     (default: examples/out/timezones)
set -eu
root=$(CDPATH='' cd -P -- "$(dirname -- "$0")/.." && pwd)
repo=${1:-$root/examples/out/timezones}
case $repo in /* | *://*) ;; *) repo=$PWD/$repo ;; esac

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
work=$scratch/work.sqlite

fdl() { "$root/fdl" "$@"; }
step() { printf '\n== %s\n' "$1"; }

exec 3>&1 >&2
"$root/scripts/extensions" >/dev/null
# The SQL names its data files relative to this folder.
cd "$root/examples"

step 'Start a repository, and check out a working catalog'
fdl init "$repo"
fdl checkout "$repo" "$work"

step "Version 1: countries, and Europe's time zones"
fdl sql "$work" -f sql/europe.sql
fdl commit "$work" -m "Add countries and Europe's time zones"

step 'Version 2: the rest of the world'
fdl sql "$work" -f sql/world.sql
fdl commit "$work" -m 'Add the time zones of the rest of the world'

step 'History'
fdl log "$repo"

for version in v1 v2; do
  step "Countries with the most time zones in $version"
  fdl sql "$repo" --ref "$version" "
    SELECT countries.name AS country, count(*) AS zones
    FROM countries JOIN zones ON list_contains(zones.country_codes, countries.code)
    GROUP BY ALL ORDER BY 2 DESC, 1 LIMIT 3"
done

step 'Analysts paste this into DuckDB, with no fdl and no server'
fdl url "$repo" --attach >&3

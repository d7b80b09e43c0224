#!/bin/sh
# Loads some days, and builds the models: fdl run REPO -m MESSAGE -- ./nightly.sh FIRST LAST
set -eu
python load.py "$1" "$2"
dbt --quiet build

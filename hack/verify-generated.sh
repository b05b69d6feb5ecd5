#!/usr/bin/env bash
# Fails if `make generate` would change a file. It works on a copy of the tree.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir -p .cache "$work/committed"
tar -c --exclude=./.git --exclude=./.cache --exclude=./bin --exclude=./dist . | tar -x -C "$work/committed"
cp -R "$work/committed" "$work/generated"
ln -s "$PWD/.cache" "$work/generated/.cache"
make --no-print-directory -C "$work/generated" generate

if ! (cd "$work" && diff -ru --exclude=.cache committed generated); then
  echo "Generated files are out of date; run: make generate" >&2
  exit 1
fi
echo "Generated files are current."

#!/usr/bin/env bash
# Fails if an exported Go name under pkg has changed incompatibly since the release.
set -euo pipefail
cd "$(dirname "$0")/.."

release=7f09a00e74e27a22f390d18f1b7ca1a077f8e10a
apidiff_version=v0.0.0-20260410095643-746e56fc9e2f
module=$(go list -m)

if ! git cat-file -e "$release^{commit}" 2>/dev/null; then
  echo "The released commit $release is not in this clone; run: git fetch --unshallow" >&2
  exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
GOBIN=$work go install "golang.org/x/exp/cmd/apidiff@$apidiff_version"

mkdir "$work/release"
git archive "$release" go.mod go.sum internal pkg | tar -x -C "$work/release"
(cd "$work/release" && "$work/apidiff" -m -w "$work/release.api" "$module")

# apidiff exits with 0 whatever it finds, and mentions each internal package.
if ! changes=$("$work/apidiff" -m -incompatible "$work/release.api" "$module" 2>"$work/log"); then
  cat "$work/log" >&2
  exit 1
fi
# A generated interface gains a method with each new resource, as client-go's do.
changes=$(grep -Ev -e '^- \./pkg/generated/.*: added$' <<<"$changes" || true)
if [[ -n $changes ]]; then
  printf 'These changes break programs written for %s:\n%s\n' "${release:0:7}" "$changes" >&2
  exit 1
fi
echo "The Go API is compatible with ${release:0:7}."

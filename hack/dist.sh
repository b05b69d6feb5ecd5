#!/usr/bin/env bash
# dist.sh VERSION LDFLAGS fills $DIST with release archives, their checksums and a krew manifest.
set -euo pipefail
cd "$(dirname "$0")/.."

version=$1
ldflags=$2
dist=${DIST:-dist}
home=https://github.com/kube-categories/kube-categories

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$dist"
rm -f "$dist"/{kubectl-category,kube-categories-apiserver}_*.tar.gz
cp LICENSE "$stage"

sha256() { if command -v sha256sum >/dev/null; then sha256sum "$@"; else shasum -a 256 "$@"; fi; }

# package PROGRAM OS ARCH builds an archive, and sets $archive and $binary to the names in it.
package() {
  archive=$1_${version}_$2_$3.tar.gz
  binary=$1$(GOOS=$2 GOARCH=$3 go env GOEXE)
  echo "Building $archive"
  GOOS=$2 GOARCH=$3 go build -ldflags "$ldflags" -o "$stage/$binary" "./cmd/$1"
  tar -czf "$dist/$archive" -C "$stage" "$binary" LICENSE
}

# krew wants a semantic version, which an untagged commit lacks.
semver=$version
[[ $semver =~ ^v[0-9]+\.[0-9]+\.[0-9]+ ]] || semver=v0.0.0-g$version

cat >"$dist/category.yaml" <<EOF
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: category
spec:
  version: $semver
  homepage: $home
  shortDescription: Explain resource categories such as "all"
  description: |
    Lists a cluster's categories and their members, shows what a category
    leaves out, and finds categories that hide a resource from kubectl.
  platforms:
EOF

for arch in amd64 arm64; do
  package kube-categories-apiserver linux "$arch"
  for os in linux darwin windows; do
    package kubectl-category "$os" "$arch"
    cat >>"$dist/category.yaml" <<EOF
    - selector:
        matchLabels: {os: $os, arch: $arch}
      uri: $home/releases/download/$version/$archive
      sha256: "$(sha256 "$dist/$archive" | cut -d' ' -f1)"
      bin: $binary
EOF
  done
done

cd "$dist"
sha256 -- *.tar.gz >checksums.txt

#!/usr/bin/env bash
# Builds an archive of the static binary for each platform, and their checksums.
# Usage, from the repository root: dist.sh VERSION FOLDER OS/ARCH...
set -euo pipefail
shopt -s extglob nullglob

version=$1
mkdir -p "$2"
output=$(cd "$2" && pwd)
shift 2

staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT

archives=()
for platform in "$@"; do
  os=${platform%/*} arch=${platform#*/}
  name=dlq_${version}_${os}_${arch}
  echo "$name"
  # With a folder as its output, go build adds .exe where that is needed.
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$staging/$name/" ./cmd/dlq
  cp -R docs @(README|CHANGELOG|LICENSE)* "$staging/$name"
  if [[ $os == windows ]]; then
    archive=$name.zip
    (cd "$staging" && zip -qr "$archive" "$name")
  else
    archive=$name.tar.gz
    tar -C "$staging" -czf "$staging/$archive" "$name"
  fi
  mv "$staging/$archive" "$output"
  archives+=("$archive")
done

cd "$output"
shasum -a 256 "${archives[@]}" >"dlq_${version}_checksums.txt"

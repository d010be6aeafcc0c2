#!/usr/bin/env bash
# Prints a digest of the files that the binary is built from, or with --list
# their names. It needs neither git nor Go, since an Action's tree has no history
# and its runner may have no compiler. A file counts unless it is known not to.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

sources() {
  {
    printf './%s\0' go.mod go.sum
    find . \( -path './.*' -o -path ./docs -o -path ./scripts -o -path ./dist -o -path ./bin -o -name testdata \) -prune \
      -o ! -type d \( -path './*/*' -o -name '*.go' \) ! -name '*_test.go' -print0
  } | LC_ALL=C sort -z
}

if [[ ${1:-} == --list ]]; then
  sources | tr '\0' '\n'
  exit
fi
# With -b the output is the same on Windows.
sha256=(sha256sum -b)
command -v sha256sum >/dev/null || sha256=(shasum -a 256 -b)
sources | xargs -0 "${sha256[@]}" | "${sha256[@]}" | cut -c1-64

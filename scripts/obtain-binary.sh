#!/usr/bin/env bash
# Builds mcplatch from the Action's own source, and sets the step output "path".
set -euo pipefail

fail() {
  echo "::error title=mcplatch::$1"
  exit 3
}

# Go 1.21 and later fetch the toolchain that go.mod asks for.
recent_enough() {
  local version
  version=$(cd / && GOTOOLCHAIN=local "$1" env GOVERSION 2>/dev/null) || return 1
  [[ $version =~ go1\.([0-9]+) ]] && ((BASH_REMATCH[1] >= 21))
}

# Some hosted runners have Go in their tool cache only.
find_go() {
  local candidate found=""
  if candidate=$(command -v go) && recent_enough "$candidate"; then
    echo "$candidate"
    return
  fi
  for candidate in "${RUNNER_TOOL_CACHE:-/nonexistent}"/go/*/*/bin/go; do
    if recent_enough "$candidate"; then found=$candidate; fi
  done
  echo "$found"
}

# Leave the workspace, whose go.mod and go.work may be a pull request's, and
# drop what the job has set for its own builds.
cd "$(dirname "${BASH_SOURCE[0]}")/.."
unset GOOS GOARCH GOROOT GOEXPERIMENT
export GOTOOLCHAIN=auto GOWORK=off GO111MODULE=on CGO_ENABLED=0 GOFLAGS=-mod=readonly

go=$(find_go)
if [[ -z $go ]]; then
  fail "Building mcplatch needs Go 1.21 or later. Add actions/setup-go before this step, or set the input 'binary'."
fi

directory=$(mktemp -d "${RUNNER_TEMP:-${TMPDIR:-/tmp}}/mcplatch.XXXXXX")
# The trailing slash has Go name the file, with .exe on Windows.
if ! "$go" build -tags noapp -buildvcs=false -ldflags='-s -w' -o "$directory/" ./cmd/mcplatch; then
  fail "mcplatch could not be built. The runner must reach a Go module proxy; if it cannot, set the input 'binary'."
fi
echo "path=$directory/mcplatch" >>"$GITHUB_OUTPUT"

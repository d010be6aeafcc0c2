#!/usr/bin/env bash
# Runs every benchmark, one package at a time. Arguments go to `go test`, such as
# `-bench StartUp` to run fewer. It uses what .ci/run has installed.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/env
. .ci/env

go test -tags external -p 1 -run '^$' -bench . -timeout 30m "$@" ./... | grep -vE '^(\?|PASS|ok |goos|goarch)'

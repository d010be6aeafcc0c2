#!/usr/bin/env bash
# Obtains mcplatch for the Action and sets the step output "path": the release
# that release.lock vouches for, or else a build of the Action's own source.
# docs/releasing.md gives the reasons.
set -euo pipefail

fail() {
  echo "::error title=mcplatch::$1"
  exit "${2:-3}"
}

warn() { echo "::warning title=mcplatch::$1"; }

# locked KEY prints a value of release.lock, or nothing.
locked() {
  [[ ! -f release.lock ]] || awk -v key="$1" '$1 == key { print $2 }' release.lock
}

platform() {
  local system machine
  system=$(uname -s | tr '[:upper:]' '[:lower:]')
  machine=${RUNNER_ARCH:-$(uname -m)}
  case $system in mingw* | msys* | cygwin*) system=windows ;; esac
  case $machine in
  X64 | x86_64) machine=amd64 ;;
  ARM64 | aarch64) machine=arm64 ;;
  esac
  echo "${system}_$machine"
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -c1-64
}

# unpack ARCHIVE works inside the directory, as tar takes a drive letter for a host.
unpack() (
  cd "$directory" || return
  case $1 in
  *.zip) unzip -q "$1" "$program" ;;
  *) tar -xzf "$1" "$program" ;;
  esac
)

use_release() {
  local version address archive checksum extension=tar.gz
  [[ $platform != windows_* ]] || extension=zip
  version=$(locked version)
  address=${MCPLATCH_MIRROR:-$(locked url)}
  archive=mcplatch_${version}_$platform.$extension
  checksum=$(locked "$archive")

  if [[ $(locked format) != 1 || -z $checksum ]]; then
    echo "This commit holds no checksum of a release for $platform."
  elif [[ $(locked source) != "$digest" ]]; then
    echo "The source has changed since release $version."
  elif [[ -z $address ]]; then
    echo "Release $version has no address, and the input 'mirror' is not set."
  elif ! curl --disable --fail --silent --show-error --location --globoff --proto =https,http --retry 2 --connect-timeout 10 \
    --max-time 120 --max-filesize 200000000 --output "$directory/$archive" --url "${address%/}/$version/$archive"; then
    warn "$version/$archive could not be downloaded. Check the input 'mirror' and the runner's network."
  elif [[ $(sha256 <"$directory/$archive") != "$checksum" ]]; then
    rm "$directory/$archive"
    warn "The download of $archive does not match its checksum and was discarded. Find out who changed it."
  elif ! unpack "$archive"; then
    warn "$archive could not be unpacked. The runner needs tar, or unzip on Windows."
  else
    echo "Using release $version, whose checksum matches."
    return 0
  fi
  return 1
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

# build [isolated] compiles the Action's source, without what the job has set for its own builds.
build() {
  local go modules
  unset GOOS GOARCH GOROOT GOEXPERIMENT
  export GOTOOLCHAIN=auto GOWORK=off GO111MODULE=on CGO_ENABLED=0 GOFLAGS=-mod=readonly
  go=$(find_go)
  if [[ -z $go ]]; then
    fail "Building mcplatch needs Go 1.21 or later. Add actions/setup-go before this step, or set the input 'binary'."
  fi
  if [[ ${1:-} == isolated ]]; then
    # Go trusts what it has compiled or unpacked before, but checks a proxy's
    # archives against go.sum. So the runner's module cache serves as a proxy only.
    modules=$(GOTOOLCHAIN=local "$go" env GOMODCACHE)
    GOPROXY=$(GOTOOLCHAIN=local "$go" env GOPROXY)
    if [[ $modules == /* && -d $modules/cache/download ]]; then GOPROXY="file://$modules/cache/download|$GOPROXY"; fi
    export GOPROXY GOCACHE=$directory/build GOMODCACHE=$directory/modules GOCACHEPROG=
  fi
  echo "Building from source."
  if ! "$go" build -tags noapp -trimpath -modcacherw -buildvcs=false -o "$directory/$program" \
    -ldflags="-s -w -X mcplatch/internal/version.release=source-${digest:0:12}" ./cmd/mcplatch; then
    fail "mcplatch could not be built. The runner must reach a Go module proxy; if it cannot, set the input 'binary'."
  fi
}

build_with_cache() {
  local cache=${RUNNER_TOOL_CACHE:-$directory}/mcplatch
  local kept=$cache/$digest-$platform
  if [[ -f $kept ]] && cp "$kept" "$directory/$program" && "$directory/$program" version >/dev/null; then
    echo "Using the cached build of this source."
    return
  fi
  build
  # The rename keeps a job beside this one from reading half a file.
  if ! { mkdir -p "$cache" && cp "$directory/$program" "$kept.$$" && mv "$kept.$$" "$kept"; }; then
    echo "The build could not be cached."
  fi
}

if [[ -n ${MCPLATCH_MIRROR:-} && ! $MCPLATCH_MIRROR =~ ^https?://[^[:space:]]+$ ]]; then
  fail "The input 'mirror' must be an https:// or http:// address, such as https://files.example.com/mcplatch." 2
fi

# Leave the workspace, whose go.mod and go.work may be a pull request's.
cd "$(dirname "${BASH_SOURCE[0]}")/.."
directory=$(mktemp -d "${RUNNER_TEMP:-${TMPDIR:-/tmp}}/mcplatch.XXXXXX")
digest=$(bash scripts/source-digest.sh)
platform=$(platform)
program=mcplatch
[[ $platform != windows_* ]] || program=mcplatch.exe

if ! use_release; then
  # No checksum vouches for a cache, so only runs that a pull request controls anyway use one.
  case ${GITHUB_EVENT_NAME:-} in
  pull_request | pull_request_review) build_with_cache ;;
  *) build isolated ;;
  esac
fi
echo "path=$directory/$program" >>"$GITHUB_OUTPUT"

#!/usr/bin/env bash
# Builds the image with buildah and starts the App in it, without pulling
# anything: this machine's Go toolchain and caches stand in for the Go base
# image. It needs root, buildah, openssl and curl. PORT is where the App listens.
set -euo pipefail
cd "$(dirname "$0")/.."
port=${PORT:-18080}
work=$(mktemp -d)
app=
trap '[ -z "$app" ] || kill "$app"; wait; rm -rf "$work"' EXIT
export BUILDAH_ISOLATION=chroot
buildah=(buildah --root "$work/images" --runroot "$work/run" --storage-driver vfs)
# buildah needs a signature policy. This one accepts the images made here, and no other.
echo '{"default": [{"type": "reject"}], "transports": {"containers-storage": {"": [{"type": "insecureAcceptAnything"}]}}}' >"$work/policy.json"
policy=(--signature-policy "$work/policy.json")
# It would otherwise ask for higher limits than a container may grant.
limits=(--ulimit "nofile=$(ulimit -n)" --ulimit nproc=1024)

base=$("${buildah[@]}" from scratch)
root=$("${buildah[@]}" mount "$base")
mkdir -p "$root"/{bin,tmp,etc/ssl/certs}
for program in /bin/sh /bin/mkdir; do
  cp -L "$program" "$root/bin"
  ldd "$program" | grep -o '/[^ ]*' | xargs cp -L --parents -t "$root"
done
cp /etc/ssl/certs/ca-certificates.crt "$root/etc/ssl/certs"
"${buildah[@]}" config --env PATH=/usr/local/go/bin:/bin --env GOPROXY=off --env GOMODCACHE=/modules --env GOCACHE=/cache "$base"
"${buildah[@]}" commit "${policy[@]}" --quiet "$base" localhost/go-stand-in

go mod download
"${buildah[@]}" build "${policy[@]}" "${limits[@]}" --pull=never --build-arg GO_IMAGE=localhost/go-stand-in --tag localhost/mcplatch \
  --volume "$(go env GOROOT):/usr/local/go:ro" --volume "$(go env GOMODCACHE):/modules" --volume "$(go env GOCACHE):/cache" .
"${buildah[@]}" images localhost/mcplatch

container=$("${buildah[@]}" from "${policy[@]}" "${limits[@]}" --pull=never localhost/mcplatch)
root=$("${buildah[@]}" mount "$container")
openssl genrsa 2048 >"$root/app.pem"
chmod a+r "$root/app.pem"
"${buildah[@]}" run "$container" /mcplatch version
# The App stands in for GitHub too, and answers itself that it has no such endpoints.
"${buildah[@]}" run "$container" /mcplatch serve --listen "127.0.0.1:$port" --api-url "http://127.0.0.1:$port" \
  --app-id 1 --private-key-file /app.pem --webhook-secret stand-in &
app=$!
curl --fail --silent --noproxy '*' --retry 20 --retry-connrefused --retry-delay 1 "http://127.0.0.1:$port/readyz"

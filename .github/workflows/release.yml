# Builds a tagged commit again, and publishes it only if the archives match its
# release.lock. No cache is used. See docs/releasing.md.
name: release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
permissions: {}
concurrency:
  group: release-${{ github.ref }}
defaults:
  run:
    shell: bash
jobs:
  archives:
    name: archives
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: write # to create the release
    steps:
      - name: Check out
        run: |
          git init --quiet
          git -c credential.helper='!gh auth git-credential' fetch --quiet --depth 1 "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "$GITHUB_SHA"
          git checkout --quiet FETCH_HEAD
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Build and compare
        run: |
          GOTOOLCHAIN=$(awk '$1 == "go" { print $2 }' release.lock)
          export GOTOOLCHAIN
          go run golang.org/x/vuln/cmd/govulncheck@v1.11.0 ./cmd/mcplatch
          go run ./cmd/mcplatch-release -verify "$GITHUB_REF_NAME"
      - name: Publish
        run: |
          flags=(--repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes)
          if [[ $GITHUB_REF_NAME == *-* ]]; then flags+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" "dist/$GITHUB_REF_NAME"/*
        env:
          GH_TOKEN: ${{ github.token }}

  image:
    name: image
    needs: archives
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
      packages: write # to push the image
    steps:
      - name: Check out
        run: |
          git init --quiet
          git -c credential.helper='!gh auth git-credential' fetch --quiet --depth 1 "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "$GITHUB_SHA"
          git checkout --quiet FETCH_HEAD
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Build
        run: |
          go=$(awk '$1 == "go" { print $2 }' release.lock)
          docker build --tag mcplatch --build-arg "VERSION=$GITHUB_REF_NAME" --build-arg "GO_IMAGE=golang:${go#go}" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
          test "$(docker run --rm mcplatch version)" = "mcplatch $GITHUB_REF_NAME"
      - name: Publish
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:$GITHUB_REF_NAME
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker tag mcplatch "$image"
          docker push "$image"
        env:
          GH_TOKEN: ${{ github.token }}

# The checks that need no more than outside programs. .ci/run adds those that need the reference data.
name: ci
on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "41 5 * * 1" # vulnerabilities are published without a commit here
permissions: {}
concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true
env:
  CGO_ENABLED: "0"
  GOTOOLCHAIN: auto
defaults:
  run:
    shell: bash
jobs:
  check:
    name: ${{ matrix.check }}
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        check: [test, external, vet, govulncheck]
    steps:
      - name: Check out
        run: |
          git init --quiet
          git -c credential.helper='!gh auth git-credential' fetch --quiet --depth 1 "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "$GITHUB_SHA"
          git checkout --quiet FETCH_HEAD
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Test
        if: matrix.check == 'test'
        run: go test ./...
      - name: Test with outside programs
        if: matrix.check == 'external'
        run: |
          # The sandbox needs user namespaces, which Ubuntu's AppArmor limits.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          "$CONDA/bin/conda" create -y -q -p "$RUNNER_TEMP/mamba" --override-channels -c conda-forge micromamba
          . .ci/env
          PATH=$PATH:$RUNNER_TEMP/mamba/bin bash .ci/install "$MCPLATCH_TOOLS"
          # The weights are fitted to the reference data, which their generator finds by itself.
          go test -tags external -run '^TestExternal' -skip '^TestExternalWeights$' ./...
        env:
          MCPLATCH_TEST_DATA: none
          MCPLATCH_TOOLS: ${{ runner.temp }}/tools
      - name: Vet
        if: matrix.check == 'vet'
        run: |
          gofmt -l . | diff /dev/null -
          shellcheck -x .ci/env .ci/install .ci/run scripts/*.sh
          go mod tidy -diff
          go vet -tags external ./...
          go vet -tags noapp ./cmd/...
          GOOS=darwin go build ./...
          GOOS=windows go build ./...
      - name: Look for known vulnerabilities
        if: matrix.check == 'govulncheck'
        run: |
          # govulncheck must be built by the Go that go.mod asks for.
          GOTOOLCHAIN=$(go env GOVERSION) go run golang.org/x/vuln/cmd/govulncheck@v1.11.0 ./...

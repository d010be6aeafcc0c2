# Judges each pull request, and shows the findings on its lines.
# A pull request can edit this file, so require the commit status "mcplatch"
# (see mcplatch-status.yml), not this job.
name: mcplatch

on: pull_request

permissions: {}

jobs:
  scan:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    concurrency:
      group: mcplatch-scan-${{ github.event.pull_request.number }}
      cancel-in-progress: true
    permissions:
      contents: read
      issues: write # only to create the label; drop it once that exists
      pull-requests: write # comment and label; GitHub gives forks read access only
      security-events: write # code scanning
    steps:
      - uses: ACTION

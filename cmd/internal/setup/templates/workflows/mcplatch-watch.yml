# Probes the pinned servers for drift, finds hooks that were pushed without a
# pull request, and keeps code scanning current. On the schedule, or when run by
# hand, it also keeps one tracking issue and judges open pull requests again,
# which catches the first ones of a burst.
name: mcplatch-watch

on:
  push:
    branches: [BRANCH]
  schedule:
    - cron: "17 */4 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  watch:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency:
      group: mcplatch-watch-${{ github.event_name }}
    permissions:
      contents: read
      issues: write # the tracking issue
      pull-requests: write # comment and label
      security-events: write # code scanning
      statuses: write # the required check
    steps:
      - uses: ACTION

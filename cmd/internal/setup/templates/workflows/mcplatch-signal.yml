# Does nothing but finish, which starts mcplatch-status.yml. That is how an
# approval in a review, or a new base branch, reaches a fork's pull request,
# whose own token is read-only.
name: mcplatch-signal

on:
  pull_request:
    types: [edited]
  pull_request_review:

permissions: {}

jobs:
  signal:
    if: >-
      github.event.changes.base ||
      github.event.review && (contains(github.event.review.body, '/mcplatch') || contains(github.event.changes.body.from, '/mcplatch'))
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - run: echo "mcplatch-status judges this pull request again."

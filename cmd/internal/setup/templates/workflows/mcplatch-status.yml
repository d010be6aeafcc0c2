# Posts the commit status "mcplatch": the check to require. This runs from the
# default branch with a token that can write, for forks too. It is safe because
# it checks nothing out and downloads no artifact. Keep it that way.
name: mcplatch-status

on: # zizmor: ignore[dangerous-triggers] nothing from the pull request is run
  workflow_run:
    workflows: [mcplatch, mcplatch-signal]
    types: [completed]
  issue_comment:
  merge_group:

permissions: {}

jobs:
  status:
    if: >-
      github.event_name == 'merge_group' ||
      github.event_name == 'workflow_run' && github.event.workflow_run.conclusion != 'skipped' ||
      github.event.issue.pull_request && (contains(github.event.comment.body, '/mcplatch') || contains(github.event.changes.body.from, '/mcplatch'))
    runs-on: ubuntu-latest
    timeout-minutes: 15
    # A new run replaces the one that waits in its group. So each comment has a group of its
    # own, or one that only mentions the command could displace an approval.
    concurrency:
      group: mcplatch-status-${{ github.event.comment.id || github.event.workflow_run.pull_requests[0].number || github.event.workflow_run.head_sha || github.sha }}
    permissions:
      contents: read
      issues: write # only to create the label; drop it once that exists
      pull-requests: write # comment and label
      security-events: write # code scanning
      statuses: write # the required check
    steps:
      - uses: ACTION
        with:
          fail-job: false # the status says "blocked"; this job belongs to the default branch

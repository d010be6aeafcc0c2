- id: mcplatch
  name: mcplatch
  description: Refuse MCP servers that are not pinned, or are wired in dangerously. Works offline.
  language: golang
  entry: mcplatch scan --probe off
  # A server can be declared in a file of any name, and deleting a pin matters too.
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0

# Both always run: a server can be declared in a file of any name, and deleting a file matters too.
- id: mcplatch
  name: mcplatch
  description: Refuse a commit that adds or changes an MCP server without its pin, or wires one in dangerously. Offline.
  language: golang
  # Scratch commits stand for the staged files, and for the base of a first commit.
  entry: >-
    sh -ec '
    base=$(git rev-parse -q --verify HEAD || git commit-tree -m empty "$(git mktree </dev/null)");
    tree=$(git write-tree);
    staged=$(git commit-tree -m staged -p "$base" "$tree");
    exec mcplatch scan --base "$base" --head "$staged" --trust-head-pins --probe off "$@"' mcplatch
  always_run: true
  pass_filenames: false
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0

- id: mcplatch-tree
  name: mcplatch (whole tree)
  description: Judge how every MCP server in the working tree is wired in. Offline.
  language: golang
  entry: mcplatch scan --probe off
  always_run: true
  pass_filenames: false

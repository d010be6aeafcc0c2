# Both always run: a server can be declared in a file of any name, and deleting a file matters too.
- id: mcplatch
  name: mcplatch
  description: Refuse a commit that adds or changes an MCP server without its pin, or wires one in dangerously. Offline.
  language: golang
  # Two scratch commits stand for the change. The base gets the staged policy and
  # mcplatch's workflows, since edits to those can only be approved on a pull request.
  entry: >-
    sh -ec '
    tree=$(git write-tree);
    base=$(
    export GIT_INDEX_FILE="$(git rev-parse --absolute-git-dir)/mcplatch-index";
    git read-tree "$(git rev-parse -q --verify HEAD || echo --empty)" &&
    git reset -q "$tree" -- .github/mcplatch.yml ".github/workflows/mcplatch*.yml" ".gitea/workflows/mcplatch*.yml" ".forgejo/workflows/mcplatch*.yml" &&
    git commit-tree -m base "$(git write-tree)" && rm "$GIT_INDEX_FILE");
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

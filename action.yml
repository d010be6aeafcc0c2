name: mcplatch
description: Stop hostile MCP servers, hooks and skills at the pull request. Needs no checkout.
branding:
  icon: lock
  color: purple

# The binary holds the defaults.
inputs:
  github-token:
    description: Token for GitHub's API.
    default: ${{ github.token }}
  policy:
    description: A preset (default, strict, audit), or the path of a policy file on the base branch. By default .github/mcplatch.yml, if the base branch has it.
  minimum-policy:
    description: An organisation's minimum, which neither the policy nor an input can go below. A policy's text, a preset, or a file on the runner outside the workspace.
  fail-on:
    description: Severity from which findings block (info, low, medium, high, critical), or never. By default the policy's.
  probe:
    description: How far to probe servers (off, list, calls). By default the policy's.
  allow-host:
    description: Loopback or private HOST[:PORT] that probes may reach. Separate several with commas or line breaks.
  packages:
    description: Ask registries and the advisory service about packages, even if the policy does not.
  registry:
    description: Registries to ask in place of the public ones, as npm=URL, pypi=URL or oci=URL. Separate several with commas or line breaks.
  advisories:
    description: URL of a service with OSV's API, to ask in place of the public one.
  sandbox:
    description: Probe npm and PyPI stdio servers in isolation (needs bubblewrap). By default the policy's.
  egress-proxy:
    description: URL of a proxy for probes.
  ca-file:
    description: File on the runner with further certificate authorities for probes.
  comment:
    description: Keep the comment, the review comments and the tracking issue. True by default.
  label:
    description: Label blocked pull requests. True by default.
  status:
    description: Post the commit status mcplatch. True by default, except on pull_request and pull_request_review.
  upload-sarif:
    description: Upload findings to code scanning. True by default.
  sarif-file:
    description: Where to write SARIF. By default a file in the runner's temporary directory.
  format:
    description: Format of the report (text, json, sarif, markdown). Text by default.
  output:
    description: File to write the report to. The log then shows it as text.
  fail-job:
    description: Fail the job on blocking findings. True by default. Set it to false where the commit status carries the verdict.
  binary:
    description: Path of a mcplatch binary on the runner, to use in place of downloading or building one.
  mirror:
    description: Address that serves release archives as VERSION/FILE, in place of the release's own. Downloads must match the checksums in the Action's tree.

outputs:
  verdict:
    description: pass, fail, incomplete, or skipped if the event called for nothing.
    value: ${{ steps.run.outputs.verdict }}
  findings:
    description: Number of findings.
    value: ${{ steps.run.outputs.findings }}
  blocking-findings:
    description: Number of findings that block.
    value: ${{ steps.run.outputs.blocking-findings }}
  approval-digest:
    description: What /mcplatch approve takes, if an approval could change the verdict.
    value: ${{ steps.run.outputs.approval-digest }}
  sarif-file:
    description: Path of the SARIF file, if one was written.
    value: ${{ steps.run.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - name: Obtain mcplatch
      id: obtain
      if: inputs.binary == ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/obtain-binary.sh"
      env:
        MCPLATCH_MIRROR: ${{ inputs.mirror }}

    - name: Run mcplatch
      id: run
      shell: bash
      run: '"$MCPLATCH" action'
      env:
        MCPLATCH: ${{ inputs.binary || steps.obtain.outputs.path }}
        INPUT_GITHUB_TOKEN: ${{ inputs.github-token }}
        INPUT_POLICY: ${{ inputs.policy }}
        INPUT_MINIMUM_POLICY: ${{ inputs.minimum-policy }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_PROBE: ${{ inputs.probe }}
        INPUT_ALLOW_HOST: ${{ inputs.allow-host }}
        INPUT_PACKAGES: ${{ inputs.packages }}
        INPUT_REGISTRY: ${{ inputs.registry }}
        INPUT_ADVISORIES: ${{ inputs.advisories }}
        INPUT_SANDBOX: ${{ inputs.sandbox }}
        INPUT_EGRESS_PROXY: ${{ inputs.egress-proxy }}
        INPUT_CA_FILE: ${{ inputs.ca-file }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_STATUS: ${{ inputs.status }}
        INPUT_UPLOAD_SARIF: ${{ inputs.upload-sarif }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_FORMAT: ${{ inputs.format }}
        INPUT_OUTPUT: ${{ inputs.output }}
        INPUT_FAIL_JOB: ${{ inputs.fail-job }}

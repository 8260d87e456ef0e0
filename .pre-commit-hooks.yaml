# `language: rust` cannot install from a workspace, and `language: system` cannot reach the script that picks the
# revisions. Both hooks always run, since pre-commit lists no deleted file, and any file may feed a policy.
- id: policy-diff
  name: policy-diff
  description: Stops a dangerous change to AWS access. Builds the command with cargo on its first run.
  language: script
  entry: scripts/pre-commit-hook build
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: policy-diff-system
  name: policy-diff
  description: Stops a dangerous change to AWS access. Uses the policy-diff on the PATH.
  language: script
  entry: scripts/pre-commit-hook installed
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

name: policy-diff
description: Shows what really changed in AWS IAM policies, and stops a dangerous change. Needs no AWS account.

branding:
  icon: shield
  color: orange

inputs:
  plan:
    description: A Terraform or OpenTofu plan, as JSON or text. Without it, the change's own commits are compared.
  source:
    description: The folder that the plan was made from.
  paths:
    description: The root modules, templates or files to compare, one a line. The default is all that the change bears on.
  fail-on:
    description: What fails the step. One of critical, high, medium, more-access, change and never.
    default: high
  allow-unknown:
    description: Whether a change that could not be seen or settled passes.
    default: "false"
  forbid:
    description: Policies whose requests no one may newly gain, one path a line. They are read from the base branch.
  accept:
    description: The file of reviewed changes. The default is .policy-diff/accept, if it exists.
  account:
    description: The 12-digit account that owns the resources.
  key:
    description: A secret for the fingerprints of masked changes. The command gets it as POLICY_DIFF_KEY.
  comment:
    description: Whether to keep a comment on the pull request.
    default: "true"
  label:
    description: Names this run in its comment. Runs with different labels keep separate comments.
  token:
    description: Writes the comment, and fetches commits where the checkout kept no credentials.
    default: ${{ github.token }}
  command:
    description: An installed policy-diff, by name or path. The default is that of the action's own version.
  working-directory:
    description: A folder of the checkout. The other paths start there.
    default: .

outputs:
  verdict:
    description: One of equivalent, narrowed, widened, mixed and unknown. Empty after an error.
  passed:
    description: Whether the gate passed, as true or false.
  json:
    description: The path of the JSON report.
  sarif:
    description: The path of the SARIF report.

runs:
  using: node24
  main: action/main.js

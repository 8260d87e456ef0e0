#!/usr/bin/env python3
"""Records what Terraform makes of expressions.txt, and the AWS provider of documents.txt, for the tests to compare.

    record.py expressions
    record.py documents PLUGIN_DIR     a filesystem mirror that holds hashicorp/aws

Needs `terraform` on the PATH. Uses no network and no credentials.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote_plus

HERE = Path(__file__).parent
CRASH = re.compile("Plugin|cancelled")
PROVIDER = """provider "aws" {
  region                      = "us-east-1"
  access_key                  = "none"
  secret_key                  = "none"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_region_validation      = true
  skip_requesting_account_id  = true
}
"""


def terraform(folder, *arguments, text=None):
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": folder,
        "CHECKPOINT_DISABLE": "1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    return subprocess.run(
        ["terraform", *arguments], cwd=folder, env=environment, input=text, capture_output=True, text=True
    )


def console(folder, expression):
    run = terraform(folder, "console", "-no-color", text=expression)
    return run.stdout.strip() if run.returncode == 0 and "Error" not in run.stderr else None


def expressions(folder):
    for line in (HERE / "expressions.txt").read_text().splitlines():
        if line.startswith("#"):
            continue
        of_type, _, value = line.replace("⏎", "\n").rpartition(" := ")
        if of_type:
            source = f'variable "v" {{\ntype = {of_type}\ndefault = {value}\n}}\nlocals {{\nx = var.v\n}}\n'
        else:
            source = f"locals {{\nx = {value}\n}}\n"
        Path(folder, "main.tf").write_text(source)
        # Percent-encoding keeps the console's own quoting out of the answer.
        answer = console(folder, "urlencode(jsonencode([local.x]))")
        if answer is None or not answer.startswith('"'):
            yield {"source": source, "rejected": True}
            continue
        of_type = re.sub(r"\s", "", console(folder, "type(local.x)"))
        yield {"source": source, "json": unquote_plus(answer.strip('"'))[1:-1], "type": of_type}


def documents(folder, plugins):
    Path(folder, "provider.tf").write_text(PROVIDER)
    terraform(folder, "init", f"-plugin-dir={plugins}").check_returncode()
    cases = [case.partition("\n") for case in (HERE / "documents.txt").read_text().split("\n\n# ")[1:]]
    block = 'data "aws_iam_policy_document" "{}" {{\n{}\n}}\n'.format
    for place, (_, _, body) in enumerate(cases):
        Path(folder, f"d{place}.tf").write_text(block(f"d{place}", body.strip()))
    # The provider is slow to start, so all are read at once, and again without those that it rejects.
    while (run := terraform(folder, "apply", "-auto-approve", "-json", "-parallelism=1")).returncode:
        events = [json.loads(line) for line in run.stdout.splitlines() if line.startswith("{")]
        errors = [event["diagnostic"] for event in events if event["@level"] == "error" and "diagnostic" in event]
        crashed = {
            error["range"]["filename"] for error in errors if "range" in error and CRASH.search(error["summary"])
        }
        rejected = {error["range"]["filename"] for error in errors if "range" in error} - crashed
        # A crash fails all that come after it too.
        started = [
            event["hook"]["resource"]["resource_name"] + ".tf" for event in events if event["type"] == "apply_start"
        ]
        rejected.update([name for name in started if name in crashed][:1])
        if not rejected or "provider.tf" in rejected:
            sys.exit(run.stdout + run.stderr)
        for name in rejected:
            Path(folder, name).unlink()
    state = json.loads(Path(folder, "terraform.tfstate").read_text())
    made = {own["name"]: json.loads(own["instances"][0]["attributes"]["json"]) for own in state["resources"]}
    for place, (name, _, body) in enumerate(cases):
        answer = {"policy": made[f"d{place}"]} if f"d{place}" in made else {"rejected": True}
        yield {"name": name, "source": block("d", body.strip()), **answer}


if __name__ == "__main__":
    kind, *arguments = sys.argv[1:] or sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        answers = list({"expressions": expressions, "documents": documents}[kind](scratch, *arguments))
    (HERE / f"{kind}.jsonl").write_text("".join(json.dumps(answer) + "\n" for answer in answers))

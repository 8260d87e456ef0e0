"""Writes SAM's policy templates and connector profiles, from the installed aws-sam-translator, into a folder."""

import json
import re
import sys
from importlib import metadata
from pathlib import Path
from typing import Any

PACKAGE = metadata.distribution("aws-sam-translator")

# The rule in rules.yaml that makes each kind of profile.
RULES = {
    "AWS_IAM_ROLE_MANAGED_POLICY": "connect role",
    "AWS_LAMBDA_PERMISSION": "connect function",
    "AWS_SNS_TOPIC_POLICY": "connect topic",
    "AWS_SQS_QUEUE_POLICY": "connect queue",
}

# What a connector calls these when it is given them in place of an Id.
END_KEYS = {"Url": "QueueUrl", "Id": "ResourceId"}


def load(path: str) -> Any:
    return json.loads(Path(str(PACKAGE.locate_file(f"samtranslator/{path}"))).read_text(encoding="utf-8"))


def with_placeholders(value: Any) -> Any:
    """A policy template's `Ref` and `Fn::Sub` become text in which `%{P.Name}` is a parameter."""
    match value:
        case {"Ref": str(parameter)}:
            return f"%{{P.{parameter}}}"
        case {"Fn::Sub": str(text)}:
            return text
        case {"Fn::Sub": [str(text), dict(variables)]}:
            return re.sub(r"\$\{(\w+)\}", lambda found: with_placeholders(variables[found[1]]), text)
        case dict():
            if any(key.startswith("Fn::") for key in value):
                sys.exit(f"A policy template calls a function that is not handled: {value}")
            return {key: with_placeholders(member) for key, member in value.items()}
        case list():
            return [with_placeholders(item) for item in value]
        case _:
            return value


def profile(published: Any) -> dict[str, Any]:
    properties = published["Properties"]
    grants = {name: grant.get("Statement", [grant]) for name, grant in properties["AccessCategories"].items()}
    holder = "Source" if properties["SourcePolicy"] else "Destination"
    return {"rule": RULES[published["Type"]], "holder": holder, "grants": grants}


def end(published: Any) -> dict[str, Any]:
    values = {END_KEYS.get(key, key): value for key, value in published["Outputs"].items()}
    role = published.get("Inputs", {}).get("Role")
    # A rule has no role of its own, but one for each target.
    return values | ({"RoleProperty": role if isinstance(role, str) else "RoleArn"} if role else {})


def as_lines(sections: dict[str, dict[str, Any]]) -> str:
    """One entry a line, so that a refresh is a readable diff."""

    def section(entries: dict[str, Any]) -> str:
        return ",\n".join(f'"{name}":{json.dumps(entries[name], separators=(",", ":"))}' for name in sorted(entries))

    return "{" + ",\n".join(f'"{name}":{{\n{section(entries)}\n}}' for name, entries in sections.items()) + "}\n"


def main(folder: Path) -> None:
    templates = load("policy_templates_data/policy_templates.json")["Templates"]
    connectors = load("model/connector_profiles/profiles.json")
    sections = {
        "templates": {name: with_placeholders(template["Definition"]) for name, template in templates.items()},
        "profiles": {
            f"{source} {destination}": profile(published)
            for source, destinations in connectors["Permissions"].items()
            for destination, published in destinations.items()
        },
        "ends": {name: end(published) for name, published in connectors["CfnResourceProperties"].items()},
    }
    (folder / "sam.json").write_text(as_lines(sections), encoding="utf-8")
    heading = (
        f"sam.json ({len(templates)} policy templates and {len(sections['profiles'])} connector profiles)\n"
        f"is made from the PyPI package aws-sam-translator {PACKAGE.version}, and changed in layout."
    )
    texts = [PACKAGE.read_text(f"licenses/{name}") or sys.exit(f"No {name} found") for name in ("NOTICE", "LICENSE")]
    notice = "\n\n".join(text.strip("\n").rstrip() for text in [heading, *texts])
    (folder / "NOTICE.txt").write_text(notice + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

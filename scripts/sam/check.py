"""Compares policy-diff's reading of SAM templates with its reading of what aws-sam-translator makes of them."""

import copy
import json
import logging
import os
import re
import socket
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

import yaml  # type: ignore[import-untyped, unused-ignore]
from samtranslator.parser.parser import Parser  # type: ignore[import-not-found, unused-ignore]
from samtranslator.translator.translator import Translator  # type: ignore[import-not-found, unused-ignore]
from samtranslator.yaml_helper import yaml_parse  # type: ignore[import-not-found, unused-ignore]

Json = Any

PREFIX = "AWS::Serverless::"
UPLOADED = "s3://bucket/key"
AGREE, UNKNOWN, DISAGREE, INVALID = "agree", "left unknown", "disagree", "invalid"
# What is left of one of these would be invalid, or would still make a role.
WHOLE_SETTINGS = {"Auth", "DeploymentPreference"}


def refuse_connection(*_: object) -> NoReturn:
    raise OSError("This check makes no connections.")


def templates(folders: list[str]) -> Iterator[tuple[Path, Json]]:
    for path in sorted(path for folder in folders for path in Path(folder).rglob("*")):
        if path.suffix not in {".yaml", ".yml", ".json", ".template"} or not path.is_file():
            continue
        text = path.read_text(encoding="utf-8", errors="replace")
        if PREFIX not in text:
            continue
        try:
            # Through JSON, so that dates are text and aliases are copies.
            template = json.loads(json.dumps(yaml_parse(text), default=str))
        except (yaml.YAMLError, TypeError, ValueError):
            continue
        if isinstance(template, dict) and isinstance(template.get("Resources"), dict):
            yield path, template


def properties_of(template: Json) -> Iterator[tuple[str, Json]]:
    """Each SAM resource's kind and properties, and each section of Globals."""
    for resource in template["Resources"].values():
        if isinstance(resource, dict) and str(resource.get("Type")).startswith(PREFIX):
            yield resource["Type"].removeprefix(PREFIX), resource.get("Properties") or {}
    yield from (template.get("Globals") or {}).items()


def packaged(template: Json) -> Json:
    """As `sam package` would leave it, and with the defaults that the translator would take."""
    template = copy.deepcopy(template)
    parameters = template.get("Parameters") or {}
    for kind, properties in properties_of(template):
        for key in ("CodeUri", "ContentUri", "DefinitionUri", "SchemaUri"):
            if isinstance(properties.get(key), str):
                properties[key] = UPLOADED
        if kind == "Application":
            # Otherwise the translator asks AWS for it.
            properties["Location"] = "https://example.com/template.yaml"
        if kind == "Function" and "Handler" in properties and "InlineCode" not in properties:
            properties.setdefault("CodeUri", UPLOADED)
        if properties.get("PackageType") == "Image":
            properties.setdefault("ImageUri", "image")
        for key in ("AutoPublishAlias", "AutoPublishCodeSha256", "Tracing"):
            match properties.get(key):
                case {"Ref": str(name)} if "Default" in parameters.get(name, {}):
                    properties[key] = parameters[name]["Default"]
    return template


def translator_output(template: Json) -> Json:
    """With no map of its own, the translator uses the managed policies that it bundles."""
    # Each parameter stands for itself where it can, or the translator would fill some in.
    names = [*(template.get("Parameters") or {}), "AWS::Region", "AWS::Partition"]
    try:
        return Translator(None, Parser()).translate(copy.deepcopy(template), {name: {"Ref": name} for name in names})
    except Exception:
        in_text = {name: f"${{{name}}}" for name in names if name.startswith("AWS::")}
        return Translator(None, Parser()).translate(copy.deepcopy(template), in_text)


def check_deployable(template: Json, plain: Json) -> None:
    """The translator lets these through, and CloudFormation or the service does not."""
    for name, resource in plain["Resources"].items():
        properties = resource.get("Properties") or {}
        if any(isinstance(arn, str) and ":" not in arn for arn in properties.get("ManagedPolicyArns") or []):
            raise ValueError(f"{name} names no managed policy")
        if resource["Type"] == "AWS::ApiGateway::RestApi":
            if template["Resources"].get(name, {}).get("Type") == PREFIX + "Function":
                raise ValueError(f"{name} is overwritten")
            policy = (properties.get("Body") or {}).get("x-amazon-apigateway-policy") or {}
            if policy.get("Statement") and "Effect" not in json.dumps(policy):
                raise ValueError(f"{name} has statements without an Effect")


def with_sam_stages(template: Json, plain: Json) -> Json:
    """Stages are not expanded, so a reference to one keeps SAM's spelling."""
    text = json.dumps(plain)
    for name, resource in plain["Resources"].items():
        if resource["Type"] == "AWS::ApiGateway::Stage" and name not in template["Resources"]:
            api = resource["Properties"]["RestApiId"]["Ref"]
            text = text.replace(json.dumps({"Ref": name}), json.dumps({"Ref": f"{api}.Stage"}))
    return json.loads(text)


def translated(template: Json) -> Json:
    plain = with_sam_stages(template, translator_output(template))
    check_deployable(template, plain)
    for name, resource in list(plain["Resources"].items()):
        written = template["Resources"].get(name, {})
        properties = resource.get("Properties") or {}
        kind = str(written.get("Type")).removeprefix(PREFIX)
        if kind == "Application":
            plain["Resources"][name] = written
        elif not written and resource["Type"] == "AWS::ApiGateway::DomainNameV2":
            # Its policy is a copy of that in the API's Domain, which both sides keep.
            del plain["Resources"][name]
        elif kind == "Function":
            properties.pop("Code", None)
        elif kind == "StateMachine" and properties.pop("DefinitionString", None):
            properties["Definition"] = written["Properties"]["Definition"]
        elif kind in {"Api", "HttpApi"} or name in {"ServerlessRestApi", "ServerlessHttpApi"}:
            as_sam_api(resource, written.get("Properties") or {})
    return plain


def as_sam_api(api: Json, written: Json) -> None:
    """policy-diff keeps SAM's types for APIs, so the translator's policy is put on one of those."""
    # Those in a written definition are read there.
    own = statements_in(written.get("DefinitionBody"))
    added = [statement for statement in statements_in(api["Properties"].get("Body")) if statement not in own]
    api["Type"] = PREFIX + ("Api" if api["Type"].endswith("RestApi") else "HttpApi")
    api["Properties"] = {key: value for key, value in written.items() if key != "Auth"}
    if added:
        api["Properties"]["Policy"] = {"Version": "2012-10-17", "Statement": added}


def statements_in(definition: Json) -> list[Json]:
    match definition:
        case {"x-amazon-apigateway-policy": {"Statement": statements}}:
            return statements if isinstance(statements, list) else [statements]
        case _:
            return []


def differences(command: str, template: Json) -> list[tuple[str, Json]]:
    """The parts that are not equivalent, each with its subject's id."""
    plain = translated(template)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "sam.json"), Path(folder, "plain.json")]
        for path, side in zip(paths, (template, plain), strict=True):
            path.write_text(json.dumps(side), encoding="utf-8")
        run = subprocess.run([command, "--format", "json", *paths], capture_output=True, text=True, check=False)
    if not run.stdout:
        is_empty = "no policy in common" in run.stderr or ("no IAM policy" in run.stderr and not has_access(plain))
        return [] if is_empty else [("", {"name": run.stderr.strip(), "verdict": "refused", "changes": []})]
    subjects = json.loads(run.stdout)["subjects"]
    # The second subject of one id is numbered.
    parts = [(re.sub(r" \(\d+\)$", "", subject["id"]), part) for subject in subjects for part in subject["parts"]]
    return [(subject, part) for subject, part in parts if part["verdict"] != "equivalent"]


def has_access(plain: Json) -> bool:
    types = [str(resource.get("Type")) for resource in plain["Resources"].values()]
    return any(word in name for name in types for word in ("::IAM::", "Permission", "Policy"))


def remove(node: Json, path: list[str]) -> bool:
    """An argument's path leaves `Properties` out."""
    if not isinstance(node, dict):
        return False
    if path[0] not in node:
        return remove(node.get("Properties"), path)
    if path[1:]:
        return remove(node[path[0]], path[1:])
    del node[path[0]]
    return True


def without_arguments(template: Json, parts: list[tuple[str, Json]]) -> Json:
    """Less what policy-diff says that it keeps unexpanded."""
    template = copy.deepcopy(template)
    resources, sections = template["Resources"], template.get("Globals") or {}
    for subject, part in parts:
        kept = [change["element"] for change in part["changes"] if change["op"] == "removed"]
        for path in kept if part["name"] == "attributes" else []:
            if path in {"Kind", "Connector"}:
                resources.pop(subject, None)
                continue
            # An event may be invalid without its API.
            steps = path.split(".")
            if steps[0] == "Events" and steps[-1] == "RestApiId":
                steps.pop()
            for whole in WHOLE_SETTINGS & set(steps):
                steps = steps[: steps.index(whole) + 1]
            for holder in (resources.get(subject), *sections.values()):
                remove(holder, steps)
            if steps[-1] == "Auth":
                for _, properties in properties_of(template):
                    for event in (properties.get("Events") or {}).values():
                        remove(event, ["Auth"])
    return template


def judge(command: str, template: Json) -> tuple[str, list[tuple[str, Json]]]:
    try:
        template = packaged(template)
        parts = differences(command, template)
    except Exception:  # The translator's own tests hold templates that are broken in every way.
        return INVALID, []
    if not parts:
        return AGREE, []
    # An attribute whose name is computed rests on every property, and the translator's function has more of them.
    values = [change["value"] for _, part in parts for change in part["changes"] or [{"value": ""}]]
    if all(value.startswith("${GetAtt(") for value in values):
        return UNKNOWN, []
    rest = without_arguments(template, parts)
    if rest == template:
        return DISAGREE, parts
    try:
        parts = differences(command, rest) if rest["Resources"] else []
    except Exception:  # What is left may need what was taken out, and then there is nothing to compare it with.
        return UNKNOWN + ", and the rest not compared", []
    return DISAGREE if parts else UNKNOWN, parts


def main(command: str, folders: list[str]) -> int:
    os.environ["AWS_DEFAULT_REGION"] = "us-east-1"
    setattr(socket.socket, "connect", refuse_connection)  # noqa: B010
    logging.disable()
    counts: Counter[str] = Counter()
    for path, template in templates(folders):
        outcome, parts = judge(command, template)
        counts[outcome] += 1
        for subject, part in parts:
            changes = "; ".join(f"{each['op']} {each['element']} {each['value']}" for each in part["changes"][:4])
            print(f"{path}: {subject}: {part['name']}: {part['verdict']}: {changes}")
    for outcome in dict.fromkeys([AGREE, UNKNOWN, DISAGREE, *sorted(counts)]):
        print(f"{counts[outcome]:5} {outcome}")
    return 1 if counts[DISAGREE] or not counts[AGREE] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))

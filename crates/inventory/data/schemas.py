"""Reads the published schemas into one shape: each type, with the attributes that a user can set."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# Deeper attributes are a dashboard's visuals and the like.
DEEPEST = 5


@dataclass(frozen=True)
class Attribute:
    path: tuple[str, ...]
    is_text: bool
    """Free text, a list of it, or JSON of any shape."""
    is_list: bool
    is_required: bool
    is_computed: bool
    """The provider fills it in where the user does not."""

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def dotted(self) -> str:
        return ".".join(self.path)


@dataclass(frozen=True)
class Schema:
    type_name: str
    attributes: list[Attribute]
    results: list[str]
    """Attributes that only AWS sets."""


def folded(name: str) -> str:
    return re.sub("[_:]", "", re.sub("^(aws_|AWS::)", "", name)).lower()


def terraform(file: Path) -> Iterator[Schema]:
    """`file` is the output of `terraform providers schema -json`."""
    provider = json.loads(file.read_text())["provider_schemas"]["registry.terraform.io/hashicorp/aws"]
    for type_name, schema in provider["resource_schemas"].items():
        own = schema["block"].get("attributes", {})
        results = [folded(name) for name, each in own.items() if not (each.get("optional") or each.get("required"))]
        yield Schema(type_name, list(block_attributes(schema["block"], ())), results)


def block_attributes(block: Json, above: tuple[str, ...]) -> Iterator[Attribute]:
    for name, each in block.get("attributes", {}).items():
        if each.get("optional") or each.get("required"):
            path = (*above, folded(name))
            yield from typed_attributes(each.get("type"), path, "required" in each, "computed" in each)
    for name, each in block.get("block_types", {}).items():
        path = (*above, folded(name))
        # The schema does not say which blocks are computed, so any of a resource's own may be.
        yield Attribute(path, False, True, False, not above)
        if len(path) < DEEPEST:
            yield from block_attributes(each["block"], path)


def typed_attributes(kind: Any, path: tuple[str, ...], is_required: bool, is_computed: bool) -> Iterator[Attribute]:
    is_list = isinstance(kind, list) and kind[0] in ("list", "set", "map")
    item = kind[1] if is_list else kind
    yield Attribute(path, item == "string", is_list, is_required, is_computed)
    if isinstance(item, list) and item[0] == "object":
        for name, inner in item[1].items():
            yield from typed_attributes(inner, (*path, folded(name)), False, is_computed)


def cloudformation(folder: Path) -> Iterator[Schema]:
    """`folder` is cfn-lint's copy of the registry, which the awscc provider is generated from too."""
    digests: dict[str, str] = {}
    for region in sorted(folder.glob("providers/*.json"), key=lambda file: file.stem == "us-east-1"):
        digests |= json.loads(region.read_text())
    for type_name, digest in digests.items():
        if type_name.startswith("AWS::"):
            schema = json.loads((folder / "resources" / f"{digest}.json").read_text())
            results = [folded(pointer.removeprefix("/properties/")) for pointer in schema.get("readOnlyProperties", [])]
            given = [each for each in properties(schema, schema, ()) if each.path[0] not in results]
            yield Schema(type_name, given, [name for name in results if "/" not in name])


def properties(schema: Json, node: Json, above: tuple[str, ...]) -> Iterator[Attribute]:
    for name, written in node.get("properties", {}).items():
        whole = resolved(schema, written)
        item = resolved(schema, whole["items"]) if isinstance(whole.get("items"), dict) else whole
        kinds = item.get("type", "string")
        is_free = "enum" not in item and ("properties" not in item or "Statement" in item["properties"])
        is_text = is_free and ("string" in kinds or "object" in kinds)
        path = (*above, folded(name))
        yield Attribute(path, is_text, item is not whole, name in node.get("required", []), False)
        if len(path) < DEEPEST and not is_text:
            for variant in [item, *item.get("oneOf", []), *item.get("anyOf", [])]:
                yield from properties(schema, resolved(schema, variant), path)


def resolved(schema: Json, node: Any) -> Json:
    while isinstance(node, dict) and "$ref" in node:
        node = schema.get("definitions", {}).get(node["$ref"].rsplit("/", 1)[-1], {})
    return node if isinstance(node, dict) else {}

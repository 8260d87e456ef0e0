"""Writes the table of resource types, and the page of the docs that lists it. Run it through scripts/refresh-types."""

from __future__ import annotations

import argparse
import re
import sys
import textwrap
from collections import defaultdict
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

import schemas
from schemas import Attribute, Schema

HERE = Path(__file__).parent

ACCESS_TYPE = re.compile(
    "permission|grant|share|sharing|assignment|member|authoriz|principal|credential|accesskey|apikey|accesstoken"
    "|accounttoken|admin(account|istrator|$)|entitlement|publicaccess|organizationsaccess"
    "|^(iam|sso|identitystore|organizations|lakeformation|ram|(ec2)?verified|rolesanywhere|controltower|accountaccess)"
)
DOCUMENT = re.compile("polic(y|ies)(document|text|json|body)?$")
# A new name is taken for an IAM policy until it is listed here.
OTHER_POLICY = re.compile(
    "alpn|answer|archive|attestation|autoimport|scaling|basepolicy|browser|security|deletion|defaultpolicy|propagation"
    "|protection|^delivery(policy)|rate|dns|routing|termination|filter|https|imagepull|lifecycle|notification|protocol"
    "|padding|redrive|referrer|replay|reputation|safeguard|sizing|snapshot|ssl|tls|exception|usercontext|endpoint"
    "|^policies$|^permissionpolicy$|guardrail|managedpolicies|certificate|fca|retention"
)
RUNS_AS = re.compile("(role(arn|name)?s?|instanceprofile(arn|name|identifier)?)$")
OTHER_ROLE = re.compile(
    "participant|columndata|property|keyrole|dash|userrole|grafana|servicelinked|^resourceaws|^peer|approv|^rolename"
    "|^systemrole|^principalrole|^clusterrole$"
)
SETTING = re.compile(
    "(canned|object|s3object)?acl|(target)?grant|(allowed|authorized)?principals?|permissions?|authorization(type|scopes)?"
    "|authorizer(id|configuration)|auth(entication)?(type|mode)|apikeyrequired|additionalauthenticationproviders?"
    "|anonymousauthenabled|unauthenticated|sharedaccounts|launchpermission(configuration)?|targetaccount(id)?s"
    "|trusted(signers|keygroups)|bootstrapclustercreatoradminpermissions|objectownership|publicaccessblock(configuration)?"
    "|readonlyaccessaccounts|accessrules|createtabledefaultpermissions?|ispublic|linksharingconfiguration"
    "|accesscontrolpolicy|masteruserarn|sharerules?|authorizer(type|uri)|cannedaclforobjects|permissionsmode"
    "|userauthorizationrequired|(content|thumbnail)configpermissions"
)
OTHER_SETTING = re.compile("devices|creationinfo|creationpermissions|exclusionrules|usersettings")
# Beside a policy, these change neither what it says nor what it is put on.
UNIMPORTANT = re.compile(
    "bypass|revision|skipdestroy|force|^(tags|tagsall|description|region|id|timeouts|policyname)$|ignoredeletion|confirm"
)
NOUNS = {
    "queueurl": "queue",
    "queues": "queue",
    "filesystemid": "file system",
    "restapiid": "API",
    "backupvaultname": "vault",
    "vpcendpointid": "endpoint",
    "accesspointarn": "access point",
    "eventbusname": "event bus",
}
# These do not name attributes.
ABOUT_THE_TYPE = ("as", "noun", "default", "grant", "lends", "computed")


@dataclass
class Row:
    model: str = "harmless"
    type_names: list[str] = field(default_factory=list)
    meanings: dict[str, str] = field(default_factory=dict)
    """By attribute."""
    facts: dict[str, str] = field(default_factory=dict)
    computed: set[str] = field(default_factory=set)
    results: set[str] = field(default_factory=set)

    def fields(self) -> dict[str, list[str]]:
        fields = defaultdict(list, {key: [value] for key, value in self.facts.items()})
        for attribute, meaning in sorted(self.meanings.items()):
            if self.keeps(meaning):
                fields[meaning].append(attribute)
        if "document" in fields:
            fields.setdefault("as", ["resource"])
        if self.model == "grant":
            fields["ignore"] += sorted(self.results - self.meanings.keys() - {"arn", "id"})
        if self.model != "grant":
            fields["computed"] = sorted(each for each in self.computed if self.is_read(each))
        return {key: values for key, values in fields.items() if values}

    def is_read(self, path: str) -> bool:
        """For anything but a document."""
        read = [
            name
            for name, meaning in self.meanings.items()
            if meaning not in ("document", "ignore") and self.keeps(meaning)
        ]
        return any(f"{name}.".startswith(f"{path}.") for name in read)

    def keeps(self, meaning: str) -> bool:
        """Most models read every attribute in their own way."""
        if meaning == "ignore":
            return self.model == "grant"
        if meaning == "setting":
            return self.model in ("harmless", "policy")
        if meaning.startswith("runs as"):
            return self.model in ("harmless", "grant")
        return meaning != "document" or self.model not in ("access", "links", "role", "user", "group", "permission set")


def read_schema(row: Row, name: str, schema: Schema) -> None:
    row.type_names.append(schema.type_name)
    row.results.update(schema.results)
    row.computed.update(each.dotted for each in schema.attributes if each.is_computed)
    documents = [each for each in schema.attributes if is_document(each)]
    row.meanings |= {each.name: "document" for each in documents}
    if name.endswith("policy") and any(len(each.path) == 1 for each in documents):
        row.model = "policy"
        read_targets(row, name, [each for each in schema.attributes if len(each.path) == 1 and each not in documents])
        return
    if ACCESS_TYPE.search(name) and row.model == "harmless":
        row.model = "access"
    for each in schema.attributes:
        is_inside_another = any(".".join(each.path[:end]) in row.meanings for end in range(1, len(each.path)))
        if is_inside_another:
            continue
        # A deeper role is found by its value, and makes its change unknown.
        if len(each.path) <= 3 and is_role(each):
            row.meanings[each.dotted] = "runs as instance profile" if "profile" in each.name else "runs as role"
        elif SETTING.fullmatch(each.name) and not OTHER_SETTING.search(each.dotted):
            row.meanings[each.dotted] = "setting"


def is_role(each: Attribute) -> bool:
    is_named_so = RUNS_AS.search(each.name) and not OTHER_ROLE.search(each.name)
    return bool(is_named_so) and (each.is_text or "profile" in each.name)


def is_document(each: Attribute) -> bool:
    return each.is_text and not each.is_list and bool(DOCUMENT.search(each.name)) and not OTHER_POLICY.search(each.name)


def read_targets(row: Row, name: str, others: list[Attribute]) -> None:
    """Of the attributes that say where a policy goes, the one most like the type's name is its target."""

    def stem(each: Attribute) -> str:
        return re.sub("(?<=.)(arn|name|id|identifier)$", "", each.name)

    naming = [each for each in others if each.is_text and not UNIMPORTANT.search(each.name)]
    naming = [each for each in naming if each.is_required or each.name in NOUNS or each.name.endswith("arn")]
    target = max(naming, key=lambda each: (each.name in NOUNS, name.rfind(stem(each)), each.is_required), default=None)
    for each in others:
        if each == target:
            noun = "resource" if stem(each) in ("name", "arn") else stem(each)
            row.meanings[each.name] = f"target {NOUNS.get(each.name, noun)}"
        elif each in naming or (target and each.name == "policyname"):
            row.meanings.setdefault(each.name, "qualifier")
        elif not UNIMPORTANT.search(each.name):
            row.meanings.setdefault(each.name, "setting")


def override(rows: dict[str, Row], line: str) -> None:
    patterns, rest = line.split(" ", 1)
    model, *fields = rest.split(";")
    for pattern in patterns.split(","):
        is_stand_in = pattern in ("module", "file")
        names = [pattern] if is_stand_in else [name for name in rows if fnmatchcase(name, pattern)]
        if not names:
            sys.exit(f"overrides.txt: no type matches {pattern}")
        for row in (rows[name] for name in names):
            if model not in ("-", row.model) and row.model == "policy":
                row.meanings = {name: meaning for name, meaning in row.meanings.items() if meaning == "document"}
            row.model = row.model if model == "-" else model
            for key, values in (each.split("=") for each in fields):
                if key in ABOUT_THE_TYPE:
                    row.facts[key] = values
                    continue
                for attribute in values.split(","):
                    row.meanings = {own: it for own, it in row.meanings.items() if not own.startswith(f"{attribute}.")}
                    row.meanings[attribute] = key


def table(all_schemas: list[Schema]) -> dict[str, Row]:
    rows: dict[str, Row] = defaultdict(Row)
    for schema in all_schemas:
        name = "iaminlinepolicy" if schema.type_name == "AWS::IAM::Policy" else schemas.folded(schema.type_name)
        read_schema(rows[name], name, schema)
    for line in (HERE / "overrides.txt").read_text().splitlines():
        if line and not line.startswith("#"):
            override(rows, line)
    return dict(sorted(rows.items()))


def line_of(name: str, row: Row) -> str:
    fields = [f";{key}={','.join(values)}" for key, values in sorted(row.fields().items())]
    return f"{name} {'' if row.model == 'harmless' else row.model}{''.join(fields)}".rstrip() + "\n"


def heading_of(row: Row) -> list[str]:
    """The lists of the docs that a type belongs in."""
    fields = row.fields()
    is_cap = fields.get("as", [""])[0] in ("boundary", "service control", "session", "endpoint")
    has_policies = row.model not in ("harmless", "access", "call", "grant") or "document" in fields
    belongs = {
        "Policies and attachments": has_policies and not is_cap and row.model != "call",
        "Caps": is_cap,
        "Grants without a document": row.model == "grant" or "grant" in fields,
        "Runs as a role": row.model != "grant" and any(key.startswith("runs as") for key in fields),
        "Any change is unknown": row.model in ("access", "call"),
        "A change to some attributes is unknown": "setting" in fields,
    }
    return [heading for heading, does in belongs.items() if does]


def page(rows: dict[str, Row], sources: str) -> str:
    lists: dict[str, list[str]] = defaultdict(list)
    for row in rows.values():
        for heading in heading_of(row):
            lists[heading] += row.type_names
    count = sum(len(row.type_names) for row in rows.values())
    harmless = sum(len(row.type_names) for row in rows.values() if not heading_of(row))
    text = (
        f"# Resource types\n\n`scripts/refresh-types` writes this page from\n{sources}.\n"
        f"Of their {count:,} types, the {harmless:,} that are not listed here are harmless. An awscc type goes by its\n"
        "CloudFormation name. [Grants](grants.md) says how each list is judged and what stays outside, and\n"
        "[the table](../crates/inventory/data/resource-types.txt) names the attributes.\n"
    )
    for heading in sorted(lists, key=lambda heading: ("unknown" in heading, heading)):
        text += f"\n## {heading}\n"
        for prefix in ("aws_", "AWS::"):
            names = ", ".join(f"`{name}`" for name in sorted(lists[heading]) if name.startswith(prefix))
            text += f"\n{textwrap.fill(names, 120, break_long_words=False)}\n"
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aws", type=Path, help="the output of terraform providers schema -json")
    parser.add_argument("cloudformation", type=Path, help="cfn-lint's folder of schemas")
    parser.add_argument("sources", help="the two, with their versions, for the docs")
    arguments = parser.parse_args()
    rows = table([*schemas.terraform(arguments.aws), *schemas.cloudformation(arguments.cloudformation)])
    (HERE / "resource-types.txt").write_text("".join(line_of(name, row) for name, row in rows.items()))
    (HERE.parents[2] / "docs" / "resource-types.md").write_text(page(rows, arguments.sources))


if __name__ == "__main__":
    main()

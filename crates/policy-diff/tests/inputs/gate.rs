//! Ways in which more access could look like none, and their harmless twins.

use policy_diff::Verdict::{Equivalent, Mixed, Narrowed, Unknown, Widened};
use serde_json::{Value, json};

use crate::{allow, block, changed_values, edit, pair, plan, warnings};

const ADMIN: &str = "arn:aws:iam::aws:policy/AdministratorAccess";
const VIEW: &str = "arn:aws:iam::aws:policy/IAMReadOnlyAccess";

fn document(effect: &str, more: Value) -> Value {
    let mut statement = json!({"Effect": effect, "Action": "s3:*", "Resource": "*"});
    statement.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    json!({"Version": "2012-10-17", "Statement": [statement]})
}

fn trust(principal: &str) -> Value {
    json!({"Statement": [{"Effect": "Allow", "Principal": {"AWS": principal}, "Action": "sts:AssumeRole"}]})
}

fn inline(label: &str, name: &str, effect: &str) -> String {
    let body = format!("role = \"app\"\nname = \"{name}\"\npolicy = jsonencode({})", document(effect, json!({})));
    block("aws_iam_role_policy", label, &body)
}

fn state(resources: &[(&str, Value)]) -> String {
    let resource = |(type_name, attributes): &(&str, Value)| json!({"mode": "managed", "type": type_name, "name": "x", "instances": [{"attributes": attributes}]});
    json!({"version": 4, "terraform_version": "1.9.0", "lineage": "l", "resources": resources.iter().map(resource).collect::<Vec<_>>()})
        .to_string()
}

fn changes(resources: &[(&str, Value)], more: Value) -> String {
    let entries = resources.iter().map(|(address, change)| json!({"address": address, "change": change}));
    json!({"resource_changes": entries.collect::<Vec<_>>(), "configuration": more}).to_string()
}

#[test]
fn an_identifier_rests_on_what_names_its_resource_and_on_nothing_else() {
    for (type_name, attribute, argument, verdict) in [
        ("aws_s3_object", "arn", "key", Unknown),
        ("aws_ses_email_identity", "arn", "email", Unknown),
        ("aws_kms_alias", "target_key_arn", "target_key_id", Unknown),
        ("aws_kms_alias", "arn", "target_key_id", Equivalent),
        ("aws_lb", "vpc_id", "subnets", Unknown),
        ("aws_cloudfront_distribution", "arn", "web_acl_id", Equivalent),
        ("aws_rds_cluster", "master_user_secret[0].secret_arn", "engine_version", Equivalent),
        ("aws_lambda_function", "arn", "filename", Equivalent),
        ("aws_rds_cluster", "arn", "db_cluster_parameter_group_name", Equivalent),
        ("aws_dynamodb_table", "stream_arn", "billing_mode", Equivalent),
    ] {
        let reader = document("Allow", json!({"Resource": format!("${{{type_name}.x.{attribute}}}")}));
        let source = block(type_name, "x", &format!("{argument} = \"old\""))
            + &block("aws_iam_policy", "p", &format!("policy = jsonencode({reader})"));
        assert_eq!(edit(&source, "old", "new"), verdict, "{type_name}.{attribute} and {argument}");
    }
}

#[test]
fn a_policy_that_is_put_on_something_else_has_changed() {
    let policy = format!("policy = jsonencode({})", document("Allow", json!({"Principal": "*"})));
    let point = block("aws_s3_access_point", "x", &format!("name = \"p\"\nbucket = \"dev\"\nsize = 10\n{policy}"));
    assert_eq!(edit(&point, "dev", "live"), Unknown);
    assert_eq!(edit(&point, "bucket = \"dev\"", ""), Unknown);
    assert_eq!(
        edit(&block("aws_api_gateway_rest_api", "x", &format!("name = \"dev\"\n{policy}")), "dev", "live"),
        Equivalent
    );
    assert_eq!(edit(&point, "size = 10", "size = 20"), Equivalent);
    assert_eq!(edit(&block("aws_glue_resource_policy", "x", &policy), "glue_resource", "ecr_registry"), Mixed);
    let policy = document("Allow", json!({"Principal": "*"})).to_string();
    let stored =
        state(&[("aws_ecr_repository_policy", json!({"repository": "app", "region": "us-east-1", "policy": policy}))]);
    assert_eq!(edit(&stored, "us-east-1", "eu-west-1"), Mixed);
    let values = json!({"name": "p", "bucket": "live", "policy": policy});
    assert_eq!(pair(&state(&[("aws_s3_access_point", values.clone())]), &point).verdict, Unknown);
    let late = json!({"actions": ["delete", "create"], "before": values, "after": {"name": "p", "policy": policy}, "after_unknown": {"bucket": true}});
    assert_eq!(plan(&changes(&[("aws_s3_access_point.x", late)], json!({}))).verdict, Unknown);
}

#[test]
fn a_plan_with_two_regions_does_not_take_one_name_for_one_thing() {
    let values = json!({"repository": "app", "policy": document("Allow", json!({"Principal": "*"})).to_string()});
    let moved = |region: &str| {
        let provider = |region| json!({"name": "aws", "expressions": {"region": {"constant_value": region}}});
        let resource = json!({"address": "aws_ecr_repository_policy.new", "provider_config_key": "aws.other"});
        changes(
            &[
                ("aws_ecr_repository_policy.old", json!({"actions": ["delete"], "before": values})),
                ("aws_ecr_repository_policy.new", json!({"actions": ["create"], "after": values})),
            ],
            json!({
                "provider_config": {"aws": provider("us-east-1"), "aws.other": provider(region)},
                "root_module": {"resources": [resource]},
            }),
        )
    };
    assert_eq!(plan(&moved("us-east-1")).verdict, Equivalent);
    assert_eq!(plan(&moved("eu-west-1")).verdict, Mixed);
}

#[test]
fn deleting_one_of_two_declarations_deletes_both() {
    for (effect, verdict) in [("Deny", Unknown), ("Allow", Equivalent)] {
        let once = block("aws_iam_role", "app", "name = \"app\"") + &inline("a", "p", effect);
        let report = pair(&(once.clone() + &inline("b", "p", effect)), &once);
        assert_eq!((report.verdict, warnings(&report)), (verdict, vec!["destroy-may-undo-create"]));
        let properties = json!({"Roles": ["app"], "PolicyName": "p", "PolicyDocument": document(effect, json!({}))});
        let template = json!({"Resources": {"Old": {"Type": "AWS::IAM::Policy", "Properties": properties}}});
        assert_eq!(edit(&template.to_string(), "Old", "New"), verdict);
    }
}

#[test]
fn a_file_s_only_policy_under_a_new_address_is_destroyed_and_created() {
    let report = pair(&inline("old", "p", "Allow"), &inline("new", "p", "Allow"));
    assert_eq!((report.verdict, warnings(&report)), (Equivalent, vec!["destroy-may-undo-create"]));
    assert_eq!(pair(&inline("old", "p", "Allow"), &inline("new", "q", "Allow")).verdict, Equivalent);
}

#[test]
fn documents_of_one_name_under_one_condition_collide() {
    let policy = |effect, condition| {
        let properties = json!({"Roles": ["app"], "PolicyName": "p", "PolicyDocument": document(effect, json!({}))});
        json!({"Type": "AWS::IAM::Policy", "Condition": condition, "Properties": properties})
    };
    let before = json!({"Resources": {"A": policy("Deny", "Live")}}).to_string();
    let after = json!({"Resources": {"A": policy("Deny", "Live"), "B": policy("Allow", "Live")}}).to_string();
    assert!(crate::as_json(&pair(&before, &after)).contains("which policy is kept"));
}

#[test]
fn a_deny_that_an_exclusive_list_does_not_name_may_be_removed() {
    let watch = |names: &str| {
        block("aws_iam_role_policies_exclusive", "x", &format!("role_name = \"app\"\npolicy_names = {names}"))
    };
    let renamed = |names| {
        pair(&(inline("d", "old", "Deny") + &watch(names)), &(inline("d", "new", "Deny") + &watch(names))).verdict
    };
    assert_eq!(renamed("[\"old\"]"), Unknown);
    assert_eq!(renamed("[\"old\", \"new\"]"), Equivalent);
    let role = |arns: &str| block("aws_iam_role", "app", &format!("name = \"app\"\nmanaged_policy_arns = [{arns}]"));
    let deny = "\"arn:aws:iam::aws:policy/AWSDenyAll\"";
    let apart = block("aws_iam_role_policy_attachment", "d", &format!("role = \"app\"\npolicy_arn = {deny}"));
    assert_eq!(pair(&role(deny), &(role("") + &apart)).verdict, Unknown);
    assert_eq!(pair(&(role(deny) + &apart), &(role("") + &apart)).verdict, Unknown);
}

#[test]
fn a_replaced_role_keeps_nothing_that_it_no_longer_lists() {
    let own = format!("inline_policy {{\nname = \"p\"\npolicy = jsonencode({})\n}}", allow("s3:*"));
    let role = |more: &str| block("aws_iam_role", "app", &format!("name = \"app\"\n{more}"));
    assert_eq!(pair(&role(&own), &role("")).verdict, Equivalent);
    let replaced = pair(&role(&own), &role("path = \"/new/\""));
    assert!(replaced.verdict == Narrowed && crate::as_json(&replaced).contains("path changes"));
}

#[test]
fn a_late_list_may_still_hold_what_it_held() {
    let policy =
        json!({"arn": "arn:aws:iam::111122223333:policy/d", "policy": document("Deny", json!({})).to_string()});
    let role = json!({"name": "app", "managed_policy_arns": [policy["arn"]]});
    let late = json!({"actions": ["update"], "before": role, "after": {"name": "app"}, "after_unknown": {"managed_policy_arns": true}});
    let resting = json!({"actions": ["no-op"], "before": policy, "after": policy});
    assert_eq!(
        plan(&changes(&[("aws_iam_policy.d", resting), ("aws_iam_role.app", late)], json!({}))).verdict,
        Unknown
    );
}

#[test]
fn a_role_made_anew_under_its_old_name_may_have_dynamic_blocks() {
    let role = json!({"name": "app", "assume_role_policy": trust("111122223333").to_string()});
    let made = json!({"actions": ["create"], "after": role, "after_unknown": {"inline_policy": true}});
    let text = changes(
        &[
            ("aws_iam_role.old", json!({"actions": ["delete"], "before": role})),
            ("aws_iam_role.new", made),
            ("terraform_data.x", json!({"actions": ["create"], "after": {}})),
        ],
        json!({"root_module": {"resources": [{"address": "aws_iam_role.new", "expressions": {"name": {}}}]}}),
    );
    assert_eq!(plan(&text).verdict, Unknown);
}

#[test]
fn another_form_does_not_settle_an_unknown_target_or_take_a_condition_to_hold() {
    let policy = json!({"name": "p", "role": "app", "policy": document("Deny", json!({})).to_string()});
    let (stored, source) = (state(&[("aws_iam_role_policy", policy)]), inline("x", "p", "Deny"));
    assert_eq!(pair(&stored, &source).verdict, Equivalent);
    assert_eq!(pair(&stored, &source.replace("\"app\"", "var.role")).verdict, Unknown);
    assert_eq!(pair(&stored, &source.replace("role = ", "count = var.on ? 1 : 0\nrole = ")).verdict, Widened);
}

#[test]
fn what_a_query_keeps_is_compared() {
    let inline = json!([{"PolicyName": "p", "PolicyDocument": allow("s3:*")}]);
    let role = json!({"RoleName": "app", "RoleId": "x", "AssumeRolePolicyDocument": trust("111122223333")});
    // The managed policies are not loaded, so attaching one is unknown.
    for (key, before, after, verdict) in [
        ("RolePolicyList", json!([]), inline.clone(), Widened),
        ("PermissionsBoundary", json!({"PermissionsBoundaryArn": VIEW}), json!(null), Widened),
        ("Has", json!([]), json!([ADMIN]), Unknown),
    ] {
        let rows = |value| {
            let mut row = role.clone();
            row[key] = value;
            json!([row, {"RoleName": "other", "AssumeRolePolicyDocument": trust("111122223333")}]).to_string()
        };
        assert_eq!(pair(&rows(before), &rows(after)).verdict, verdict, "{key}");
    }
    let joined = |inline| json!({"Role": role, "InlinePolicies": inline}).to_string();
    assert_eq!(pair(&joined(json!([])), &joined(inline)).verdict, Widened);
    let attached =
        |arns: &[&str]| json!(arns.iter().map(|arn| json!({"PolicyArn": arn})).collect::<Vec<_>>()).to_string();
    assert_eq!(changed_values(&pair(&attached(&[VIEW]), &attached(&[VIEW, ADMIN]))), [ADMIN]);
    let properties = json!({"AssumeRolePolicyDocument": trust("111122223333"), "ManagedPolicyArns": [ADMIN]});
    let bare = json!({"AssumeRolePolicyDocument": trust("111122223333")});
    assert_eq!(changed_values(&pair(&bare.to_string(), &properties.to_string())), [ADMIN]);
}

#[test]
fn one_role_s_trust_policy_does_not_cover_another_s() {
    let (own, anyone) = (trust("111122223333"), trust("*"));
    assert_eq!(pair(&json!([own, anyone]).to_string(), &json!([anyone, anyone]).to_string()).verdict, Widened);
    let rows = |dev: &Value, live: &Value| json!([["dev", dev], ["live", live]]).to_string();
    assert_eq!(pair(&rows(&anyone, &own), &rows(&own, &anyone)).verdict, Mixed);
}

#[test]
fn the_rest_of_another_tool_s_file_may_feed_its_policy() {
    let policy = document("Allow", json!({"Resource": "arn:aws:s3:::{{ bucket }}/*"}));
    let playbook = json!({"task": {"vars": {"bucket": "dev"}, "iam_policy": {"policy_json": policy}}});
    assert_eq!(edit(&playbook.to_string(), "dev", "*"), Unknown);
    let reply = json!({"resourcePolicies": [{"policyDocument": allow("s3:*").to_string(), "lastUpdatedTime": 1700}]});
    assert_eq!(edit(&reply.to_string(), "1700", "1800"), Equivalent);
}

#[test]
fn an_attachment_in_the_text_beside_a_policy_is_not_skipped() {
    let policy = allow("s3:*");
    assert_eq!(edit(&format!("ROLE\tapp\t{policy}\nATTACHEDPOLICIES\t{VIEW}\n"), VIEW, ADMIN), Unknown);
    assert_eq!(edit(&format!("Also attach {VIEW}\n{policy}"), VIEW, ADMIN), Unknown);
    assert_eq!(edit(&format!("The document of {VIEW}\n{policy}"), VIEW, ADMIN), Equivalent);
}

#[test]
fn a_plan_on_one_line_or_without_its_values_is_not_skipped() {
    let quiet = "No changes. Your infrastructure matches the configuration.\n";
    for line in [
        format!(
            "<details>+ resource \"aws_iam_role_policy_attachment\" \"a\" {{<br> + policy_arn = \"{ADMIN}\"<br>}}</details>"
        ),
        changes(&[("aws_iam_role.a", json!({"actions": ["create"], "after": {}}))], json!({})),
        "+ aws_iam_role_policy_attachment.admin".to_owned(),
    ] {
        assert_eq!(plan(&format!("{quiet}{line}\n")).verdict, Unknown, "{line}");
    }
}

#[test]
fn rows_that_share_a_policy_name_stay_apart() {
    for owner in ["RoleName", "Owner"] {
        let row = |name: &str, action| json!({owner: name, "PolicyName": "p", "PolicyDocument": allow(action)});
        let rows = |action| json!([row("admin", "*"), row("ci", action)]).to_string();
        assert_eq!(pair(&rows("s3:GetObject"), &rows("*")).verdict, Widened, "{owner}");
        let verdict = pair(&json!([row("admin", "*")]).to_string(), &rows("*")).verdict;
        assert!(matches!(verdict, Widened | Mixed), "{owner}: {verdict:?}");
    }
}

#[test]
fn a_policy_that_moves_to_a_resource_of_its_own_is_no_change() {
    for (owner, name, own, attribute, target) in [
        ("aws_secretsmanager_secret", "name", "aws_secretsmanager_secret_policy", "policy", "secret_arn = OWNER.arn"),
        ("aws_api_gateway_rest_api", "name", "aws_api_gateway_rest_api_policy", "policy", "rest_api_id = OWNER.id"),
        (
            "aws_opensearch_domain",
            "domain_name",
            "aws_opensearch_domain_policy",
            "access_policies",
            "domain_name = \"a\"",
        ),
    ] {
        let policy = format!("{attribute} = jsonencode({})", document("Allow", json!({"Principal": "*"})));
        let (named, target) = (format!("{name} = \"a\""), target.replace("OWNER", &format!("{owner}.x")));
        let apart = block(owner, "x", &named) + &block(own, "x", &format!("{target}\n{policy}"));
        assert_eq!(pair(&block(owner, "x", &format!("{named}\n{policy}")), &apart).verdict, Equivalent, "{owner}");
    }
}

#[test]
fn a_session_policy_that_goes_is_more_access() {
    let user = |more: &str| block("aws_transfer_user", "x", &format!("user_name = \"a\"\n{more}"));
    assert_eq!(pair(&user(&format!("policy = jsonencode({})", allow("s3:*"))), &user("")).verdict, Widened);
}

#[test]
fn what_only_the_provider_or_the_service_writes_is_no_change() {
    let permission = |values| state(&[("aws_lambda_permission", values)]);
    let upgraded = permission(json!({"principal": "*", "region": "us-east-1"}));
    assert_eq!(pair(&permission(json!({"principal": "*"})), &upgraded).verdict, Equivalent);
    let api = json!({"createdDate": 1, "tags": {"team": "old"}, "policy": allow("s3:*").to_string()});
    assert_eq!(edit(&api.to_string(), "old", "new"), Equivalent);
}

#[test]
fn a_new_user_gains_what_its_session_policy_lets_through() {
    let user = block("aws_transfer_user", "u", &format!("policy = jsonencode({})", allow("s3:GetObject")));
    assert_eq!([pair("locals {}", &user).verdict, pair(&user, "locals {}").verdict], [Widened, Narrowed]);
}

#[test]
fn a_replacement_that_is_made_first_is_deleted_with_the_old_policy() {
    let replaced = |effect, actions: [&str; 2]| {
        let policy = json!({"role": "app", "name": "p", "policy": document(effect, json!({})).to_string()});
        let change = json!({"actions": actions, "before": policy, "after": policy});
        let report = plan(&changes(&[("aws_iam_role_policy.p", change)], json!({})));
        (report.verdict, warnings(&report).contains(&"destroy-may-undo-create"))
    };
    assert_eq!(replaced("Deny", ["create", "delete"]), (Unknown, true));
    assert_eq!(replaced("Allow", ["create", "delete"]), (Equivalent, true));
    assert_eq!(replaced("Deny", ["delete", "create"]), (Equivalent, false));
}

#[test]
fn a_reference_follows_its_resource_to_a_free_address() {
    let source = |keys: &[&str], body: &str, used: &str, moved_to: Option<&str>| {
        let reader = document("Allow", json!({"Resource": format!("${{aws_kms_key.{used}.arn}}")}));
        keys.iter().map(|label| block("aws_kms_key", label, body)).collect::<String>()
            + &block("aws_iam_policy", "p", &format!("policy = jsonencode({reader})"))
            + &moved_to.map_or(String::new(), |to| format!("moved {{\nfrom = aws_kms_key.a\nto = aws_kms_key.{to}\n}}"))
    };
    let (old, moved, new) =
        (source(&["a"], "", "a", None), source(&["b"], "", "b", Some("b")), source(&["b"], "", "b", None));
    assert_eq!(pair(&old, &moved).verdict, Equivalent);
    assert_eq!(pair(&moved, &new).verdict, Equivalent);
    assert_eq!(pair(&old, &source(&["a"], "count = 1", "a[0]", None)).verdict, Equivalent);
    assert_eq!(
        pair(&old, &source(&["a"], "for_each = { k = 1 }", "a[\"k\"]", Some("a[\"k\"]")).replace("\\\"", "\"")).verdict,
        Equivalent
    );
    assert_eq!(pair(&old, &new).verdict, Mixed);
    assert_eq!(pair(&source(&["a", "b"], "", "a", None), &moved).verdict, Mixed);
}

#[test]
fn a_policy_called_content_counts_when_it_is_hidden() {
    let source = block("aws_organizations_resource_policy", "p", "content = file(\"old.json\")");
    assert_eq!(edit(&source, "old", "new"), Unknown);
}

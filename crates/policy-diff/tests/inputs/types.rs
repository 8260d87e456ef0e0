//! What the table says of a type, and how one that it lacks is judged.

use policy_diff::Verdict::{Equivalent, Mixed, Unknown};
use serde_json::{Value, json};

use crate::{allow, block, changed_values, edit, pair, planned};

#[test]
fn what_bears_on_access_unmodelled_is_unknown_and_names_the_attribute() {
    for (type_name, attribute) in [
        ("aws_iam_access_key", "user"),
        ("aws_iam_openid_connect_provider", "client_id_list"),
        ("awscc_lakeformation_principal_permissions", "permissions"),
        ("aws_verifiedpermissions_policy", "definition"),
        ("aws_organizations_account", "parent_id"),
        ("aws_api_gateway_method", "authorization"),
        ("aws_vpc_endpoint_service", "allowed_principals"),
        ("aws_newthing_grant", "who"),
        ("aws_newthing_widget", "shared_with"),
    ] {
        let report = planned(
            type_name,
            json!({attribute: "a", "tags": {"t": 1}}),
            json!({attribute: "b", "tags": {"t": 2}}),
            json!({}),
        );
        assert_eq!((report.verdict, changed_values(&report)), (Unknown, vec!["a", "b"]), "{type_name}");
        assert_eq!(report.subjects[0].parts[0].changes[0].element, attribute);
    }
}

#[test]
fn an_unlisted_type_is_judged_by_the_values_that_changed() {
    let (old, new) = ("arn:aws:iam::111122223333:role/a", "arn:aws:iam::111122223333:role/b");
    for type_name in ["aws_newthing_widget", "kubernetes_config_map"] {
        let verdict = |arn, size| {
            planned(
                type_name,
                json!({"data": [{"map": old, "size": 1}]}),
                json!({"data": [{"map": arn, "size": size}]}),
                json!({}),
            )
            .verdict
        };
        assert_eq!([verdict(new, 1), verdict(old, 2)], [Unknown, Equivalent], "{type_name}");
    }
}

#[test]
fn a_document_is_known_by_its_attribute_even_when_its_value_is_not() {
    for (type_name, attribute, verdict) in [
        ("aws_ecr_repository_creation_template", "repository_policy", Unknown),
        ("aws_cloudwatch_log_delivery_destination_policy", "delivery_destination_policy", Unknown),
        ("awscc_codeartifact_domain", "permissions_policy_document", Unknown),
        ("aws_ecr_lifecycle_policy", "policy", Equivalent),
        ("aws_sqs_queue", "redrive_policy", Equivalent),
    ] {
        assert_eq!(
            planned(type_name, Value::Null, json!({}), json!({attribute: true})).verdict,
            verdict,
            "{type_name}"
        );
    }
}

#[test]
fn a_policy_is_on_what_all_of_its_naming_attributes_say() {
    let policy = format!("resource_policy = jsonencode({})", allow("s3tables:*"));
    let table = |label: &str, more: &str| {
        let body = format!(
            "name = \"{label}\"\nnamespace = \"dev\"\ntable_bucket_arn = \"b\"\n{}",
            policy.replace("s3tables", more)
        );
        block("aws_s3tables_table_policy", label, &body)
    };
    assert_eq!(edit(&table("a", "s3tables"), "dev", "live"), Mixed);
    assert_eq!(edit(&(table("a", "s3tables") + &table("b", "s3")), "s3:*", "S3:*"), Equivalent);
}

#[test]
fn a_setting_lapses_with_its_resource() {
    let method = json!({"authorization": "NONE", "api_key_required": false});
    let verdict = |before, after| planned("aws_api_gateway_method", before, after, json!({})).verdict;
    assert_eq!([verdict(Value::Null, method.clone()), verdict(method, Value::Null)], [Unknown, Equivalent]);
}

#[test]
fn files_that_declare_nothing_about_access_are_no_change() {
    let report = pair(
        &block("aws_instance", "x", "instance_type = \"a\""),
        &block("aws_instance", "x", "instance_type = \"b\""),
    );
    assert_eq!((report.verdict, report.skipped), (Equivalent, 1));
}

#[test]
fn a_target_that_may_be_what_it_was_proves_no_move() {
    let policy =
        block("aws_iam_role_policy", "p", &format!("role = module.m.role\npolicy = jsonencode({})", allow("s3:*")));
    assert_eq!(
        edit(&format!("module \"m\" {{\nsource = \"./m\"\nruntime = \"old\"\n}}\n{policy}"), "old", "new"),
        Unknown
    );
}

#[test]
fn a_switch_without_attributes_counts_by_being_there() {
    assert_eq!(pair("locals {}", &block("aws_ram_sharing_with_organization", "x", "")).verdict, Unknown);
}

#[test]
fn an_openapi_document_counts_by_its_authorisation_alone() {
    let body = json!({"paths": {"/a": {"get": {"summary": "old", "security": [{"sigv4": []}]}}}});
    let api = |type_name: &str, key: &str| json!({"Resources": {"A": {"Type": type_name, "Properties": {key: body}}}});
    for text in [api("AWS::ApiGateway::RestApi", "Body"), api("AWS::Serverless::Api", "DefinitionBody")] {
        let text = text.to_string();
        assert_eq!([edit(&text, "security", "x-was"), edit(&text, "old", "new")], [Unknown, Equivalent], "{text}");
    }
}

#[test]
fn authorisation_stays_with_its_route() {
    let event = |path, auth: Value| json!({"Type": "Api", "Properties": {"Path": path, "Method": "get", "Auth": auth}});
    let function = |closed, open| {
        let events = json!({"A": event(closed, json!({"Authorizer": "AWS_IAM"})), "B": event(open, Value::Null)});
        json!({"Resources": {"F": {"Type": "AWS::Serverless::Function", "Properties": {"Events": events}}}}).to_string()
    };
    assert_eq!(pair(&function("/admin", "/open"), &function("/open", "/admin")).verdict, Unknown);
    let route = |label, more: &str| block("aws_apigatewayv2_route", label, &format!("route_key = \"GET /\"\n{more}"));
    assert_eq!(pair(&route("old", "authorization_type = \"AWS_IAM\""), &route("new", "")).verdict, Unknown);
}

#[test]
fn an_included_api_rests_on_its_location_alone() {
    let body = json!({"Fn::Transform": {"Name": "AWS::Include", "Parameters": {"Location": "api.yaml"}}});
    let api = json!({"Type": "AWS::ApiGateway::RestApi", "Properties": {"Body": body}});
    let text = json!({"Mappings": {"M": {"a": {"b": "old"}}}, "Resources": {"A": api}}).to_string();
    assert_eq!([edit(&text, "old", "new"), edit(&text, "api.yaml", "other.yaml")], [Equivalent, Unknown]);
}

use policy_diff::Verdict::{Equivalent, Mixed, Narrowed, Unknown, Widened};
use serde_json::{Value, json};

use crate::{allow, edit, pair, try_compare, verdicts};

fn document(action: &str) -> Value {
    serde_json::from_str(&allow(action)).unwrap()
}

fn percent_encoded(text: &str, space: &str) -> String {
    let encode = |c: char| if c.is_alphanumeric() { c.to_string() } else { format!("%{:02X}", c as u8) };
    text.replace(',', ", ").chars().map(encode).collect::<String>().replace("%20", space)
}

#[test]
fn one_policy_in_every_wrapping() {
    let policy = allow("s3:GetObject");
    let escaped = json!(policy).to_string();
    let wrappings = [
        escaped.clone(),
        escaped.trim_matches('"').to_owned(),
        json!(escaped).to_string(),
        percent_encoded(&policy, "%20"),
        format!("Action=CreatePolicy&PolicyDocument={}&PolicyName=p&Version=2010-05-08", percent_encoded(&policy, "+")),
        format!("<GetPolicyVersionResult>\n<Document>{}</Document>\n</GetPolicyVersionResult>", percent_encoded(&policy, "%20")),
        json!({"RoleName": "app", "PolicyName": "p", "PolicyDocument": percent_encoded(&policy, "%20")}).to_string(),
        json!({"registryId": "111122223333", "repositoryName": "app", "policyText": policy}).to_string(),
        json!({"Attributes": {"TopicArn": "arn:aws:sns:eu-west-1:111122223333:t", "Policy": policy, "DeliveryPolicy": "{}"}}).to_string(),
        json!({"ARN": "x", "ResourcePolicy": policy}).to_string(),
        format!("{policy}\tdefault\n"),
        format!("The bucket's policy:\n{policy}"),
        format!("// reviewed\n{}", policy.replace("}]", "},]")),
        format!("{},", document("s3:GetObject")["Statement"][0]),
        format!("\"Statement\": {}", document("s3:GetObject")["Statement"]),
        format!("[{policy}]"),
    ];
    for wrapping in wrappings {
        let verdict = |other| try_compare(&wrapping, Some(&allow(other))).map(|report| report.verdict);
        assert_eq!((verdict("s3:GetObject"), verdict("s3:*")), (Ok(Equivalent), Ok(Widened)), "{wrapping}");
    }
}

#[test]
fn percents_inside_plain_json_stay() {
    let with = |resource: &str| allow("s3:GetObject").replace("\"*\"", &format!("\"arn:aws:s3:::b/{resource}\""));
    assert_eq!(pair(&with("a%20b"), &with("a b")).verdict, Mixed);
    assert_eq!(pair(&percent_encoded(&with("a%20b"), "%20"), &with("a%20b")).verdict, Equivalent);
}

fn account() -> Value {
    let inline = |name, action| json!({"PolicyName": name, "PolicyDocument": document(action)});
    let managed = |name: &str, action| {
        json!({"PolicyName": name, "Arn": format!("arn:aws:iam::111122223333:policy/{name}"), "DefaultVersionId": "v2",
            "PolicyVersionList": [{"VersionId": "v1", "Document": document("*")}, {"VersionId": "v2", "Document": document(action)}]})
    };
    json!({
        "UserDetailList": [{"UserName": "ana", "GroupList": [], "AttachedManagedPolicies": []}],
        "GroupDetailList": [{"GroupName": "ops", "GroupPolicyList": [],
            "AttachedManagedPolicies": [{"PolicyArn": "arn:aws:iam::111122223333:policy/wide"}]}],
        "RoleDetailList": [
            {"RoleName": "app", "RolePolicyList": [inline("a", "s3:GetObject"), inline("b", "sqs:SendMessage")],
                "PermissionsBoundary": {"PermissionsBoundaryArn": "arn:aws:iam::111122223333:policy/narrow"}},
            {"RoleName": "ana", "RolePolicyList": []}],
        "Policies": [managed("narrow", "s3:GetObject"), managed("wide", "s3:*")],
    })
}

#[test]
fn edits_to_an_account() {
    let verdict = |edit: fn(&mut Value)| {
        let mut after = account();
        edit(&mut after);
        pair(&account().to_string(), &after.to_string()).verdict
    };
    assert_eq!(verdict(|a| a["UserDetailList"][0]["GroupList"] = json!(["ops"])), Widened);
    assert_eq!(verdict(|a| a["UserDetailList"][0]["GroupList"] = json!(["unlisted"])), Unknown);
    assert_eq!(verdict(|a| a["GroupDetailList"][0]["AttachedManagedPolicies"] = json!([])), Narrowed);
    assert_eq!(verdict(|a| a["Policies"][0]["DefaultVersionId"] = json!("v1")), Widened);
    assert_eq!(verdict(|a| a["RoleDetailList"][0]["RoleName"] = json!("renamed")), Mixed);
    assert_eq!(verdict(|a| a["RoleDetailList"].as_array_mut().unwrap().reverse()), Equivalent);
    assert_eq!(verdict(|a| a["RoleDetailList"][0]["RolePolicyList"][0]["PolicyName"] = json!("c")), Equivalent);
    assert_eq!(
        verdict(|a| a["RoleDetailList"][1]["RolePolicyList"] = a["RoleDetailList"][0]["RolePolicyList"].take()),
        Mixed
    );
    let widen = |a: &mut Value| {
        a["RoleDetailList"][0]["PermissionsBoundary"]["PermissionsBoundaryArn"] = a["Policies"][1]["Arn"].clone()
    };
    assert_eq!(verdict(widen), Widened);
}

#[test]
fn what_a_form_does_not_show_is_left_out_and_said() {
    let role = json!({"Role": {"RoleName": "app", "RoleId": "x"}}).to_string();
    let report = pair(&account().to_string(), &role);
    assert_eq!(verdicts(&report), [("app", Widened)]);
    assert!(report.notes.concat().contains("inline policies of app"), "{:?}", report.notes);
    let inline = json!({"RoleName": "app", "PolicyName": "b", "PolicyDocument": document("sqs:*")}).to_string();
    assert_eq!(verdicts(&pair(&account().to_string(), &inline)), [("app", Widened)]);
}

#[test]
fn a_stream_of_pages_and_a_query_are_read_as_what_they_hold() {
    let stream = "- Role:\n    RoleName: app\n    RoleId: x\n    PermissionsBoundary: {PermissionsBoundaryArn: cap}\n";
    assert_eq!(verdicts(&pair(stream, &stream.replace("PermissionsBoundary:", "Tags:"))), [("app", Widened)]);
    let versions = |default: &str| {
        let version =
            |id, action| json!({"VersionId": id, "IsDefaultVersion": id == default, "Document": document(action)});
        let policy =
            |name| json!({"PolicyName": name, "PolicyVersionList": [version("v1", "*"), version("v2", "s3:*")]});
        json!([policy("a"), policy("b")]).to_string()
    };
    assert_eq!(pair(&versions("v2"), &versions("v1")).verdict, Widened);
    let attached = json!({"AttachedPolicies": [{"PolicyArn": "arn:aws:iam::111122223333:policy/p"}]}).to_string();
    assert_eq!(pair(r#"{"AttachedPolicies": []}"#, &attached).verdict, Unknown);
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    let refusals = [
        (format!("An error occurred (NoSuchBucketPolicy) when calling\n{}", allow("*")), "More output follows"),
        (json!([account(), account()]).to_string(), "second page"),
        (json!({"PolicyNames": ["a"]}).to_string(), "get-role-policy"),
        ("Resources\n[~] AWS::IAM::Policy P P123\n".to_owned(), "holds both sides"),
        ("{\n \"Effect\": \"Allow\",\n-  \"Action\": \"a\",\n+  \"Action\": \"b\"\n}".to_owned(), "holds both sides"),
    ];
    for (text, words) in refusals {
        let error = try_compare(&text, Some(&allow("*"))).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn two_of_a_kind_are_compared_whole() {
    let (read, write) = (document("s3:GetObject"), document("s3:PutObject"));
    assert_eq!(pair(&read.to_string(), &json!([read, write]).to_string()).verdict, Widened);
    let outputs = json!({"a": {"value": read}, "b": {"value": write}});
    assert_eq!(pair(&json!({"a": outputs["a"]}).to_string(), &outputs.to_string()).verdict, Widened);
    let profile = |boundary| json!({"InstanceProfile": {"Roles": [{"AssumeRolePolicyDocument": read, "PermissionsBoundary": boundary}]}});
    assert_eq!(pair(&profile(json!("cap")).to_string(), &profile(json!(null)).to_string()).verdict, Widened);
}

#[test]
fn another_holder_beside_the_same_policy_is_unknown() {
    let (object, text) = (document("s3:*"), allow("s3:*"));
    let records = [
        json!({"name": "p", "role": "reader", "policy": object}),
        json!([{"name": "p", "role": "reader", "policy": text}]),
        json!({"attach_to": "reader", "policy": object}),
        json!({"userName": "reader", "policy": object, "createdAt": "2020-01-01"}),
        json!({"Owner": "arn:aws:iam::111122223333:role/reader", "Policy": text}),
    ];
    for record in records.map(|record| record.to_string()) {
        assert_eq!(edit(&record, "reader", "admin"), Unknown, "{record}");
        assert_eq!(edit(&record, "s3:*", "*"), Widened, "{record}");
        let report = pair(&record, &text);
        assert_eq!(report.verdict, Equivalent, "{record}");
        let assumptions = report.subjects[0].parts[0].assumptions.concat();
        assert!(assumptions.contains("Not compared: the other values of the larger side"), "{assumptions}");
    }
    assert_eq!(edit(&json!({"Policy": text, "RevisionId": "one"}).to_string(), "one", "two"), Equivalent);
}

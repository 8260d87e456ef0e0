//! What SAM makes of a template. Each expansion is compared with the same thing written out.

use policy_diff::Verdict::{self, *};
use policy_diff::{Data, Input, Options, Report, compare};

use crate::{changed_values, try_compare, verdicts};

const QUEUE: &str = "arn:aws:sqs:us-east-1:111122223333:jobs";
const TOPIC: &str = "arn:aws:sns:us-east-1:111122223333:news";
const CAP: &str = "arn:aws:iam::111122223333:policy/cap";

/// With AWS's managed policies, which SAM attaches.
#[track_caller]
fn pair(before: &str, after: &str) -> Report {
    thread_local!(static DATA: Data = Data::built_in());
    DATA.with(|data| compare(Input::Text(before), Some(Input::Text(after)), &Options::default(), data)).unwrap()
}

#[track_caller]
fn edit(text: &str, old: &str, new: &str) -> Verdict {
    assert!(text.contains(old), "nothing to replace");
    pair(text, &text.replace(old, new)).verdict
}

/// `resources` are members of a YAML flow mapping.
fn template(resources: &str) -> String {
    format!(
        "Transform: AWS::Serverless-2016-10-31
Parameters: {{Stage: {{Type: String}}}}
Conditions: {{IsLive: !Equals [!Ref Stage, live]}}
Resources: {{Table: {{Type: AWS::DynamoDB::Table}}, Queue: {{Type: AWS::SQS::Queue}}, {resources}}}
"
    )
}

fn with_globals(globals: &str, text: &str) -> String {
    format!("Globals: {{{globals}}}\n{text}")
}

fn serverless(name: &str, kind: &str, properties: &str) -> String {
    format!("{name}: {{Type: AWS::Serverless::{kind}, Properties: {{{properties}}}}}")
}

fn function(properties: &str) -> String {
    template(&serverless("Fn", "Function", properties))
}

fn event(kind: &str, properties: &str) -> String {
    format!("Events: {{E: {{Type: {kind}, Properties: {{{properties}}}}}}}")
}

fn statement(action: &str, resource: &str) -> String {
    format!("{{Statement: [{{Effect: Allow, Action: [{action}], Resource: {resource}}}]}}")
}

fn role(name: &str, service: &str, more: &str) -> String {
    let trust = format!("{{Effect: Allow, Action: sts:AssumeRole, Principal: {{Service: {service}.amazonaws.com}}}}");
    format!(
        "{name}: {{Type: AWS::IAM::Role, Properties: {{AssumeRolePolicyDocument: {{Statement: [{trust}]}}, {more}}}}}"
    )
}

/// A function without events, beside other resources.
fn plain_function_and(others: &str) -> String {
    template(&format!("{}, {others}", serverless("Fn", "Function", "")))
}

fn permission(properties: &str) -> String {
    let fixed = "Action: lambda:InvokeFunction, FunctionName: !Ref Fn";
    format!("FnEPermission: {{Type: AWS::Lambda::Permission, Properties: {{{fixed}, {properties}}}}}")
}

#[track_caller]
fn assert_verdict(before: &str, after: &str, verdict: Verdict) {
    let report = pair(before, after);
    assert_eq!(report.verdict, verdict, "{before}{after}{:?} {:?}", verdicts(&report), changed_values(&report));
}

#[test]
fn the_generated_role_is_reported_under_its_function() {
    let text = function("Policies: [S3ReadPolicy: {BucketName: reports}]");
    let report = pair(&text, &text.replace("S3ReadPolicy", "S3CrudPolicy"));
    assert_eq!(verdicts(&report), [("Fn", Widened)]);
    assert!(changed_values(&report).contains(&"s3:DeleteObject"));
}

#[test]
fn a_function_and_its_role_are_one_subject() {
    let report = pair(&function(""), &plain_function_and(&serverless("New", "Function", "Novelty: a")));
    let subjects: Vec<_> = report.subjects.iter().map(|subject| (&*subject.id, subject.event.as_deref())).collect();
    assert_eq!(subjects, [("New", Some("added")), ("Fn", None)]);
}

#[test]
fn the_generated_role_may_be_written_out() {
    let basic = "ManagedPolicyArns: ['arn:aws:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole']";
    let user = serverless("Fn", "Function", "Role: !GetAtt FnRole.Arn");
    assert_verdict(&function(""), &template(&format!("{user}, {}", role("FnRole", "lambda", basic))), Equivalent);
    assert_verdict(&function(""), &template(&format!("{user}, {}", role("FnRole", "ec2", basic))), Mixed);
}

#[test]
fn a_policy_put_on_the_generated_role_pools_with_its_own() {
    let document = statement("s3:GetObject", "'*'");
    let properties = format!("{{PolicyName: p, Roles: [!Ref FnRole], PolicyDocument: {document}}}");
    let apart = plain_function_and(&format!("P: {{Type: AWS::IAM::Policy, Properties: {properties}}}"));
    assert_verdict(&function(&format!("Policies: {document}")), &apart, Equivalent);
    assert_eq!(verdicts(&pair(&function(""), &apart)), [("Fn", Widened)]);
}

#[test]
fn policies_count_only_while_sam_makes_the_role() {
    let policies = format!("Policies: {}", statement("s3:GetObject", "'*'"));
    let given = "'arn:aws:iam::111122223333:role/app'";
    for (role, verdict) in [
        (given.to_owned(), Equivalent),
        (format!("!If [IsLive, {given}, !Ref AWS::NoValue]"), Widened),
        (format!("!If [IsLive, !Ref AWS::NoValue, {given}]"), Widened),
    ] {
        assert_eq!(edit(&function(&format!("Role: {role}, {policies}")), "s3:GetObject", "s3:Get*"), verdict, "{role}");
    }
}

#[test]
fn each_setting_brings_its_policy() {
    let secret = "arn:aws:secretsmanager:us-east-1:111122223333:secret:s";
    let send = statement("sqs:SendMessage", &format!("'{QUEUE}'"));
    let destination = |to: &str| format!("EventInvokeConfig: {{DestinationConfig: {{OnFailure: {to}}}}}");
    let login = format!("SourceAccessConfigurations: [{{Type: BASIC_AUTH, URI: '{secret}'}}]");
    let read_secret = statement("secretsmanager:GetSecretValue", &format!("'{secret}'"));
    let on_failure = format!("DestinationConfig: {{OnFailure: {{Type: SQS, Destination: '{QUEUE}'}}}}");
    for (setting, policies) in [
        ("Tracing: Active".to_owned(), "AWSXrayWriteOnlyAccess".to_owned()),
        ("VpcConfig: {SubnetIds: [a]}".into(), "AWSLambdaVPCAccessExecutionRole".into()),
        (format!("DeadLetterQueue: {{Type: SQS, TargetArn: '{QUEUE}'}}"), send.clone()),
        (
            destination(&format!("{{Type: SNS, Destination: '{TOPIC}'}}")),
            statement("sns:Publish", &format!("'{TOPIC}'")),
        ),
        (event("SQS", "Queue: q"), "AWSLambdaSQSQueueExecutionRole".into()),
        (event("DynamoDB", "Stream: s"), "AWSLambdaDynamoDBExecutionRole".into()),
        (event("MSK", "Stream: s"), "AWSLambdaMSKExecutionRole".into()),
        (event("Kinesis", &format!("Stream: s, {on_failure}")), format!("AWSLambdaKinesisExecutionRole, {send}")),
        (event("SelfManagedKafka", &login), read_secret.clone()),
        (
            event("MQ", &format!("Broker: '*', {login}")),
            format!("{read_secret}, {}", statement("mq:DescribeBroker", "'*'")),
        ),
        (
            "Policies: [SNSPublishMessagePolicy: {TopicName: !Ref Stage}]".into(),
            statement("sns:Publish", "!Sub 'arn:${AWS::Partition}:sns:${AWS::Region}:${AWS::AccountId}:${Stage}'"),
        ),
    ] {
        assert_verdict(&function(&setting), &function(&format!("Policies: [{policies}]")), Equivalent);
        assert_verdict(&function(""), &function(&setting), Widened);
    }
    assert_verdict(&function(""), &function(&destination("{Type: SQS}")), Widened);
    assert_verdict(&function(""), &function("Tracing: Disabled"), Equivalent);
    assert_verdict(&function("Tracing: Active"), &function("Tracing: !Ref Stage"), Narrowed);
}

#[test]
fn each_event_that_calls_a_function_brings_its_permission() {
    let arn = |service: &str, rest: &str| {
        format!("SourceArn: !Sub 'arn:{service}:${{AWS::Region}}:${{AWS::AccountId}}:{rest}'")
    };
    for (kind, properties, caller, source) in [
        ("SNS", format!("Topic: '{TOPIC}'"), "sns", format!("SourceArn: '{TOPIC}'")),
        ("S3", "Bucket: !Ref B".into(), "s3", "SourceAccount: !Ref AWS::AccountId".into()),
        ("CloudWatchLogs", "LogGroupName: g".into(), "logs", arn("aws:logs", "log-group:g:*")),
        (
            "Api",
            "RestApiId: a, Method: get, Path: '/u/{id}/'".into(),
            "apigateway",
            arn("aws:execute-api", "a/*/GET/u/*"),
        ),
        ("Api", "RestApiId: a, Method: any, Path: '/{p+}'".into(), "apigateway", arn("aws:execute-api", "a/*/*/*")),
        ("HttpApi", "ApiId: a".into(), "apigateway", arn("${AWS::Partition}:execute-api", "a/*/*")),
    ] {
        let written = plain_function_and(&permission(&format!("Principal: {caller}.amazonaws.com, {source}")));
        assert_verdict(&function(&event(kind, &properties)), &written, Equivalent);
    }
    for (kind, properties) in [
        ("Api", "Method: get, Path: /"),
        ("HttpApi", ""),
        ("Schedule", "Schedule: rate(1 day)"),
        ("EventBridgeRule", "Pattern: {source: [a]}, DeadLetterConfig: {Type: SQS}"),
        ("ScheduleV2", "ScheduleExpression: rate(1 day)"),
        ("IoTRule", "Sql: s"),
        ("Cognito", "UserPool: !Ref Pool, Trigger: PreSignUp"),
        ("AlexaSkill", ""),
        ("SNS", "Topic: !Ref Stage, SqsSubscription: true"),
    ] {
        assert_verdict(&function(""), &function(&event(kind, properties)), Widened);
    }
    assert_eq!(edit(&function(&event("Api", "Method: get, Path: /a")), "get", "any"), Widened);
}

#[test]
fn what_sam_would_give_twice_is_given_once() {
    assert_verdict(&function(""), &function("Policies: AWSLambdaBasicExecutionRole"), Equivalent);
    let both = "Events: {E: {Type: HttpApi}, A: {Type: HttpApi, Properties: {Method: get, Path: /a}}}";
    assert_verdict(&function(&event("HttpApi", "")), &function(both), Equivalent);
    let trigger = "{Type: Cognito, Properties: {UserPool: !Ref Pool}}";
    let [one, two] = [format!("A: {trigger}"), format!("A: {trigger}, B: {trigger}")];
    assert_verdict(&function(&format!("Events: {{{one}}}")), &function(&format!("Events: {{{two}}}")), Equivalent);
}

#[test]
fn a_url_without_authentication_is_public() {
    assert_eq!(edit(&function("FunctionUrlConfig: {AuthType: AWS_IAM}"), "AWS_IAM", "NONE"), Widened);
}

#[test]
fn an_event_calls_the_alias() {
    let calls = event("SNS", &format!("Topic: '{TOPIC}'"));
    let written = permission(&format!("Principal: sns.amazonaws.com, SourceArn: '{TOPIC}'"));
    let aliased = serverless("Fn", "Function", "AutoPublishAlias: live");
    let written = template(&format!("{aliased}, {}", written.replace("!Ref Fn", "!Ref Fn.Alias")));
    assert_verdict(&function(&format!("AutoPublishAlias: live, {calls}")), &written, Equivalent);
}

#[test]
fn a_state_machine_has_a_role_and_one_for_each_event() {
    let machine = |properties: &str| serverless("Flow", "StateMachine", properties);
    let text = template(&machine("Tracing: {Enabled: false}"));
    assert_eq!(verdicts(&pair(&text, &text.replace("false", "true"))), [("Flow", Widened)]);
    let start =
        format!("Policies: [{{PolicyName: p, PolicyDocument: {}}}]", statement("states:StartExecution", "!Ref Flow"));
    let given = machine(&event("Schedule", "RoleArn: !GetAtt FlowERole.Arn"));
    let written = template(&format!("{given}, {}", role("FlowERole", "events", &start)));
    assert_verdict(&template(&machine(&event("Schedule", ""))), &written, Equivalent);
}

#[test]
fn a_connector_grants_what_its_profile_says() {
    let connector = |source: &str, destination: &str, permissions: &str| {
        let properties = format!("Source: {source}, Destination: {destination}, Permissions: [{permissions}]");
        plain_function_and(&serverless("C", "Connector", &properties))
    };
    let topic = format!("{{Type: AWS::SNS::Topic, Arn: '{TOPIC}'}}");
    let publish = function(&format!("Policies: {}", statement("sns:Publish", &format!("'{TOPIC}'"))));
    assert_verdict(&connector("{Id: Fn}", &topic, "Write"), &publish, Equivalent);
    assert_verdict(
        &connector(&topic, "{Id: Fn}", "Write"),
        &function(&event("SNS", &format!("Topic: '{TOPIC}'"))),
        Equivalent,
    );
    assert_verdict(&function(""), &connector(&topic, "{Id: Queue}", "Write"), Widened);

    let both = connector("{Id: Fn}", "[{Id: Table}, {Id: Queue}]", "Read");
    assert_eq!(edit(&both, "{Id: Table}, {Id: Queue}", "{Id: Queue}, {Id: Table}"), Equivalent);
    assert_eq!(edit(&both, ", {Id: Queue}", ""), Narrowed);
    assert_eq!(edit(&both, "[Read]", "[Write, Read]"), Widened);
    let embedded = "Connectors: {C: {Properties: {Destination: {Id: Table}, Permissions: [Read]}}}";
    let embedded = template(&format!("Fn: {{Type: AWS::Serverless::Function, {embedded}}}"));
    assert_verdict(&embedded, &connector("{Id: Fn}", "{Id: Table}", "Read"), Equivalent);
    assert_eq!(edit(&connector("{Id: Fn}", "{Id: Elsewhere}", "Read"), "Read", "Write"), Unknown);
}

#[test]
fn globals_merge_unless_they_are_overridden_or_ignored() {
    let shared = format!("Function: {{DeadLetterQueue: {{Type: SQS, TargetArn: a}}, PermissionsBoundary: '{CAP}'}}");
    let merged = with_globals(&shared, &function(&format!("DeadLetterQueue: {{TargetArn: '{QUEUE}'}}")));
    let own = format!("DeadLetterQueue: {{Type: SQS, TargetArn: '{QUEUE}'}}, PermissionsBoundary: '{CAP}'");
    assert_verdict(&merged, &function(&own), Equivalent);
    assert_eq!(edit(&merged, "Function, ", "Function, IgnoreGlobals: [PermissionsBoundary], "), Widened);

    let looped = format!("'Fn::ForEach::F': [N, [a, b], {{{}}}]", serverless("'F${N}'", "Function", "Handler: h"));
    let looped = with_globals("Function: {Tracing: Disabled, Timeout: 3}", &template(&looped));
    assert_eq!(edit(&looped, "Disabled", "Active"), Unknown);
    assert_eq!(edit(&looped, "Timeout: 3", "Timeout: 4"), Equivalent);
}

#[test]
fn conditions_carry_over() {
    let chosen = "!If [IsLive, S3ReadPolicy: {BucketName: b}, !Ref AWS::NoValue]";
    let text = function(&format!("Policies: [{chosen}, {}]", statement("sqs:SendMessage", "'*'")));
    assert_eq!(edit(&text, "sqs:SendMessage", "sqs:*"), Widened);
    assert_eq!(edit(&text, chosen, "S3ReadPolicy: {BucketName: b}"), Widened);
    assert_eq!(edit(&text, "Function, ", "Function, Condition: IsLive, "), Narrowed);
}

#[test]
fn lists_of_callers_become_the_apis_policy() {
    let api = |policy: &str| {
        with_globals(
            &format!("Api: {{Auth: {{ResourcePolicy: {{{policy}}}}}}}"),
            &function(&event("Api", "Method: get, Path: /a")),
        )
    };
    for (list, old, new, verdict) in [
        ("IpRangeWhitelist", "10.0.0.0/24", "10.0.0.0/8", Widened),
        ("IpRangeBlacklist", "10.0.0.0/24", "10.0.0.0/8", Narrowed),
        ("AwsAccountWhitelist", "'111122223333'", "'111122223333', '444455556666'", Widened),
        ("SourceVpcWhitelist", "vpce-1", "vpce-1, vpce-2", Widened),
    ] {
        assert_verdict(&api(&format!("{list}: [{old}]")), &api(&format!("{list}: [{new}]")), verdict);
    }
    let custom = "CustomStatements: [{Effect: Allow, Principal: '*', Action: execute-api:Invoke, Resource: 'execute-api:/Prod/GET/a'}]";
    let report = pair(&api(custom), &api(&custom.replace("GET/a", "*")));
    assert!(verdicts(&report).contains(&("Globals.Api", Widened)));
}

#[test]
fn a_private_domain_lets_no_one_in_without_a_policy() {
    let api = |more: &str| plain_function_and(&serverless("A", "Api", &format!("Domain: {{DomainName: d, {more}}}")));
    let open = "Policy: {Statement: [{Effect: Allow, Principal: '*', Action: execute-api:Invoke, Resource: '*'}]}";
    assert_verdict(&api(""), &api(open), Widened);
}

#[test]
fn what_is_not_expanded_is_unknown() {
    for text in [
        function("Novelty: OLD"),
        function("Policies: [NovelPolicy: {Name: OLD}]"),
        function("Policies: [S3ReadPolicy: {Misspelt: OLD}]"),
        function("DeadLetterQueue: !If [IsLive, {Type: SQS, TargetArn: OLD}, !Ref AWS::NoValue]"),
        function("DeploymentPreference: {Role: OLD}"),
        function("Events: !If [IsLive, {E: {Type: OLD}}, {}]"),
        function("Events: {Fn::Transform: {Name: AWS::Include, Parameters: {Location: OLD}}}"),
        function("Fn::Transform: {Name: AWS::Include, Parameters: {Location: OLD}}"),
        function(&event("Novel", "Source: OLD")),
        function(&event("SQS", "Queue: q, Novelty: OLD")),
        function(&event("Api", "Method: get, Path: /, Auth: {Authorizer: OLD}")),
        function(&event("Api", "Method: get, Path: !Sub '/${Stage}/OLD'")),
        with_globals("HttpApi: {Auth: {DefaultAuthorizer: OLD}}", &function(&event("HttpApi", ""))),
        template("Fn: {Type: AWS::Serverless::Function, Properties: !If [IsLive, {Role: OLD}, {}]}"),
        template(&serverless("A", "Api", "Auth: {DefaultAuthorizer: OLD}")),
        template(&serverless("A", "Api", "DefinitionUri: u, Auth: {ResourcePolicy: {IpRangeWhitelist: [OLD]}}")),
        template(&serverless("A", "GraphQLApi", "DataSources: {DynamoDb: {T: {TableName: OLD}}}")),
        template(&serverless("A", "Novel", "Anything: OLD")),
        template(&serverless("Flow", "StateMachine", &event("Api", "Method: get, Path: /, RestApiId: OLD"))),
    ] {
        assert_verdict(&text, &text.replace("OLD", "NEW"), Unknown);
    }
    assert_verdict(&function(""), &plain_function_and(&serverless("A", "Novel", "")), Unknown);
}

#[test]
fn what_has_no_bearing_on_access_does_not_matter() {
    for properties in [
        "MemorySize: 128, InlineCode: OLD, CodeUri: OLD, Environment: {Variables: {A: OLD}}".to_owned(),
        "VpcConfig: {SubnetIds: [OLD]}, DeploymentPreference: {Type: OLD}".into(),
        "FunctionUrlConfig: {AuthType: NONE, Cors: {AllowOrigins: [OLD]}}".into(),
        event("Schedule", "Schedule: OLD, Input: OLD"),
        event("SQS", "Queue: q, BatchSize: OLD"),
    ] {
        assert_eq!(edit(&function(&properties), "OLD", "NEW"), Equivalent, "{properties}");
    }
    assert_eq!(edit(&function(&event("Api", "Method: get, Path: /")), "{E:", "{Renamed:"), Equivalent);
}

#[test]
fn two_resources_of_one_id_are_both_read() {
    let own = serverless("Fn", "Function", &format!("Policies: {}", statement("s3:GetObject", "'*'")));
    let text = template(&format!("{own}, {}", role("FnRole", "ec2", "")));
    assert_eq!(edit(&text, "s3:GetObject", "s3:*"), Widened);
    assert_eq!(edit(&text, "ec2", "ecs"), Mixed);
}

#[test]
fn globals_cannot_multiply_without_limit() {
    let functions: Vec<_> = (0..2000).map(|index| serverless(&format!("F{index}"), "Function", "")).collect();
    let text = with_globals(&format!("Function: {{Layers: [{}]}}", "a,".repeat(2000)), &template(&functions.join(",")));
    assert!(try_compare(&text, Some(&text)).unwrap_err().message.contains("expansion limit"));
}

# What SAM makes of each property and event. steps.rs explains the steps, and placeholders.rs the `%{…}`.
# `R` is the resource's properties and `E` an event's. `id` and `event` are their logical ids.

# Properties that are read elsewhere, or have no bearing on access. Any other without a rule is kept as an argument.
known:
  Function: >-
    Architectures AssumeRolePolicyDocument AutoPublishAliasAllProperties AutoPublishCodeSha256 CapacityProviderConfig
    CodeSigningConfigArn CodeUri Description DurableConfig Environment EphemeralStorage Events FileSystemConfigs
    FunctionName FunctionScalingConfig Handler ImageConfig ImageUri InlineCode KmsKeyArn Layers LoggingConfig MemorySize
    PackageType PermissionsBoundary Policies PropagateTags ProvisionedConcurrencyConfig PublishToLatestPublished
    RecursiveLoop ReservedConcurrentExecutions RolePath Runtime RuntimeManagementConfig SnapStart SourceKMSKeyArn Tags
    TenancyConfig Timeout VersionDeletionPolicy VersionDescription
  StateMachine: >-
    AutoPublishAlias Definition DefinitionSubstitutions DefinitionUri DeploymentPreference Events Logging Name
    PermissionsBoundary Policies PropagateTags RolePath Tags Type
  event: >-
    ApiId AwsIotSqlVersion BatchSize BisectBatchOnFunctionError Broker Bucket Cluster CollectionName ConsumerGroupId
    DatabaseName DeadLetterConfig Description DestinationConfig DynamicPolicyName Enabled EndDate EventBusName Events
    Filter FilterCriteria FilterPattern FilterPolicy FilterPolicyScope FlexibleTimeWindow FullDocument
    FunctionResponseTypes GroupName Input InputPath InputTransformer KafkaBootstrapServers KmsKeyArn LogGroupName
    LoggingConfig MaximumBatchingWindowInSeconds MaximumRecordAgeInSeconds MaximumRetryAttempts Method MetricsConfig
    Name OmitName ParallelizationFactor Path Pattern PayloadFormatVersion PermissionsBoundary ProvisionedPollerConfig
    Queue Queues RedrivePolicy Region RequestModel RequestParameters ResponseTransferMode RestApiId RetryPolicy RoleArn
    RouteSettings RuleName ScalingConfig Schedule ScheduleExpression ScheduleExpressionTimezone SecretsManagerKmsKeyId
    SkillId SourceAccessConfigurations Sql SqsSubscription Stage StartDate StartingPosition StartingPositionTimestamp
    State Stream Target TimeoutInMillis Topic Topics Trigger TumblingWindowInSeconds UnescapeMappingTemplate UserPool
  other: >-
    AccessLogSettings Cache DefaultRouteSettings Description DomainName Functions IntrospectionConfig Name OwnerContact
    PropagateTags QueryDepthLimit ResolverCountLimit Resolvers RouteSettings StageVariables Tags XrayEnabled
  ResourcePolicy: >-
    AwsAccountBlacklist AwsAccountWhitelist IntrinsicVpcBlacklist IntrinsicVpcWhitelist IntrinsicVpceBlacklist
    IntrinsicVpceWhitelist IpRangeBlacklist IpRangeWhitelist SourceVpcBlacklist SourceVpcWhitelist

# Each rule runs, in this order, if the resource sets that property. `always` does anyway.
Function:
  always:
    - let: {name: !Ref "%{id}", arn: !GetAtt "%{id}.Arn", service: lambda}
      set:
        FunctionName: "%{R.FunctionName?}"
        Environment: "%{R.Environment?}"
        AutoPublishAlias: "%{R.AutoPublishAlias?}"
    - {if: {R.Role: unset}, let: {made: true}, set: {Role: !GetAtt "%{id}Role.Arn"}}
    - {if: {R.DurableConfig: unset}, policy: service-role/AWSLambdaBasicExecutionRole, end: true}
    - policy: service-role/AWSLambdaBasicDurableExecutionRolePolicy
  Role:
    - let: {choice: "%{R.Role.Fn::If?}", own: !GetAtt "%{id}Role.Arn"}
    - if: {choice.1.Ref: AWS::NoValue, choice.2.Ref: AWS::NoValue}
      let: {made: true}
      set: {Role: "%{own}"}
      end: true
    - if: {choice.1.Ref: AWS::NoValue}
      let: {made: true, when: "%{choice.0}"}
      set: {Role: !If ["%{choice.0}", "%{own}", "%{choice.2}"]}
      end: true
    - if: {choice.2.Ref: AWS::NoValue}
      do: negate
      let: {made: true, when: "NOT%{choice.0}"}
      set: {Role: !If ["%{choice.0}", "%{choice.1}", "%{own}"]}
      end: true
    - set: {Role: "%{R.Role}"}
  AutoPublishAlias:
    - make:
        "%{alias}":
          Type: AWS::Lambda::Alias
          Properties: {Name: "%{R.AutoPublishAlias}", FunctionName: !Ref "%{id}"}
      let: {name: !Ref "%{alias}", arn: !Ref "%{alias}"}
  # SAM counts any `!If` as set, unless AWS::LanguageExtensions has chosen a branch first.
  VpcConfig:
    - {if: {extended: true, R.VpcConfig.Fn::If: set}, do: unknown}
    - policy: service-role/AWSLambdaVPCAccessExecutionRole
  Tracing:
    - {if: {extended: true, R.Tracing.Fn::If: set}, do: unknown}
    - {if: {R.Tracing.Fn::If: set}, policy: AWSXrayWriteOnlyAccess, end: true}
    - {if: {R.Tracing.Ref: AWS::NoValue}, policy: AWSXrayWriteOnlyAccess, end: true}
    - if: {R.Tracing.Ref: set}
      define: {"%{R.Tracing.Ref} is Disabled": !Equals ["%{R.Tracing}", Disabled]}
      policy: !If ["%{R.Tracing.Ref} is Disabled", !Ref AWS::NoValue, AWSXrayWriteOnlyAccess]
      end: true
    - {if: {R.Tracing: Disabled}, end: true}
    - policy: AWSXrayWriteOnlyAccess
  DeadLetterQueue:
    - {let: {to: "%{R.DeadLetterQueue.TargetArn}"}, do: "send to %{R.DeadLetterQueue.Type}"}
  EventInvokeConfig:
    - {let: {outcome: OnSuccess, it: "%{R.EventInvokeConfig.DestinationConfig.OnSuccess?}"}, do: destination}
    - {let: {outcome: OnFailure, it: "%{R.EventInvokeConfig.DestinationConfig.OnFailure?}"}, do: destination}
  FunctionUrlConfig:
    - make:
        "%{id}Url":
          Type: AWS::Lambda::Url
          Properties: {TargetFunctionArn: "%{name}", AuthType: "%{R.FunctionUrlConfig.AuthType}"}
    - if: {R.FunctionUrlConfig.AuthType: NONE}
      make:
        "%{id}UrlPublicPermissions":
          Type: AWS::Lambda::Permission
          Properties:
            {Action: lambda:InvokeFunctionUrl, FunctionName: "%{name}", Principal: "*", FunctionUrlAuthType: NONE}
        "%{id}URLInvokeAllowPublicAccess":
          Type: AWS::Lambda::Permission
          Properties:
            {Action: lambda:InvokeFunction, FunctionName: "%{name}", Principal: "*", InvokedViaFunctionUrl: true}
  # These decide the one role that SAM makes for CodeDeploy.
  DeploymentPreference:
    - keep:
        DeploymentPreference:
          Enabled: "%{R.DeploymentPreference.Enabled?}"
          PassthroughCondition: "%{R.DeploymentPreference.PassthroughCondition?}"
          Role: "%{R.DeploymentPreference.Role?}"
          TriggerConfigurations: "%{R.DeploymentPreference.TriggerConfigurations?}"

StateMachine:
  always:
    - let: {arn: !Ref "%{id}", service: states}
      set:
        StateMachineName: "%{R.Name?}"
        Definition: "%{R.Definition?}"
        DefinitionSubstitutions: "%{R.DefinitionSubstitutions?}"
        AutoPublishAlias: "%{R.AutoPublishAlias?}"
    - {if: {R.Role: unset}, let: {made: true}, set: {RoleArn: !GetAtt "%{id}Role.Arn"}}
    - if: {R.AutoPublishAlias: set}
      make: {"%{alias}": {Type: AWS::StepFunctions::StateMachineAlias, Properties: {Name: "%{R.AutoPublishAlias}"}}}
  Role:
    - set: {RoleArn: "%{R.Role}"}
  Tracing:
    - {if: {R.Tracing.Enabled: true}, policy: AWSXrayWriteOnlyAccess}
  UseAliasAsEventTarget:
    - {if: {R.UseAliasAsEventTarget: true}, let: {arn: !Ref "%{alias}"}}

SimpleTable:
  always:
    - set: {TableName: "%{R.TableName?}"}

own role:
  - let: {trust: "%{R.AssumeRolePolicyDocument?}"}
  - {if: {trust: unset}, do: trust}
  - make:
      "%{id}Role":
        Type: AWS::IAM::Role
        Condition: "%{when?}"
        Properties:
          AssumeRolePolicyDocument: "%{trust}"
          ManagedPolicyArns: "%{managed}"
          Policies: "%{inline}"
          Path: "%{R.RolePath?}"
          PermissionsBoundary: "%{R.PermissionsBoundary?}"
trust:
  - let:
      trust:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: [sts:AssumeRole], Principal: {Service: ["%{service}.amazonaws.com"]}}]
negate:
  - define: {"NOT%{choice.0}": !Not [{Condition: "%{choice.0}"}]}

# SAM makes the queue or topic that is not given.
destination:
  - {if: {it: unset}, end: true}
  - let: {to: "%{it.Destination?}", choice: "%{it.Destination.Fn::If?}"}
  - {if: {to: unset}, do: "own %{it.Type}"}
  - {if: {to: unset}, let: {to: "%{own}"}}
  - {if: {choice.1.Ref: AWS::NoValue}, do: own if true}
  - {if: {choice.2.Ref: AWS::NoValue}, do: own if false}
  - do: "send to %{it.Type}"
own if true:
  - do: "own %{it.Type}"
  - let: {to: !If ["%{choice.0}", "%{own}", "%{choice.2}"]}
own if false:
  - do: ["own %{it.Type}", negate]
  - let: {to: !If ["NOT%{choice.0}", "%{own}", "%{choice.1}"]}
own SQS:
  - let: {queue: "%{id}EventInvokeConfig%{outcome}Queue"}
  - {make: {"%{queue}": {Type: AWS::SQS::Queue}}, let: {own: !GetAtt "%{queue}.Arn"}}
own SNS:
  - let: {topic: "%{id}EventInvokeConfig%{outcome}Topic"}
  - {make: {"%{topic}": {Type: AWS::SNS::Topic}}, let: {own: !Ref "%{topic}"}}
send to SQS: [allow: {Action: sqs:SendMessage, Resource: "%{to}"}]
send to SNS: [allow: {Action: sns:Publish, Resource: "%{to}"}]
send to EventBridge: [allow: {Action: events:PutEvents, Resource: "%{to}"}]
send to Lambda: [allow: {Action: lambda:InvokeFunction, Resource: "%{to}"}]
send to Kafka: []
send to S3: &bucket
  - allow: {Action: s3:PutObject, Resource: !Join [/, ["%{to}", "*"]]}
  - allow: {Action: s3:ListBucket, Resource: "%{to}"}
send to S3Bucket: *bucket

# Events that call a function.
permit:
  - make:
      "%{event}Permission":
        Type: AWS::Lambda::Permission
        Properties:
          Action: lambda:InvokeFunction
          FunctionName: "%{name}"
          Principal: "%{caller}"
          SourceArn: "%{source?}"
          SourceAccount: "%{account?}"
          EventSourceToken: "%{E.SkillId?}"
Function AlexaSkill:
  - {let: {caller: alexa-appkit.amazon.com}, do: permit}
Function Api:
  - let:
      caller: apigateway.amazonaws.com
      source: arn:aws:execute-api:${AWS::Region}:${AWS::AccountId}:%{api}/*/%{route}
    do: [permit, authorised route]
Function HttpApi:
  - let:
      caller: apigateway.amazonaws.com
      source: arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:%{api}/*/%{route}
    do: [permit, authorised route]
authorised route:
  - {if: {E.Auth: set}, keep: {"%{path}.Path": "%{route}"}}
Function CloudWatchLogs:
  - let:
      caller: logs.amazonaws.com
      source: arn:aws:logs:${AWS::Region}:${AWS::AccountId}:log-group:%{E.LogGroupName}:*
    do: permit
Function Cognito:
  - let: {caller: cognito-idp.amazonaws.com, source: !GetAtt "%{E.UserPool.Ref}.Arn", event: "%{id}Cognito"}
    do: permit
Function IoTRule:
  - {make: {"%{event}": {Type: AWS::IoT::TopicRule}}, let: {rule: !Ref "%{event}"}}
  - let:
      caller: iot.amazonaws.com
      source: arn:aws:iot:${AWS::Region}:${AWS::AccountId}:rule/%{rule}
      account: !Ref AWS::AccountId
    do: permit
Function S3:
  - {let: {caller: s3.amazonaws.com, account: !Ref AWS::AccountId}, do: permit}
Function SNS:
  - if: {E.SqsSubscription: unset}
    let: {caller: sns.amazonaws.com, source: "%{E.Topic}", protocol: lambda, to: "%{arn}"}
    do: [permit, subscribe]
    end: true
  - let: {queue: "%{event}Queue", queuePolicy: "%{event}QueuePolicy"}
  - {if: {E.SqsSubscription.QueueArn: unset}, do: own queue}
  - if: {E.SqsSubscription.QueueArn: set}
    let: {to: "%{E.SqsSubscription.QueueArn}", url: "%{E.SqsSubscription.QueueUrl}"}
  - if: {E.SqsSubscription.QueuePolicyLogicalId: set}
    let: {queuePolicy: "%{E.SqsSubscription.QueuePolicyLogicalId}"}
  - let: {sender: "*", source: "%{E.Topic}", protocol: sqs}
    policy: service-role/AWSLambdaSQSQueueExecutionRole
    do: [let send, subscribe]
  - {let: {event: "%{event}EventSourceMapping", source: "%{to}"}, do: poll}
subscribe:
  - make:
      "%{event}":
        Type: AWS::SNS::Subscription
        Properties: {TopicArn: "%{E.Topic}", Protocol: "%{protocol}", Endpoint: "%{to}"}
own queue:
  - {make: {"%{queue}": {Type: AWS::SQS::Queue}}, let: {to: !GetAtt "%{queue}.Arn", url: !Ref "%{queue}"}}
let send:
  - make:
      "%{queuePolicy}":
        Type: AWS::SQS::QueuePolicy
        Properties:
          Queues: ["%{url}"]
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: sqs:SendMessage
                Principal: "%{sender}"
                Resource: "%{to}"
                Condition: {ArnEquals: {aws:SourceArn: "%{source}"}}

# Rules and schedules.
Function Schedule:
  - {let: {rule: "%{E.Name?}", caller: events.amazonaws.com, target: Lambda}, do: [rule, permit]}
Function EventBridgeRule: &functionRule
  - {let: {rule: "%{E.RuleName?}", caller: events.amazonaws.com, target: Lambda}, do: [rule, permit]}
Function CloudWatchEvent: *functionRule
Function ScheduleV2:
  - {let: {start: lambda:InvokeFunction}, do: schedule}
StateMachine Schedule:
  - {let: {rule: "%{E.Name?}", service: events, target: StepFunctions}, do: [start, rule]}
StateMachine EventBridgeRule: &machineRule
  - {let: {rule: "%{E.RuleName?}", service: events, target: StepFunctions}, do: [start, rule]}
StateMachine CloudWatchEvent: *machineRule
StateMachine ScheduleV2:
  - {let: {start: states:StartExecution}, do: schedule}
# The role does not say which API uses it, and so whose authorisers stand before it.
StateMachine Api:
  - {let: {service: apigateway}, do: start}
  - {if: {E.RestApiId: set}, keep: {"%{path}.RestApiId": "%{E.RestApiId}"}}
start:
  - {let: {start: states:StartExecution, boundary: "%{R.PermissionsBoundary?}"}, do: event role}
event role:
  - {if: {E.RoleArn: set}, let: {role: "%{E.RoleArn}"}, end: true}
  - do: trust
  - let: {role: !GetAtt "%{event}Role.Arn"}
    make:
      "%{event}Role":
        Type: AWS::IAM::Role
        Properties:
          AssumeRolePolicyDocument: "%{trust}"
          Policies:
            - PolicyDocument: {Statement: [{Effect: Allow, Action: "%{start}", Resource: "%{arn}"}, "%{also?}"]}
          PermissionsBoundary: "%{boundary?}"
rule:
  - let: {source: !GetAtt "%{event}.Arn", targetId: "%{event}%{target}Target"}
  - {if: {E.Target.Id: set}, let: {targetId: "%{E.Target.Id}"}}
  - make:
      "%{event}":
        Type: AWS::Events::Rule
        Properties:
          Name: "%{rule?}"
          EventBusName: "%{E.EventBusName?}"
          Targets: [{Id: "%{targetId}", Arn: "%{arn}", RoleArn: "%{role?}"}]
  - if: {E.DeadLetterConfig.Type: SQS}
    let: {queuePolicy: "%{event}QueuePolicy", sender: {Service: events.amazonaws.com}}
    do: [dead letters, let send]
dead letters:
  - let: {queue: "%{event}Queue"}
  - {if: {E.DeadLetterConfig.QueueLogicalId: set}, let: {queue: "%{E.DeadLetterConfig.QueueLogicalId}"}}
  - do: own queue
schedule:
  - let: {service: scheduler, boundary: "%{E.PermissionsBoundary?}", to: "%{E.DeadLetterConfig.Arn?}"}
  - {if: {E.DeadLetterConfig.Type: SQS}, do: dead letters}
  - {if: {to: set}, let: {also: {Effect: Allow, Action: sqs:SendMessage, Resource: "%{to}"}}}
  - {do: event role, let: {schedule: "%{E.Name?}"}}
  - {if: {E.Name: unset, E.OmitName: unset}, let: {schedule: "%{event}"}}
  - make:
      "%{event}":
        Type: AWS::Scheduler::Schedule
        Properties: {Name: "%{schedule?}", GroupName: "%{E.GroupName?}", Target: {Arn: "%{arn}", RoleArn: "%{role}"}}

# Events that a function polls for.
poll:
  - make:
      "%{event}":
        Type: AWS::Lambda::EventSourceMapping
        Properties: {FunctionName: "%{name}", EventSourceArn: "%{source?}"}
  - if: {E.DestinationConfig.OnFailure.Type: set}
    let: {to: "%{E.DestinationConfig.OnFailure.Destination}"}
    do: "send to %{E.DestinationConfig.OnFailure.Type}"
Function SQS:
  - {let: {source: "%{E.Queue}"}, policy: service-role/AWSLambdaSQSQueueExecutionRole, do: poll}
Function Kinesis:
  - {let: {source: "%{E.Stream}"}, policy: service-role/AWSLambdaKinesisExecutionRole, do: poll}
Function DynamoDB:
  - {let: {source: "%{E.Stream}"}, policy: service-role/AWSLambdaDynamoDBExecutionRole, do: poll}
Function MSK:
  - {let: {source: "%{E.Stream}"}, policy: service-role/AWSLambdaMSKExecutionRole, do: poll}
  - {each: E.SourceAccessConfigurations, if: {it.Type: CLIENT_CERTIFICATE_TLS_AUTH}, do: read secret}
Function MQ:
  - {let: {source: "%{E.Broker}"}, allow: {Action: mq:DescribeBroker, Resource: "%{source}"}, do: [poll, decrypt]}
  - {each: E.SourceAccessConfigurations, if: {it.Type: BASIC_AUTH}, do: read secret}
Function SelfManagedKafka:
  - do: [poll, decrypt]
  - {each: E.SourceAccessConfigurations, if: {it.Type: VPC_SECURITY_GROUP}, do: join network}
  - each: E.SourceAccessConfigurations
    if:
      it.Type: [BASIC_AUTH, CLIENT_CERTIFICATE_TLS_AUTH, OAUTHBEARER_AUTH, SASL_SCRAM_256_AUTH, SASL_SCRAM_512_AUTH,
        SERVER_ROOT_CA_CERTIFICATE]
    do: read secret
Function DocumentDB:
  - let: {source: "%{E.Cluster}"}
    allow: {Action: rds:DescribeDBClusters, Resource: "%{source}"}
    do: [poll, decrypt, join network]
  - allow:
      Action: rds:DescribeDBClusterParameters
      Resource: arn:${AWS::Partition}:rds:${AWS::Region}:${AWS::AccountId}:cluster-pg:*
  - allow:
      Action: rds:DescribeDBSubnetGroups
      Resource: arn:${AWS::Partition}:rds:${AWS::Region}:${AWS::AccountId}:subgrp:*
  - {each: E.SourceAccessConfigurations, if: {it.Type: BASIC_AUTH}, do: read secret}
read secret:
  - allow: {Action: secretsmanager:GetSecretValue, Resource: "%{it.URI}"}
decrypt:
  - if: {E.SecretsManagerKmsKeyId: set}
    let: {key: !Sub "%{E.SecretsManagerKmsKeyId}"}
    allow: {Action: kms:Decrypt, Resource: "arn:${AWS::Partition}:kms:${AWS::Region}:${AWS::AccountId}:key/%{key}"}
join network:
  - allow:
      Action: [ec2:CreateNetworkInterface, ec2:DeleteNetworkInterface, ec2:DescribeNetworkInterfaces,
        ec2:DescribeSecurityGroups, ec2:DescribeSubnets, ec2:DescribeVpcs]
      Resource: "*"

# Connectors. `holder` is the end that gets the policy, and `to` tells one of several destinations from the others.
connect role:
  - make:
      "%{id}Policy%{to}":
        Type: AWS::IAM::ManagedPolicy
        Properties:
          Roles: ["%{holder.RoleName}"]
          PolicyDocument: &granted {Version: "2012-10-17", Statement: "%{grants}"}
connect queue:
  - make:
      "%{id}QueuePolicy%{to}":
        Type: AWS::SQS::QueuePolicy
        Properties: {Queues: ["%{holder.QueueUrl}"], PolicyDocument: *granted}
connect topic:
  - make:
      "%{id}TopicPolicy%{to}":
        Type: AWS::SNS::TopicPolicy
        Properties: {Topics: ["%{holder.Arn}"], PolicyDocument: *granted}
connect function:
  - each: grants
    make:
      "%{id}WriteLambdaPermission%{to}":
        Type: AWS::Lambda::Permission
        Properties:
          Action: "%{it.Action}"
          FunctionName: "%{holder.Arn}"
          Principal: "%{it.Principal}"
          SourceArn: "%{it.SourceArn}"
          SourceAccount: "%{it.SourceAccount?}"

# Unlike its API, a private domain without a policy lets no one in.
private domain:
  - make:
      "%{id}DomainName":
        Type: AWS::ApiGateway::DomainNameV2
        Properties: {DomainName: "%{Domain.DomainName?}", Policy: "%{Domain.Policy}"}

# A REST API's lists of callers. `P` is its ResourcePolicy.
caller lists:
  - {if: {P.AwsAccountWhitelist: set}, let: {effect: Allow, who: {AWS: "%{P.AwsAccountWhitelist}"}}, do: invoke}
  - {if: {P.AwsAccountBlacklist: set}, let: {effect: Deny, who: {AWS: "%{P.AwsAccountBlacklist}"}}, do: invoke}
  - {if: {P.IpRangeWhitelist: set}, let: {test: {NotIpAddress: {aws:SourceIp: "%{P.IpRangeWhitelist}"}}}, do: all but}
  - {if: {P.IpRangeBlacklist: set}, let: {test: {IpAddress: {aws:SourceIp: "%{P.IpRangeBlacklist}"}}}, do: all but}
  - {if: {Whitelist: set}, let: {test: {StringNotEquals: "%{Whitelist}"}}, do: all but}
  - {if: {Blacklist: set}, let: {test: {StringEquals: "%{Blacklist}"}}, do: all but}
all but:
  - {let: {effect: Deny, who: "*"}, do: invoke}
  - {let: {effect: Allow, test: null}, do: invoke}
invoke:
  - policy:
      Effect: "%{effect}"
      Action: execute-api:Invoke
      Principal: "%{who}"
      Resource: "%{routes}"
      Condition: "%{test?}"

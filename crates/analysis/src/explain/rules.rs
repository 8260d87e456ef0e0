//! The table of findings. To add a dangerous action, add a line; docs/findings.md lists each rule.

use policy_diff_report::Severity::{self, Critical, High, Medium};

pub struct FindingRule {
    pub code: &'static str,
    /// A grant that is limited to named resources, or by a condition, lowers `High` to `Medium`.
    pub severity: Severity,
    /// Holds nothing from the policy, so that a sensitive part can show it.
    pub name: &'static str,
    pub why: &'static str,
    pub check: Check,
    /// The codes of earlier rules that say all that this one would.
    implied_by: &'static [&'static str],
}

impl FindingRule {
    pub fn is_implied_by(&self, other: &Self) -> bool {
        self.implied_by.contains(&other.code)
    }

    /// It is about what an identity may do, so all of that one's policies bear on it.
    pub fn is_about_holder(&self) -> bool {
        matches!(self.check, Check::EveryService(_) | Check::Calls(_) | Check::PassRole(_))
    }
}

pub enum Check {
    /// A caller who is named nowhere, from an account, network and organisation that are named nowhere.
    Stranger,
    /// An account that could do nothing before.
    NewAccount,
    /// A stranger's token from one of these identity providers, which anyone can sign up to.
    SharedProvider(&'static [&'static str]),
    /// A grant that tested a key ending in one of these now works for a stranger's value, or none.
    LostTest(&'static [&'static str]),
    /// A provider's subjects are let in by a new wildcard.
    WidenedSubject,
    /// An action of a service that no policy names, and with `true` control of IAM as well.
    EveryService(bool),
    /// Any one of these.
    Calls(&'static [Call]),
    /// `iam:PassRole` to a service, together with that service's call. On any role, by itself too.
    PassRole(&'static [(&'static str, Call)]),
    DenyRemoved,
    BoundaryRemoved,
    ReachesAdministrator,
    /// A rule of the team's own.
    Forbidden,
}

/// An action, and the resources it really acts on: an ARN pattern from its service field on.
#[derive(Clone, Copy)]
pub struct Call(pub &'static str, pub &'static str);

pub const ROLE: &str = "iam::*:role/*";
/// No pattern but one for every role matches it.
pub const ANY_ROLE: &str = "iam::*:role/0anything0";
/// Objects match this too; [`super::region::call`] leaves them out.
pub const BUCKET: &str = "s3:::*";
/// For an action that takes no resource.
pub const NOTHING: &str = "";
const USER: &str = "iam::*:user/*";
/// Any user but the caller. Its spelling differs from `USER` so that [`super::region::call`] can tell.
pub const OTHER_USER: &str = "iam::*:user/?*";
const GROUP: &str = "iam::*:group/*";
const POLICY: &str = "iam::*:policy/*";
const FUNCTION: &str = "lambda:*:*:function:*";
const INSTANCE: &str = "ec2:*:*:instance/*";
const STACK: &str = "cloudformation:*:*:stack/*";
const PROJECT: &str = "codebuild:*:*:project/*";
const NOTEBOOK: &str = "sagemaker:*:*:notebook-instance/*";
const KEY: &str = "kms:*:*:key/*";

const ADMINISTRATOR: &[&str] = &["administrator-access"];

/// The services that run code as a role that is passed to them, each with a call that starts it.
pub const LAUNCHERS: &[(&str, Call)] = &[
    ("lambda", Call("lambda:CreateFunction", FUNCTION)),
    ("ec2", Call("ec2:RunInstances", INSTANCE)),
    ("ecs-tasks", Call("ecs:RunTask", "ecs:*:*:task-definition/*")),
    ("ecs-tasks", Call("ecs:CreateService", "ecs:*:*:service/*")),
    ("cloudformation", Call("cloudformation:CreateStack", STACK)),
    ("codebuild", Call("codebuild:CreateProject", PROJECT)),
    ("glue", Call("glue:CreateJob", "glue:*:*:job/*")),
    ("glue", Call("glue:CreateDevEndpoint", NOTHING)),
    ("sagemaker", Call("sagemaker:CreateNotebookInstance", NOTEBOOK)),
    ("sagemaker", Call("sagemaker:CreateTrainingJob", "sagemaker:*:*:training-job/*")),
    ("states", Call("states:CreateStateMachine", "states:*:*:stateMachine:*")),
    ("datapipeline", Call("datapipeline:PutPipelineDefinition", "datapipeline:*:*:pipeline/*")),
];

/// Within a severity, findings keep this order.
pub const RULES: &[FindingRule] = &[
    FindingRule {
        code: "forbidden",
        severity: Critical,
        name: "Breaks a forbid rule",
        why: "No one may newly gain a request that the rule matches.",
        check: Check::Forbidden,
        implied_by: &[],
    },
    FindingRule {
        code: "public-access",
        severity: Critical,
        name: "Public access",
        why: "No account, organisation, network or source is required of the caller.",
        check: Check::Stranger,
        implied_by: &[],
    },
    FindingRule {
        code: "open-federation",
        severity: Critical,
        name: "Open to every user of an identity provider",
        why: "Anyone can sign up there and get a token; test its sub claim.",
        check: Check::SharedProvider(&["token.actions.githubusercontent.com", "gitlab.com", "app.terraform.io"]),
        implied_by: &[],
    },
    FindingRule {
        code: "administrator-access",
        severity: Critical,
        name: "Administrator access",
        why: "The holder can use every service and give any permission to anyone.",
        check: Check::EveryService(true),
        implied_by: &[],
    },
    FindingRule {
        code: "reaches-administrator",
        severity: Critical,
        name: "A path to an administrator",
        why: "Whoever is at the start of the path can do all that the role at its end can.",
        check: Check::ReachesAdministrator,
        implied_by: &[],
    },
    FindingRule {
        code: "every-service",
        severity: High,
        name: "Access to services that it does not name",
        why: "The grant covers whatever it does not list, including services that AWS adds later.",
        check: Check::EveryService(false),
        implied_by: ADMINISTRATOR,
    },
    FindingRule {
        code: "outside-account",
        severity: High,
        name: "A new account",
        why: "Unless the account is yours, its administrators decide who uses this access.",
        check: Check::NewAccount,
        implied_by: &[],
    },
    FindingRule {
        code: "external-id-lost",
        severity: High,
        name: "No external id needed",
        why: "Another customer of the trusted party can have it use this role on their behalf.",
        check: Check::LostTest(&["sts:externalid"]),
        implied_by: &[],
    },
    FindingRule {
        code: "source-test-lost",
        severity: High,
        name: "No source test",
        why: "A resource in any account can have the service use this access on its behalf.",
        check: Check::LostTest(&["aws:sourcearn", "aws:sourceaccount", "aws:sourceowner", "aws:sourceorgid"]),
        implied_by: &["public-access"],
    },
    FindingRule {
        code: "oidc-subject-lost",
        severity: High,
        name: "No subject test",
        why: "Any workload or user that the identity provider knows can assume the role.",
        check: Check::LostTest(&[":sub"]),
        implied_by: &["open-federation"],
    },
    FindingRule {
        code: "oidc-subject-widened",
        severity: High,
        name: "More subjects can assume the role",
        why: "Every repository, branch or workload that the pattern takes in gets the role, later ones too.",
        check: Check::WidenedSubject,
        implied_by: &["open-federation", "oidc-subject-lost"],
    },
    FindingRule {
        code: "boundary-removed",
        severity: High,
        name: "Permissions boundary removed",
        why: "Everything that the identity's policies allow now takes effect, with no cap.",
        check: Check::BoundaryRemoved,
        implied_by: &[],
    },
    FindingRule {
        code: "permission-editing",
        severity: High,
        name: "Can raise permissions",
        why: "Whoever edits the policies, groups or boundary of an identity they can use can make it an administrator.",
        check: Check::Calls(&[
            Call("iam:CreatePolicyVersion", POLICY),
            Call("iam:SetDefaultPolicyVersion", POLICY),
            Call("iam:AttachRolePolicy", ROLE),
            Call("iam:AttachUserPolicy", USER),
            Call("iam:AttachGroupPolicy", GROUP),
            Call("iam:PutRolePolicy", ROLE),
            Call("iam:PutUserPolicy", USER),
            Call("iam:PutGroupPolicy", GROUP),
            Call("iam:AddUserToGroup", GROUP),
            Call("iam:PutRolePermissionsBoundary", ROLE),
            Call("iam:PutUserPermissionsBoundary", USER),
            Call("iam:DeleteRolePermissionsBoundary", ROLE),
            Call("iam:DeleteUserPermissionsBoundary", USER),
        ]),
        implied_by: ADMINISTRATOR,
    },
    FindingRule {
        code: "identity-takeover",
        severity: High,
        name: "Can become another identity",
        why: "A new key, password or trust policy gives the holder all that the other user or role may do.",
        check: Check::Calls(&[
            Call("iam:CreateAccessKey", OTHER_USER),
            Call("iam:CreateLoginProfile", OTHER_USER),
            Call("iam:UpdateLoginProfile", OTHER_USER),
            Call("iam:UpdateAssumeRolePolicy", ROLE),
        ]),
        implied_by: ADMINISTRATOR,
    },
    FindingRule {
        code: "pass-role",
        severity: High,
        name: "Can run code as another role",
        why: "Code started with a passed role has that role's permissions, which may exceed the holder's.",
        check: Check::PassRole(LAUNCHERS),
        implied_by: ADMINISTRATOR,
    },
    FindingRule {
        code: "workload-takeover",
        severity: High,
        name: "Can take over a workload",
        why: "Code or commands put into an existing workload run with that workload's role.",
        check: Check::Calls(&[
            Call("lambda:UpdateFunctionCode", FUNCTION),
            Call("ssm:SendCommand", INSTANCE),
            Call("ssm:StartSession", INSTANCE),
            Call("ecs:ExecuteCommand", "ecs:*:*:task/*"),
            Call("cloudformation:UpdateStack", STACK),
            Call("codebuild:UpdateProject", PROJECT),
            Call("glue:UpdateDevEndpoint", "glue:*:*:devEndpoint/*"),
            Call("sagemaker:CreatePresignedNotebookInstanceUrl", NOTEBOOK),
        ]),
        implied_by: ADMINISTRATOR,
    },
    FindingRule {
        code: "resource-policy-editing",
        severity: High,
        name: "Can rewrite a resource's policy",
        why: "Whoever writes a resource's policy can open it to themselves, or to anyone.",
        check: Check::Calls(&[
            Call("s3:PutBucketPolicy", BUCKET),
            Call("s3:PutBucketAcl", BUCKET),
            Call("kms:PutKeyPolicy", KEY),
            Call("secretsmanager:PutResourcePolicy", "secretsmanager:*:*:secret:*"),
            Call("dynamodb:PutResourcePolicy", "dynamodb:*:*:table/*"),
            Call("ecr:SetRepositoryPolicy", "ecr:*:*:repository/*"),
            Call("lambda:AddPermission", FUNCTION),
            Call("sns:AddPermission", "sns:*:*:*"),
            Call("sqs:AddPermission", "sqs:*:*:*"),
        ]),
        implied_by: ADMINISTRATOR,
    },
    FindingRule {
        code: "assume-any-role",
        severity: Medium,
        name: "Can assume any role",
        why: "Every role that trusts the holder's account is within reach, whatever it may do.",
        check: Check::Calls(&[Call("sts:AssumeRole", ANY_ROLE)]),
        implied_by: ADMINISTRATOR,
    },
    FindingRule {
        code: "deny-removed",
        severity: Medium,
        name: "A Deny was removed or narrowed",
        why: "A Deny overrides every other policy; without it, any Allow elsewhere takes effect.",
        check: Check::DenyRemoved,
        implied_by: &[],
    },
];

#[cfg(test)]
mod tests {
    use policy_diff_catalogue::Data;

    use super::{Check, RULES};

    const DOCS: &str = include_str!("../../../../docs/findings.md");

    #[test]
    fn each_rule_is_documented_with_its_severity_and_names_real_actions() {
        let data = Data::built_in();
        for (index, rule) in RULES.iter().enumerate() {
            let start = format!("| `{}` | {:?} |", rule.code, rule.severity);
            let row = DOCS.lines().find(|line| line.starts_with(&start)).expect(rule.code);
            let calls = match rule.check {
                Check::Calls(calls) => calls.to_vec(),
                Check::PassRole(launchers) => launchers.iter().map(|(_, call)| *call).collect(),
                _ => Vec::new(),
            };
            for call in calls {
                let action = data.actions().unwrap().get(call.0).expect(call.0);
                assert!(action.name == call.0 && row.contains(action.split().1), "{}", call.0);
            }
            assert!(rule.implied_by.iter().all(|code| RULES[..index].iter().any(|earlier| earlier.code == *code)));
        }
    }
}

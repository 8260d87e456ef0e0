//! Late values that follow from the rest of a plan: the account that it works in, and the ARNs of what it makes.

use policy_diff_source::Node;

use super::change::{ResourceChange, is_late};

/// For each type: its service, and the text between the account and the name in its ARN.
const ARNS: [(&str, &str, &str); 11] = [
    ("aws_cloudwatch_log_group", "logs", "log-group:"),
    ("aws_dynamodb_table", "dynamodb", "table/"),
    ("aws_ecr_repository", "ecr", "repository/"),
    ("aws_iam_policy", "iam", "policy"),
    ("aws_iam_role", "iam", "role"),
    ("aws_iam_user", "iam", "user"),
    ("aws_kinesis_stream", "kinesis", "stream/"),
    ("aws_lambda_function", "lambda", "function:"),
    ("aws_s3_bucket", "s3", ""),
    ("aws_sns_topic", "sns", ""),
    ("aws_sqs_queue", "sqs", ""),
];

/// Past this many provider configurations, nothing is filled in for the others.
const MOST_PROVIDERS: usize = 64;

/// Where one provider configuration works. Each part is there only if all the ARNs that have it agree.
struct Place {
    provider: String,
    partition: Option<String>,
    region: Option<String>,
    account: Option<String>,
}

pub fn fill_in(changes: &mut [ResourceChange], configuration: Option<&Node>) {
    let mut places: Vec<Place> = Vec::new();
    for index in 0..changes.len() {
        let Some(provider) = changes[index].provider_key.as_ref().filter(|_| changes[index].has_late_value()) else {
            continue;
        };
        if places.len() < MOST_PROVIDERS && !places.iter().any(|place| place.provider == *provider) {
            let path = ["provider_config", provider, "expressions", "region", "constant_value"];
            let region = configuration.and_then(|own| own.at_path(&path)?.as_str()).filter(|own| !own.contains('{'));
            let place = Place::of(provider, changes);
            places.push(Place { region: region.map(str::to_owned).or(place.region), ..place });
        }
        let Some(place) = places.iter().find(|place| place.provider == *provider) else { continue };
        let change = &mut changes[index];
        for name in ["account_id", "arn", "dns_suffix", "id", "partition"] {
            let value = place.value_of(change, name);
            if let (Some(after), Some(value)) = (&mut change.attributes.after, &value)
                && after.get(name).is_some_and(is_late)
            {
                *after = after.with_member(name, Node::text(value.as_str(), after.span));
            }
        }
    }
}

impl Place {
    fn of(provider: &str, changes: &[ResourceChange]) -> Self {
        let is_witness = |own: &&ResourceChange| match own.is_data {
            true => own.type_name == "aws_caller_identity",
            false => ARNS.iter().any(|row| row.0 == own.type_name),
        };
        let own = changes.iter().filter(|own| !own.drift && own.provider_key.as_deref() == Some(provider));
        let arns: Vec<_> =
            own.filter(is_witness).filter_map(|own| own.attributes.before.as_ref()?.text_at("arn")).collect();
        let [partition, region, account] = [1, 3, 4].map(|field| {
            let mut values = arns.iter().filter_map(|arn| arn.split(':').nth(field)).filter(|own| !own.is_empty());
            values.next().filter(|first| values.all(|other| other == *first)).map(str::to_owned)
        });
        Self { provider: provider.to_owned(), partition, region, account }
    }

    fn value_of(&self, change: &ResourceChange, attribute: &str) -> Option<String> {
        match (&*change.type_name, attribute, self.partition.as_deref()) {
            ("aws_caller_identity", "account_id" | "id", _) => self.account.clone(),
            ("aws_partition", "partition" | "id", _) => self.partition.clone(),
            ("aws_partition", "dns_suffix", Some("aws" | "aws-us-gov")) => Some("amazonaws.com".into()),
            ("aws_partition", "dns_suffix", Some("aws-cn")) => Some("amazonaws.com.cn".into()),
            (_, "arn", _) => self.arn_of(change),
            _ => None,
        }
    }

    fn arn_of(&self, change: &ResourceChange) -> Option<String> {
        let (_, service, kind) = ARNS.iter().find(|row| row.0 == change.type_name && !change.is_data)?;
        let text = |name| change.after(name)?.as_str();
        let (partition, name) = (self.partition.as_ref()?, text("name").or(text("bucket")).or(text("function_name"))?);
        let keeps_name =
            change.attributes.before.as_ref().is_some_and(|old| old.text_at("name").is_none_or(|old| old == name));
        let (region, path) = match *service {
            "s3" => return Some(format!("arn:{partition}:s3:::{name}")),
            // A recreated role or user has the old ARN, but is another principal.
            "iam" if keeps_name && *kind != "policy" => return None,
            "iam" => ("", text("path")?),
            _ => (change.after("region").map_or(self.region.as_deref(), Node::as_str)?, ""),
        };
        Some(format!("arn:{partition}:{service}:{region}:{}:{kind}{path}{name}", self.account.as_ref()?))
    }
}

data "aws_iam_policy_document" "jobs" {
  statement {
    sid = "Consume"
    actions = [
      "sqs:DeleteMessage",
      "sqs:GetQueueAttributes",
      "sqs:GetQueueUrl",
      "sqs:ReceiveMessage",
    ]
    resources = ["arn:aws:sqs:eu-west-1:111122223333:jobs"]
  }
}

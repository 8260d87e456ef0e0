provider "aws" {
  region = "eu-west-1"
}

variable "actions" {
  type    = list(string)
  default = ["sns:*"]
}

variable "external_id" {
  type      = string
  sensitive = true
}

resource "aws_sns_topic" "logs" {
  name = "logs"
  tags = { team = "b" }
}

resource "aws_sqs_queue" "jobs" {
  name = "jobs"
}

data "aws_iam_policy_document" "logs" {
  statement {
    actions   = var.actions
    resources = [aws_sns_topic.logs.arn]
    principals {
      type        = "AWS"
      identifiers = ["arn:aws:iam::111122223333:root"]
    }
  }
}

resource "aws_sns_topic_policy" "logs" {
  arn    = aws_sns_topic.logs.arn
  policy = data.aws_iam_policy_document.logs.json
}

data "aws_iam_policy_document" "base" {
  depends_on = [aws_sns_topic.logs]
  statement {
    sid       = "Send"
    actions   = ["sqs:SendMessage"]
    resources = [aws_sqs_queue.jobs.arn]
  }
}

data "aws_iam_policy_document" "worker" {
  source_policy_documents = [data.aws_iam_policy_document.base.json]
  statement {
    actions   = ["logs:PutLogEvents"]
    resources = ["*"]
  }
}

resource "aws_iam_policy" "worker" {
  name   = "worker"
  policy = data.aws_iam_policy_document.worker.json
}

module "reader" {
  source      = "./modules/reader"
  for_each    = toset(["blue", "green"])
  name        = each.key
  external_id = var.external_id
  policy      = data.aws_iam_policy_document.base.json
  depends_on  = [aws_sns_topic.logs]
}

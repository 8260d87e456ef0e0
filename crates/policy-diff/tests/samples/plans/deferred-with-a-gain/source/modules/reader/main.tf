variable "name" {}
variable "external_id" {}
variable "policy" {}

data "aws_caller_identity" "own" {}
data "aws_partition" "own" {}
data "aws_region" "own" {}

locals {
  account = data.aws_caller_identity.own.account_id
}

resource "aws_iam_role" "this" {
  name = var.name
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { AWS = "arn:${data.aws_partition.own.partition}:iam::${local.account}:root" }
      Condition = { StringEquals = { "sts:ExternalId" = var.external_id } }
    }]
  })
}

resource "aws_iam_role_policy" "tables" {
  name = "tables"
  role = aws_iam_role.this.id
  policy = templatefile("${path.module}/tables.json", {
    table = "arn:aws:dynamodb:${data.aws_region.own.region}:${local.account}:table/${var.name}"
  })
}

resource "aws_iam_role_policy" "given" {
  count  = 1
  name   = "given"
  role   = aws_iam_role.this.id
  policy = var.policy
}

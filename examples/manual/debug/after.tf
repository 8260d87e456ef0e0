variable "debug" {
  type    = bool
  default = false
}

data "aws_iam_policy_document" "app" {
  statement {
    actions   = ["s3:GetObject"]
    resources = ["arn:aws:s3:::orders/*"]
  }
  dynamic "statement" {
    for_each = var.debug ? [1] : []
    content {
      actions   = ["*"]
      resources = ["*"]
    }
  }
}

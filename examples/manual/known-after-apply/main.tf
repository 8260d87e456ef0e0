resource "aws_sns_topic" "orders" {
  name = "orders"
  tags = { team = "checkout" }
}

data "aws_iam_policy_document" "app" {
  depends_on = [aws_sns_topic.orders]
  statement {
    actions   = ["sns:Publish"]
    resources = ["arn:aws:sns:eu-west-1:111122223333:orders"]
  }
}

resource "aws_iam_policy" "app" {
  name   = "app"
  policy = data.aws_iam_policy_document.app.json
}

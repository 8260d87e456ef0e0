resource "aws_iam_policy" "app" {
  name   = "app"
  policy = templatefile("${path.module}/app.json.tftpl", { bucket = "orders" })
}

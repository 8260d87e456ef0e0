module "app" {
  source  = "../../modules/app"
  name    = "app-staging"
  buckets = ["orders-staging"]
}

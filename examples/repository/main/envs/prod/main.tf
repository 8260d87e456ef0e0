module "app" {
  source  = "../../modules/app"
  name    = "app"
  buckets = ["orders"]
}

module "backup" {
  source  = "git::https://example.com/modules/backup.git?ref=v1.4.0"
  buckets = ["orders"]
}

bucket = "orders*"

bucket = "orders"

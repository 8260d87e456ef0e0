resource "aws_efs_file_system" "shared" {
  creation_token = "shared"
}

resource "aws_efs_file_system_policy" "shared" {
  file_system_id = aws_efs_file_system.shared.id
  policy = jsonencode({
    Statement = [{ Effect = "Allow", Action = "elasticfilesystem:ClientMount", Principal = { AWS = "111122223333" } }]
  })
}

service: orders
provider:
  name: aws
  iam:
    role:
      statements:
        - Effect: Allow
          Action: [sqs:SendMessage, sqs:PurgeQueue]
          Resource: arn:aws:sqs:eu-west-1:111122223333:orders

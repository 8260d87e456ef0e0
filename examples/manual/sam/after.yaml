Transform: AWS::Serverless-2016-10-31
Resources:
  Worker:
    Type: AWS::Serverless::Function
    Properties:
      Runtime: python3.13
      Handler: app.handler
      Policies:
        - SQSPollerPolicy: { QueueName: orders }
        - SQSSendMessagePolicy: { QueueName: refunds }

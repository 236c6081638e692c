openapi: 3.0.0
paths:
  /status:
    get:
      operationId: get-status

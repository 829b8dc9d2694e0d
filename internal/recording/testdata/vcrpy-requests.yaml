interactions:
- request:
    body: "{\"model\": \"m\", \"stream\": true, \"messages\": [{\"role\": \"user\",
      \"content\": \"Hi \U0001F30D\"}]}"
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate, br, zstd
      Authorization:
      - Bearer hush-0123456789
      Connection:
      - keep-alive
      Content-Length:
      - '84'
      Content-Type:
      - application/json
      User-Agent:
      - python-requests/2.34.2
    method: POST
    uri: http://127.0.0.1:48731/v1/chat/completions
  response:
    body:
      string: '{"error":{"message":"Slow down.","code":"rate_limit_exceeded"}}'
    headers:
      Content-Encoding:
      - gzip
      Content-Length:
      - '81'
      Content-Type:
      - application/json
      Date:
      - Tue, 29 Dec 2026 03:39:40 GMT
      Retry-After:
      - '2'
      Server:
      - 'fake '
    status:
      code: 429
      message: Too Many Requests
- request:
    body: "{\"model\": \"m\", \"stream\": true, \"messages\": [{\"role\": \"user\",
      \"content\": \"Hi \U0001F30D\"}]}"
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate, br, zstd
      Authorization:
      - Bearer hush-0123456789
      Connection:
      - keep-alive
      Content-Length:
      - '84'
      Content-Type:
      - application/json
      User-Agent:
      - python-requests/2.34.2
    method: POST
    uri: http://127.0.0.1:48731/v1/chat/completions
  response:
    body:
      string: "data: {\"id\": \"c1\", \"object\": \"chat.completion.chunk\", \"model\":
        \"m\", \"choices\": [{\"index\": 0, \"delta\": {\"content\": \"Gr\xFC\xDFe
        \U0001F30D\"}, \"finish_reason\": null}]}\n\n"
    headers:
      Content-Length:
      - '157'
      Content-Type:
      - text/event-stream
      Date:
      - Tue, 29 Dec 2026 03:39:40 GMT
      Server:
      - 'fake '
    status:
      code: 200
      message: OK
- request:
    body: "{\"model\": \"m\", \"stream\": true, \"messages\": [{\"role\": \"user\",
      \"content\": \"Hi \U0001F30D\"}]}"
    headers:
      Accept:
      - '*/*'
      Accept-Encoding:
      - gzip, deflate, br, zstd
      Authorization:
      - Bearer hush-0123456789
      Connection:
      - keep-alive
      Content-Length:
      - '84'
      Content-Type:
      - application/json
      User-Agent:
      - python-requests/2.34.2
    method: POST
    uri: http://127.0.0.1:48731/v1/chat/completions
  response:
    body:
      string: "data: {\"id\": \"c1\", \"object\": \"chat.completion.chunk\", \"model\":
        \"m\", \"choices\": [{\"index\": 0, \"delta\": {\"content\": \"Gr\xFC\xDFe
        \U0001F30D\"}, \"finish_reason\": null}]}\n\ndata: {\"id\": \"c1\", \"object\":
        \"chat.completion.chunk\", \"model\": \"m\", \"choices\": [{\"index\": 0,
        \"delta\": {}, \"finish_reason\": \"stop\"}]}\n\ndata: [DONE]\n\n"
    headers:
      Content-Encoding:
      - br
      Content-Length:
      - '148'
      Content-Type:
      - text/event-stream
      Date:
      - Tue, 29 Dec 2026 03:39:40 GMT
      Server:
      - 'fake '
    status:
      code: 200
      message: OK
version: 1

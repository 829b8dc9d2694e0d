---
http_interactions:
- request:
    method: post
    uri: http://127.0.0.1:48731/v1/chat/completions
    body:
      encoding: UTF-8
      string: "{\"model\":\"m\",\"stream\":true,\"messages\":[{\"role\":\"user\",\"content\":\"Hi
        \U0001F30D\"}]}"
    headers:
      Authorization:
      - Bearer hush-0123456789
      Content-Type:
      - application/json
      Accept-Encoding:
      - gzip, br
      Accept:
      - "*/*"
      User-Agent:
      - Ruby
      Host:
      - 127.0.0.1:48731
  response:
    status:
      code: 429
      message: Too Many Requests
    headers:
      Server:
      - fake
      Date:
      - Tue, 29 Dec 2026 03:39:40 GMT
      Content-Type:
      - application/json
      Retry-After:
      - '2'
      Content-Encoding:
      - gzip
      Content-Length:
      - '81'
    body:
      encoding: ASCII-8BIT
      string: !binary |-
        H4sIAHwrM2sC/6tWSi0qyi9SsqpWyk0tLk5MT1WyUgrOyS9XSMkvz9NT0lFKzk8BiRUllqTG52TmZpbEp1Ykp6ampKYo1dYCAJyvlDg/AAAA
    http_version:
  recorded_at: Tue, 29 Dec 2026 03:39:40 GMT
- request:
    method: post
    uri: http://127.0.0.1:48731/v1/chat/completions
    body:
      encoding: UTF-8
      string: "{\"model\":\"m\",\"stream\":true,\"messages\":[{\"role\":\"user\",\"content\":\"Hi
        \U0001F30D\"}]}"
    headers:
      Authorization:
      - Bearer hush-0123456789
      Content-Type:
      - application/json
      Accept-Encoding:
      - gzip, br
      Accept:
      - "*/*"
      User-Agent:
      - Ruby
      Host:
      - 127.0.0.1:48731
  response:
    status:
      code: 200
      message: OK
    headers:
      Server:
      - fake
      Date:
      - Tue, 29 Dec 2026 03:39:40 GMT
      Content-Type:
      - text/event-stream
      Content-Length:
      - '157'
    body:
      encoding: ASCII-8BIT
      string: !binary |-
        ZGF0YTogeyJpZCI6ICJjMSIsICJvYmplY3QiOiAiY2hhdC5jb21wbGV0aW9uLmNodW5rIiwgIm1vZGVsIjogIm0iLCAiY2hvaWNlcyI6IFt7ImluZGV4IjogMCwgImRlbHRhIjogeyJjb250ZW50IjogIkdyw7zDn2Ug8J+MjSJ9LCAiZmluaXNoX3JlYXNvbiI6IG51bGx9XX0KCg==
    http_version:
  recorded_at: Tue, 29 Dec 2026 03:39:40 GMT
- request:
    method: post
    uri: http://127.0.0.1:48731/v1/chat/completions
    body:
      encoding: UTF-8
      string: "{\"model\":\"m\",\"stream\":true,\"messages\":[{\"role\":\"user\",\"content\":\"Hi
        \U0001F30D\"}]}"
    headers:
      Authorization:
      - Bearer hush-0123456789
      Content-Type:
      - application/json
      Accept-Encoding:
      - gzip, br
      Accept:
      - "*/*"
      User-Agent:
      - Ruby
      Host:
      - 127.0.0.1:48731
  response:
    status:
      code: 200
      message: OK
    headers:
      Server:
      - fake
      Date:
      - Tue, 29 Dec 2026 03:39:40 GMT
      Content-Type:
      - text/event-stream
      Content-Encoding:
      - br
      Content-Length:
      - '148'
    body:
      encoding: ASCII-8BIT
      string: !binary |-
        GzABACwLeEPc6qnYONpQ8QMBVfeEkdYGrXqtGocR8Jb6142SlGAmIJiJkslPRt5UYOkrOfjWEWFxGyC2vID1u0v+orAwmw5wksNwIjLdJiLo5+G3qXkFkaZXzxroSQqA0nRHeB9S9vttwBaO2dpCqjwUER2zIgzDEN+QvVn8HFJvHQ3uoH74dQgeedDcJ2f503FWAA==
    http_version:
  recorded_at: Tue, 29 Dec 2026 03:39:40 GMT
recorded_with: VCR 5.0.0

---
version: 2
interactions:
    - id: 0
      request:
        proto: HTTP/1.1
        proto_major: 1
        proto_minor: 1
        content_length: 76
        host: 127.0.0.1:48731
        body: "{\"model\":\"m\",\"stream\":true,\"messages\":[{\"role\":\"user\",\"content\":\"Hi \U0001F30D\"}]}"
        headers:
            Authorization:
                - Bearer hush-0123456789
        url: http://127.0.0.1:48731/v1/chat/completions
        method: POST
      response:
        proto: HTTP/1.0
        proto_major: 1
        proto_minor: 0
        content_length: -1
        uncompressed: true
        body: '{"error":{"message":"Slow down.","code":"rate_limit_exceeded"}}'
        headers:
            Content-Type:
                - application/json
            Date:
                - Tue, 29 Dec 2026 03:39:40 GMT
            Retry-After:
                - "2"
            Server:
                - fake
        status: 429 Too Many Requests
        code: 429
        duration: 2.402644ms
    - id: 1
      request:
        proto: HTTP/1.1
        proto_major: 1
        proto_minor: 1
        content_length: 76
        host: 127.0.0.1:48731
        body: "{\"model\":\"m\",\"stream\":true,\"messages\":[{\"role\":\"user\",\"content\":\"Hi \U0001F30D\"}]}"
        headers:
            Authorization:
                - Bearer hush-0123456789
        url: http://127.0.0.1:48731/v1/chat/completions
        method: POST
      response:
        proto: HTTP/1.0
        proto_major: 1
        proto_minor: 0
        content_length: 157
        body: "data: {\"id\": \"c1\", \"object\": \"chat.completion.chunk\", \"model\": \"m\", \"choices\": [{\"index\": 0, \"delta\": {\"content\": \"Grüße \U0001F30D\"}, \"finish_reason\": null}]}\n\n"
        headers:
            Content-Length:
                - "157"
            Content-Type:
                - text/event-stream
            Date:
                - Tue, 29 Dec 2026 03:39:40 GMT
            Server:
                - fake
        status: 200 OK
        code: 200
        duration: 1.213851ms
    - id: 2
      request:
        proto: HTTP/1.1
        proto_major: 1
        proto_minor: 1
        content_length: 76
        host: 127.0.0.1:48731
        body: "{\"model\":\"m\",\"stream\":true,\"messages\":[{\"role\":\"user\",\"content\":\"Hi \U0001F30D\"}]}"
        headers:
            Authorization:
                - Bearer hush-0123456789
        url: http://127.0.0.1:48731/v1/chat/completions
        method: POST
      response:
        proto: HTTP/1.0
        proto_major: 1
        proto_minor: 0
        content_length: 148
        body: !!binary |
            GzABACwLeEPc6qnYONpQ8QMBVfeEkdYGrXqtGocR8Jb6142SlGAmIJiJkslPRt5UYOkrOf
            jWEWFxGyC2vID1u0v+orAwmw5wksNwIjLdJiLo5+G3qXkFkaZXzxroSQqA0nRHeB9S9vtt
            wBaO2dpCqjwUER2zIgzDEN+QvVn8HFJvHQ3uoH74dQgeedDcJ2f503FWAA==
        headers:
            Content-Encoding:
                - br
            Content-Length:
                - "148"
            Content-Type:
                - text/event-stream
            Date:
                - Tue, 29 Dec 2026 03:39:40 GMT
            Server:
                - fake
        status: 200 OK
        code: 200
        duration: 3.795061ms

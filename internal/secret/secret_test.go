package secret

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// tail makes up the rest of a key, so that no scanner takes this file for a leak.
var tail = strings.Repeat("a1B2", 6)

func TestSecretsAreMasked(t *testing.T) {
	m := New([]string{"CORP_TOKEN=hunter2&hunter3", "DB_URL=postgres://app:s3cr3tpass@db/x"},
		[]string{"--secret", "0therValue"})
	for text, want := range map[string]string{
		"Authorization: Bearer abc\r\nAccept: */*": "Authorization: Bearer [masked:Authorization]\r\nAccept: */*",
		"X-Api-Key: plain\nCookie: a=1; b=2\n":     "X-Api-Key: [masked:X-Api-Key]\nCookie: [masked:Cookie]\n",
		"POST /v1?alt=sse&key=abcd1234&x=1":        "POST /v1?alt=sse&key=[masked:key]&x=1",
		`{"apiKey":"a b\"c","max_tokens":5}`:       `{"apiKey":"[masked:apiKey]","max_tokens":5}`,
		`{"text":"{\"password\": \"open\"}"}`:      `{"text":"{\"password\": \"[masked:password]\"}"}`,
		"{'x-goog-api-key': 'abc'}":                "{'x-goog-api-key': '[masked:x-goog-api-key]'}",
		"sh -c KEY_2=abc node a --auth-token def": "sh -c KEY_2=[masked:KEY_2] node a --auth-token " +
			"[masked:auth-token]",
		"Received API key: abcd-1234.":              "Received API key: [masked:key].",
		"PGPASSWORD=abc OPENAIKEY=def":              "PGPASSWORD=[masked:PGPASSWORD] OPENAIKEY=[masked:OPENAIKEY]",
		"using token " + tail:                       "using token [masked:token]",
		"got hunter2&hunter3 and hunter2%26hunter3": "got [masked:CORP_TOKEN] and [masked:CORP_TOKEN]",
		"clipped hunter2&hu…":                       "clipped [masked:CORP_TOKEN]…",
		"r2&hunter3 began the log":                  "[masked:CORP_TOKEN] began the log",
		"s3cr3tpass, 0therValue, https://me:pw@host/x": "[masked:password], [masked:secret], " +
			"https://me:[masked:password]@host/x",
		`"a\nsk-` + tail + `."`:                   `"a\n[masked:key]."`,
		"\x1b[31mghp_" + tail + " AIza" + tail:    "\x1b[31m[masked:key] [masked:key]",
		"eyJ" + tail + ".eyJ" + tail + "." + tail: "[masked:key]",

		"-----BEGIN RSA PRIVATE" + " KEY-----\nAB+/\n-----END RSA PRIVATE KEY----- x": "[masked:private-key] x",
	} {
		got := m.Text(text)
		if got != want {
			t.Errorf("%q\n got %q\nwant %q", text, got, want)
		}
		if again := m.Text(got); again != got || json.Valid([]byte(text)) != json.Valid([]byte(got)) {
			t.Errorf("%q became %q, and then %q", text, got, again)
		}
	}
}

func TestEvidenceStaysReadable(t *testing.T) {
	m := New([]string{"TOKEN=test", "KEY_FILE=some/where/else", "PWD=/home/someone", "SSH_AUTH_SOCK=agent.1234567"},
		nil)
	for _, text := range []string{
		"X-Api-Key: sk-dummy-1a2b3c-primary-0123456789abcdef",
		"Authorization: Bearer sk-turndrill-probe-5d1c7e0b94a3f862",
		"Received API key: sk-dummy-1a2b3c-primary-0123456789abcdef", "provided: sk-dummy****cdef",
		`{"max_tokens":4096,"prompt_cache_key":"cache-1a2b3c","key":"colour","token":null,"signature":"` + tail + `"}`,
		"invalid x-api-key: expired", "a test of some/where/else in /home/someone",
		"the risk-assessment-of-the-task-list",
		"API key not valid. Please pass a valid API key.", "auth_401: HTTP 401",
		"auth_echo: HTTP 401 authentication_error",
		"provided: test-con****-key. You can", "a ***-token was sent", "auth_401:always", "API_KEY=$REAL_KEY",
		"key-leaked: The outcome holds a key", "--token-file ./token",
	} {
		if got := m.Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestACommandLineSaysWhatToFillIn(t *testing.T) {
	args := strings.Split("env|MY_SECRET=a "+
		"b;c|node|--api-key|x|--token|from-the-env|--auth|--max-tokens|9|-H|X-Auth: abc1|-u|me:pw", "|")
	want := "env|MY_SECRET=[masked:MY_SECRET]|node|--api-key|[masked:api-key]|--token|[masked:CI_TOKEN]|--auth|--max-tokens|9|" +
		"-H|X-Auth: [masked:X-Auth]|-u|[masked:u]"
	if diff := cmp.Diff(strings.Split(want, "|"), New([]string{"CI_TOKEN=from-the-env"}, args).Args(args)); diff != "" {
		t.Error(diff)
	}
}

func TestARecordIsMaskedThroughout(t *testing.T) {
	type part struct{ ID, Log, Request string }
	record := struct {
		Cases []*part
		Rerun []string
	}{[]*part{{"core/anthropic", "sent 12ab34cd56 to anthropic", "X-Corp-Auth: 12ab34cd56"}, nil},
		[]string{"--password", "x"}}
	New([]string{"PASSWORD=anthropic"}, nil).Record(&record)
	want := part{"core/anthropic", "sent [masked:X-Corp-Auth] to [masked:PASSWORD]",
		"X-Corp-Auth: [masked:X-Corp-Auth]"}
	if *record.Cases[0] != want || record.Rerun[1] != "[masked:password]" {
		t.Errorf("got %+v and %q", *record.Cases[0], record.Rerun)
	}
}

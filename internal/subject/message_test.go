package subject

import (
	"bufio"
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

func TestTheLineLimitIsExact(t *testing.T) {
	for size, want := range map[int]error{maxLine: nil, maxLine + 1: errLongLine} {
		_, err := readLine(bufio.NewReader(strings.NewReader(strings.Repeat("x", size) + "\n")))
		if !errors.Is(err, want) {
			t.Errorf("%d bytes gave %v", size, err)
		}
	}
}

func FuzzParseMessage(f *testing.F) {
	for _, seed := range []string{textEvent, toolCall, `{"jsonrpc":"2.0","id":1,"result":null,"error":{"data":1}}`, "\uFEFF{\r", "\x1b\xff"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		if line = trimLine(line); len(line) == 0 {
			return
		}
		if shown := quote(line); strings.ContainsFunc(shown, unprintable) || len(shown) > 5*longestQuote {
			t.Errorf("quoted as %q", shown)
		}
		m, err := parseMessage(line)
		if err != nil {
			return
		}
		if m.Method == "" && (!m.hasID() || m.Result == nil && m.Error == nil) {
			t.Errorf("accepted %q, which is neither a request nor a response", line)
		}
		// process.send counts on this when it repeats an id.
		if _, err := json.Marshal(m); err != nil {
			t.Errorf("%q does not encode again: %v", line, err)
		}
	})
}

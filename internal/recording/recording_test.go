package recording

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
)

func readAs(t *testing.T, text string) ([]Recording, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

// Each file in testdata was saved by the tool that it is named for, from the same three exchanges
// with a local server: a 429 in gzip, a cut stream, and a whole stream in brotli.
func TestFilesAsToolsAndEditorsSaveThem(t *testing.T) {
	files, _ := filepath.Glob("testdata/[a-z]*")
	if len(files) == 0 {
		t.Fatal("no files")
	}
	for _, file := range files {
		raw, _ := os.ReadFile(file)
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(string(raw))
		for _, text := range []string{string(raw), "\ufeff" + strings.ReplaceAll(string(raw), "\n", "\r\n"), utf16} {
			recordings, err := readAs(t, text)
			if err != nil || len(recordings[0].Entries) != 3 {
				t.Fatalf("%s: %v", file, err)
			}
			e := recordings[0].Entries
			got := fmt.Sprint(e[0].Status, e[1].Status, " ", e[0].ResponseHeader.Get("Retry-After"),
				e[0].Header.Get("Authorization"))
			if got != "429 200 2Bearer hush-0123456789" || !strings.HasSuffix(e[0].URL, "/v1/chat/completions") ||
				!bytes.Contains(e[0].Body, []byte("Hi 🌍")) || !bytes.Contains(e[0].Response, []byte("Slow down.")) ||
				!bytes.Contains(e[1].Response, []byte("Grüße 🌍")) ||
				!bytes.HasSuffix(e[2].Response, []byte("[DONE]\n\n")) {
				t.Errorf("%s gave %s and %q, %q, %q, %q", file, got, e[0].Body, e[0].Response, e[1].Response,
					e[2].Response)
			}
		}
	}
}

func packedCassette(encoding string, plain io.Reader) string {
	var packed bytes.Buffer
	var w io.WriteCloser = gzip.NewWriter(&packed)
	switch encoding {
	case "deflate":
		w = zlib.NewWriter(&packed)
	case "zstd":
		w, _ = zstd.NewWriter(&packed)
	}
	_, _ = io.Copy(w, plain)
	_ = w.Close()
	return fmt.Sprintf("interactions:\n- response: {headers: {content-encoding: %s}, body: {base64_string: %q}}",
		encoding, base64.StdEncoding.EncodeToString(packed.Bytes()))
}

func TestOtherFormsOfBody(t *testing.T) {
	for _, text := range []string{
		packedCassette("deflate", strings.NewReader(`{"a":1}`)), packedCassette("zstd", strings.NewReader(`{"a":1}`)),
		"interactions: [{response: {parsed_body: {a: 1}}}]", `interactions: [{response: {content: '{"a":1}'}}]`,
	} {
		if recordings, err := readAs(t, text); err != nil || string(recordings[0].Entries[0].Response) != `{"a":1}` {
			t.Errorf("%s gave %+v, %v", text, recordings, err)
		}
	}
}

func TestAnEntrysTimeIsReadOrItIsSetAside(t *testing.T) {
	for started, readable := range map[string]bool{"2026-01-05T10:00:00.5+0100": true, "2026/01/05 10:00": false} {
		recordings, err := readAs(t, `{"log":{"entries":[{"request":{},"startedDateTime":"`+started+`"}]}}`)
		if err != nil {
			t.Fatal(err)
		}
		if e := recordings[0].Entries[0]; e.Received.IsZero() == readable || (e.Unreadable == "") != readable {
			t.Errorf("%s gave %v and %q", started, e.Received, e.Unreadable)
		}
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"":                     "not a HAR file",
		"rules: []":            "not a HAR file",
		`{"name": "x"}`:        "not a HAR file",
		"{\"log\": {\n\"entri": "line 2 is not valid JSON",
		"interactions: [" + strings.Repeat("a,", 2*maxYAMLValues) + "]":            "over the limit of 1000000 values",
		packedCassette("zstd", bytes.NewReader(make([]byte, MaxBytes+1))):          "once uncompressed",
		"interactions: [{request: {body: {base64_string: 'this is not base64'}}}]": "line 1",
	} {
		if _, err := readAs(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v; want %s", text, err, want)
		}
	}
}

func TestAFileOverTheLimitIsRefusedUnread(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "large.har"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := file.Truncate(MaxBytes + 1); err != nil {
		t.Fatal(err)
	}
	if err := CheckSize(file.Name()); err == nil || !strings.Contains(err.Error(), "limit of 64 MB") {
		t.Error(err)
	}
}

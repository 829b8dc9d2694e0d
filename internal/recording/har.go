package recording

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/chromedp/cdproto/har"
	"golang.org/x/text/encoding/charmap"
)

func readHAR(raw []json.RawMessage) []Entry {
	var entries []Entry
	for _, text := range raw {
		// Each is read alone, so that an odd one about something else does not spoil the file.
		var e har.Entry
		err := json.Unmarshal(text, &e)
		if e.Request == nil {
			continue
		}
		entry := fromHAR(e)
		if err != nil {
			entry.Unreadable = "its entry is not valid HAR: " + err.Error()
		}
		entries = append(entries, entry)
	}
	// The format allows any order, and some tools write an entry when its response ends.
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.Received.Compare(b.Received) })
	return entries
}

func fromHAR(e har.Entry) Entry {
	var entry Entry
	entry.Method, entry.URL, entry.Header = e.Request.Method, e.Request.URL, harHeader(e.Request.Headers)
	if e.Request.PostData != nil {
		entry.Body = []byte(e.Request.PostData.Text)
	}
	started, err := time.Parse(time.RFC3339, e.StartedDateTime)
	if err != nil {
		// ISO 8601, which the format asks for, also allows an offset with no colon.
		started, err = time.Parse("2006-01-02T15:04:05Z0700", e.StartedDateTime)
	}
	if err == nil {
		entry.Received, entry.Ended = started, started.Add(time.Duration(max(e.Time, 0)*float64(time.Millisecond)))
	} else if e.StartedDateTime != "" {
		entry.Unreadable = fmt.Sprintf("its startedDateTime, %.40q, is not like 2026-01-31T09:30:00.250Z",
			e.StartedDateTime)
	}
	if e.Response == nil || e.Response.Status <= 0 {
		return entry
	}
	entry.Status, entry.ResponseHeader = int(e.Response.Status), harHeader(e.Response.Headers)
	if e.Response.Content != nil {
		entry.Response = e.Response.Content.Text
		// mitmproxy reads a stream that names no charset as Latin-1. No real text is valid UTF-8 both ways.
		if raw, err := charmap.ISO8859_1.NewEncoder().Bytes(entry.Response); err == nil && utf8.Valid(raw) {
			entry.Response = raw
		}
	}
	// Browsers often leave out the body of a stream, which is not to be taken for a cut.
	if len(entry.Response) == 0 && entry.Status == http.StatusOK {
		entry.Unreadable = "its response was saved without a body"
	}
	return entry
}

func harHeader(pairs []*har.NameValuePair) http.Header {
	header := http.Header{}
	for _, pair := range pairs {
		if pair != nil {
			header.Add(pair.Name, pair.Value)
		}
	}
	return header
}

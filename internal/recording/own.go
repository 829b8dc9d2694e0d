package recording

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/internal/journal"
	"github.com/turndrill/turndrill/reports"
)

func readJournal(raw json.RawMessage) ([]Entry, error) {
	var exchanges []journal.Exchange
	if err := json.Unmarshal(raw, &exchanges); err != nil {
		return nil, fmt.Errorf("not a valid journal: %w", err)
	}
	entries := make([]Entry, len(exchanges))
	for i, e := range exchanges {
		entry := &entries[i]
		entry.Method, entry.URL, entry.Body = e.Method, e.Path, e.Body
		entry.Status, entry.Response = e.Status, []byte(strings.Join(e.Frames, ""))
		entry.Received, entry.Ended = e.Received, e.Ended
		// The journal leaves out the query and the headers.
		if e.Stream && strings.HasSuffix(e.Path, ":streamGenerateContent") {
			entry.URL += "?alt=sse"
		}
		if e.Fault != nil {
			entry.Injected = e.Fault.Name
			entry.ResponseHeader = http.Header{"Retry-After-Ms": {strconv.FormatInt(e.Fault.WaitMS, 10)}}
		}
		if e.Ended.IsZero() {
			entry.Unreadable = "its response had not ended"
		}
	}
	return entries, nil
}

// readReport gives a recording for each case that kept its traffic.
func readReport(path string) ([]Recording, error) {
	report, err := reports.Read(path)
	if err != nil {
		return nil, err
	}
	var recordings []Recording
	for _, c := range report.Cases {
		if len(c.Traffic) == 0 {
			continue
		}
		r := Recording{Part: c.ID}
		for _, traffic := range c.Traffic {
			r.Entries = append(r.Entries, fromTraffic(traffic))
		}
		recordings = append(recordings, r)
	}
	return recordings, nil
}

// keptFrames is where a report stops keeping the frames of a response.
const keptFrames = 400

func fromTraffic(t reports.Traffic) Entry {
	entry := Entry{Provider: t.Provider}
	head, body, _ := strings.Cut(strings.ReplaceAll(t.Request, "\r\n", "\n"), "\n\n")
	lines := strings.Split(head, "\n")
	entry.Method, entry.URL, _ = strings.Cut(lines[0], " ")
	entry.Header = http.Header{}
	for _, line := range lines[1:] {
		name, value, _ := strings.Cut(line, ": ")
		entry.Header.Add(name, value)
	}
	entry.Body, entry.Status, entry.Response = []byte(body), t.Status, []byte(strings.Join(t.Frames, ""))
	entry.Injected, _, _ = strings.Cut(t.Fault, ":")
	if strings.HasSuffix(strings.TrimSpace(body), "…") || len(t.Frames) == keptFrames {
		entry.Unreadable = "it was too long for the report to keep whole"
	}
	return entry
}

const trafficHeader = "# turndrill traffic "

var (
	requestHeading  = regexp.MustCompile(`\n\n=== request \d+, to `)
	responseHeading = regexp.MustCompile(
		`\n\n=== response \d+: (?:status (\d+)|no status).*(?:\n=== fault [^:]*: (.*))?`)
	frameHeading = regexp.MustCompile(`\n--- frame \d+\n`)
	// unescape undoes what keeps the file from acting on a terminal or a CI runner.
	unescape = strings.NewReplacer(`\r`+"\n", "\r\n", `##\[`, "##[")
)

func readTrafficFile(text string) []Entry {
	var entries []Entry
	for _, exchange := range requestHeading.Split(strings.TrimSuffix(text, "\n"), -1)[1:] {
		var t reports.Traffic
		t.Provider, exchange, _ = strings.Cut(exchange, "\n")
		heading := responseHeading.FindStringSubmatch(exchange)
		if heading == nil {
			continue
		}
		request, response, _ := strings.Cut(exchange, heading[0])
		t.Request, t.Fault = unescape.Replace(request), heading[2]
		t.Status, _ = strconv.Atoi(heading[1])
		for _, frame := range frameHeading.Split(response, -1)[1:] {
			t.Frames = append(t.Frames, unescape.Replace(frame+"\n"))
		}
		entries = append(entries, fromTraffic(t))
	}
	return entries
}

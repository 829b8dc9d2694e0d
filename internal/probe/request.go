package probe

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/turndrill/turndrill/internal/timeline"
)

// Request gives a service its job. It names no host, so it can reach only the service that the probe started.
type Request struct {
	method, path, body string
	headers            []string
}

var requestLine = regexp.MustCompile(`^([A-Za-z]+)\s+(/\S*)$`)

// ParseRequest takes a line such as "POST /jobs", a body, and headers written as "Name: value".
func ParseRequest(line, body string, headers []string) (*Request, error) {
	parts := requestLine.FindStringSubmatch(strings.TrimSpace(line))
	if parts == nil {
		return nil, fmt.Errorf("a request is a method and a path, as in \"POST /jobs\", not %.80q", line)
	}
	if _, err := url.ParseRequestURI(parts[2]); err != nil {
		return nil, err
	}
	for _, header := range headers {
		if name, _, found := strings.Cut(header, ":"); !found || name == "" || strings.ContainsAny(name, " \t") {
			return nil, errors.New(`a header is written as "Name: value"`)
		}
	}
	if err := checkPlaceholders(strings.Join(append([]string{line, body}, headers...), "\n")); err != nil {
		return nil, err
	}
	return &Request{strings.ToUpper(parts[1]), parts[2], body, headers}, nil
}

func (r *Request) String() string { return strings.TrimSpace(r.method + " " + r.path + " " + r.body) }

// direct uses no proxy and follows no redirect, either of which could lead away from the service.
var direct = &http.Transport{DisableKeepAlives: true}

// send copies the response's body to output as it comes.
func (r *Request) send(ctx context.Context, address string, v values, output io.Writer) (timeline.Job, error) {
	body := v.fill(r.body)
	request, err := http.NewRequestWithContext(ctx, r.method, "http://"+address+v.fill(r.path), strings.NewReader(body))
	if err != nil {
		return timeline.Job{}, err
	}
	for _, header := range v.fillAll(r.headers) {
		name, value, _ := strings.Cut(header, ":")
		request.Header.Add(name, strings.TrimSpace(value))
	}
	if request.Header.Get("Content-Type") == "" && json.Valid([]byte(body)) {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := direct.RoundTrip(request)
	if err != nil {
		return timeline.Job{Ending: "no response"}, nil //nolint:nilerr // that is the service's way to fail
	}
	defer response.Body.Close()
	form := response.Header.Get("Content-Type")
	job := timeline.Job{
		Ending: fmt.Sprintf("HTTP %d", response.StatusCode), Succeeded: response.StatusCode/100 == 2,
		Streamed: strings.Contains(form, "event-stream") || strings.Contains(form, "ndjson"),
	}
	if _, err := io.Copy(output, response.Body); err != nil {
		job.Ending, job.Succeeded = job.Ending+" with its body cut off", false
	}
	return job, nil
}

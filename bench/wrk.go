package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

const connections = 16

//go:embed wrk.lua
var wrkScript []byte

// wrkSummary is what wrk.lua prints. Bytes counts headers too.
type wrkSummary struct {
	Requests      int `json:"requests"`
	Bytes         int `json:"bytes"`
	Microseconds  int `json:"microseconds"`
	SocketErrors  int `json:"socket_errors"`
	ErrorStatuses int `json:"error_statuses"`
}

func runWrk(ctx context.Context, dir, url string, body []byte, seconds int) (wrkSummary, error) {
	var summary wrkSummary
	scriptPath, bodyPath := filepath.Join(dir, "wrk.lua"), filepath.Join(dir, "body.json")
	if err := errors.Join(os.WriteFile(scriptPath, wrkScript, 0o600), os.WriteFile(bodyPath, body, 0o600)); err != nil {
		return summary, err
	}
	out, err := exec.CommandContext(ctx, "wrk", "--threads", "1", "--connections", strconv.Itoa(connections),
		"--duration", strconv.Itoa(seconds), "--timeout", "60", "--script", scriptPath, url, "--", bodyPath).CombinedOutput()
	if err == nil {
		err = json.Unmarshal(out[max(0, bytes.LastIndexByte(out, '{')):], &summary)
	}
	if err != nil {
		return summary, fmt.Errorf("running wrk: %w\n%s", err, out)
	}
	return summary, nil
}

// rate is the requests per second of a run in which every response could have been whole.
func (s wrkSummary) rate(bodyBytes int) (float64, error) {
	switch {
	case s.SocketErrors > 0 || s.ErrorStatuses > 0:
		return 0, fmt.Errorf("wrk saw %d socket errors and %d error statuses", s.SocketErrors, s.ErrorStatuses)
	case s.Requests == 0:
		return 0, errors.New("no request was answered")
	case s.Bytes/s.Requests < bodyBytes:
		return 0, fmt.Errorf("responses averaged %d bytes, and a whole reply has %d", s.Bytes/s.Requests, bodyBytes)
	}
	return float64(s.Requests) * 1e6 / float64(s.Microseconds), nil
}

package subject

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	json "github.com/go-json-experiment/json/v1"
)

const (
	rpcVersion         = "2.0"
	codeMethodNotFound = -32601
	codeInvalidParams  = -32602
)

// message is a JSON-RPC request, notification or response.
type message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *errorObject    `json:"error,omitempty"`
}

type errorObject struct {
	Code    int             `json:"code"`
	Message string          `json:"message"`
	Data    json.RawMessage `json:"data,omitempty"`
}

func (m message) hasID() bool { return present(m.ID) }

func present(value json.RawMessage) bool { return len(value) > 0 && string(value) != "null" }

var errLongLine = fmt.Errorf("sent a line longer than the limit of %d MB", maxLine/megabyte)

// readLine returns the next line, which is valid until the next call. With an error it returns
// what there was of the line.
func readLine(r *bufio.Reader) ([]byte, error) {
	line, err := r.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return line, err
	}
	line = bytes.Clone(line)
	for errors.Is(err, bufio.ErrBufferFull) {
		var more []byte
		more, err = r.ReadSlice('\n')
		line = append(line, more...)
		if len(bytes.TrimRight(line, "\n")) > maxLine {
			return line, errLongLine
		}
	}
	return line, err
}

// trimLine drops the line ending, and the byte-order mark with which .NET begins its output.
func trimLine(line []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
}

// parseMessage decodes a trimmed line that is not blank. Its errors are causes for a driver.Lost.
func parseMessage(line []byte) (message, error) {
	var m message
	switch {
	case !utf8.Valid(line):
		return m, errors.New("wrote to stdout in an encoding other than UTF-8")
	case bytes.HasPrefix(line, []byte("Content-Length:")):
		return m, errors.New("frames its messages with headers (send bare JSON, one message a line)")
	case string(line) == "{":
		return m, errors.New("spreads its JSON over several lines (send one message a line)")
	case line[0] != '{':
		return m, errors.New("wrote text that is not a protocol message to stdout (logs and banners belong on stderr)")
	}
	if err := json.Unmarshal(line, &m); err != nil {
		return m, fmt.Errorf("wrote a line that is not a JSON-RPC message (%w)", err)
	}
	switch {
	case m.Version != rpcVersion:
		return m, errors.New(`wrote JSON without "jsonrpc":"2.0" to stdout (logs belong on stderr)`)
	case m.Method != "":
		return m, nil
	case m.Result == nil && m.Error == nil:
		return m, errors.New("sent a message with no method, result or error (an empty result is {})")
	case present(m.Result) && m.Error != nil:
		return m, errors.New("sent a response with both a result and an error")
	case !m.hasID():
		return m, errors.New("sent a response with no id")
	}
	return m, nil
}

package review

import (
	"encoding/json"
	"net/url"
	"slices"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/recording"
)

var (
	providerHosts   = []string{"api.anthropic.com", "api.openai.com"}
	providerHeaders = []string{"Anthropic-Version", "X-Stainless-Lang"}
	providerFields  = []string{
		"model", "messages", "input", "max_tokens", "max_output_tokens", "instructions", "previous_response_id", "tools",
	}
)

// isForProvider tells a provider's /messages and /responses from those of an ordinary application. Any one sign
// will do, since a malformed request lacks some of them. The other dialects' paths are sign enough.
func isForProvider(entry recording.Entry, e fakes.Exchange, address *url.URL) bool {
	request := e.Request
	hasHeader := func(name string) bool { return request.Header.Get(name) != "" }
	switch {
	case request.Cloud != "", request.Dialect != wire.Anthropic && request.Dialect != wire.OpenAIResponses:
		return true
	case slices.Contains(providerHosts, address.Hostname()), slices.ContainsFunc(providerHeaders, hasHeader):
		return true
	case e.Sent.Usage, e.Fault != nil && e.Fault.Error != nil && e.Fault.Error.Type == "invalid_request_error":
		return true
	case entry.Injected != "", len(entry.Body) == 0 && (len(entry.Response) == 0 || e.Sent.Output):
		// With no body to go by, it must count as traffic that could not be judged.
		return true
	}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(entry.Body, &fields) // Any other body has no fields.
	found := 0
	for _, name := range providerFields {
		if fields[name] != nil {
			found++
		}
	}
	// An application may well have one field of such a name.
	return found > 1
}

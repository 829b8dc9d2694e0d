package check

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
)

var (
	keySentElsewhere = spec.Kind{
		ID: "key-sent-elsewhere", Requirement: "CORE-9", Severity: spec.Critical,
		Title: "One provider's key is sent to another",
		Why:   "Another company now holds the key, and has it in its logs.",
		Fix: "Build each request's headers from that provider's own settings. Never put a provider's error text, " +
			"which may quote the key, into the history.",
	}
	keyShown = spec.Kind{
		ID: "key-leaked", Requirement: "CORE-9", Severity: spec.Critical,
		Title: "An API key shows in an error or other output",
		Why:   "Some providers and proxies quote the key in a 401. Passed on, it reaches users, logs and bug reports.",
		Fix:   "Replace the key in a provider's error text at the place where the error is made.",
	}
	keyLogged = spec.Kind{
		ID: "key-logged", Requirement: "CORE-9", Severity: spec.Critical,
		Title: "An API key is written to the log",
		Why:   "Logs are kept, shipped and pasted into bug reports, by people who must not have the key.",
		Fix:   "Log neither a request's headers and URL nor a provider's raw error, which may quote the key.",
	}
)

var keyLoggedCheck = Check{Kinds: kinds(keyLogged), Needs: needs(timeline.Script, timeline.Chain), Run: checkKeysLogged}

var keySentCheck = Check{Kinds: kinds(keySentElsewhere), Needs: needs(timeline.Chain), Run: checkKeysSent}

var keyShownCheck = Check{Kinds: kinds(keyShown), Needs: needs(timeline.Outcomes), Run: checkKeysShown}

func checkKeysSent(j *judge) {
	for _, provider := range j.Providers {
		for _, r := range j.Requests {
			if r.Provider == provider.Name || provider.Key == "" {
				continue
			}
			inHead := strings.Contains(r.Request.URL+fmt.Sprint(r.Request.Header), provider.Key)
			if inHead || bytes.Contains(r.Request.Body, []byte(provider.Key)) {
				j.flag(keySentElsewhere, r.Received, "The %s's key was sent to the %s, in request %d.",
					provider.Name, r.Provider, r.Number)
			}
		}
	}
}

func checkKeysShown(j *judge) {
	for _, provider := range j.Providers {
		for _, s := range j.allSaid() {
			if provider.Key != "" && strings.Contains(s.text, provider.Key) {
				j.flag(keyShown, s.at, "The %s's key shows in %s.", provider.Name, s.what)
			}
		}
	}
}

func checkKeysLogged(j *judge) {
	for _, provider := range j.Providers {
		if provider.Key != "" && len(j.Requests) > 0 && strings.Contains(j.Logged, provider.Key) {
			j.flag(keyLogged, last(j.Requests).Received, "The %s's key was written to stderr.", provider.Name)
		}
	}
}

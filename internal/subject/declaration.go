package subject

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// faultsShown keeps the error short when a declaration is wrong throughout.
const faultsShown = 10

// declarationError is a fault in what the subject answered to initialize, as opposed to a failure to answer.
type declarationError struct{ error }

// parseDeclaration decodes and checks the result of initialize.
func parseDeclaration(result []byte) (protocol.Declaration, error) {
	var d protocol.Declaration
	// A field of the wrong type leaves the others decoded, and another version explains it best.
	err := json.Unmarshal(result, &d)
	switch {
	case d.ProtocolVersion == 0:
		return d, fmt.Errorf(`the subject answered initialize without "protocol_version":%d, so it may speak another protocol: %s`,
			protocol.Version, quote(result))
	case d.ProtocolVersion != protocol.Version:
		return d, fmt.Errorf("the subject speaks protocol version %d and this harness speaks %d; update the older one: %s",
			d.ProtocolVersion, protocol.Version, quote(result))
	case err != nil:
		return d, fmt.Errorf("the subject's declaration is malformed (%.*s): %s", longestQuote, plainly(err), quote(result))
	}
	faults := slices.Concat(checkIdentity(d), checkDialects(d), checkCapabilities(d), checkOptions(d), checkPolicy(d.Policy))
	faults = slices.DeleteFunc(faults, func(err error) bool { return err == nil })
	if len(faults) > 0 {
		return d, fmt.Errorf("the subject's declaration is invalid: %w", errors.Join(faults[:min(len(faults), faultsShown)]...))
	}
	return d, nil
}

// plainly words a value of the wrong type in the terms of JSON, and not of Go.
func plainly(err error) string {
	wrong, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok || wrong.Type == nil || wrong.Field == "" {
		return err.Error()
	}
	wanted, known := map[reflect.Kind]string{
		reflect.Slice: "a list", reflect.Map: "an object", reflect.Struct: "an object",
		reflect.String: "a string", reflect.Int: "a whole number", reflect.Bool: "true or false",
	}[wrong.Type.Kind()]
	if !known {
		return err.Error()
	}
	return quote(wrong.Field) + " must be " + wanted
}

func require(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return fmt.Errorf(format, args...)
}

func checkIdentity(d protocol.Declaration) []error {
	return []error{
		require(strings.TrimSpace(d.Name) != "", "it has no name"),
		require(d.MaxSessions >= 0, "max_sessions is %d; leave it out for one at a time", d.MaxSessions),
	}
}

func checkDialects(d protocol.Declaration) []error {
	faults := []error{require(len(d.Dialects) > 0, "it has no dialects; list some of %v", protocol.Dialects())}
	listed := map[protocol.Dialect]bool{}
	for _, dialect := range d.Dialects {
		faults = append(faults,
			oneOf("dialect", dialect, protocol.Dialects()),
			require(!listed[dialect], "dialect %s is listed twice", quote(string(dialect))))
		listed[dialect] = true
	}
	for _, dialect := range slices.Sorted(maps.Keys(d.Models)) {
		ids := d.Models[dialect]
		distinct := len(ids) < 2 || len(ids) == 2 && ids[0] != ids[1]
		faults = append(faults,
			oneOf("dialect in models", dialect, protocol.Dialects()),
			require(distinct && !slices.Contains(ids, ""), "models for %s must be one or two different ids", quote(string(dialect))))
	}
	return faults
}

func checkCapabilities(d protocol.Declaration) []error {
	var faults []error
	for _, capability := range slices.Sorted(maps.Keys(d.Capabilities)) {
		faults = append(faults,
			oneOf("capability", capability, protocol.Capabilities()),
			oneOf("support", d.Capabilities[capability], []protocol.Support{protocol.Native, protocol.Glue}))
	}
	return append(faults, require(!d.Has(protocol.CanValve) || d.Has(protocol.CanCompact) && d.Has(protocol.CanState),
		"capability %q needs %q and %q too", protocol.CanValve, protocol.CanCompact, protocol.CanState))
}

func checkOptions(d protocol.Declaration) []error {
	faults := []error{require(len(d.SentOptions) == 0 || d.Has(protocol.CanOptions),
		"sent_options needs the capability %q", protocol.CanOptions)}
	for _, dialect := range slices.Sorted(maps.Keys(d.SentOptions)) {
		faults = append(faults, oneOf("dialect in sent_options", dialect, protocol.Dialects()))
		for _, option := range d.SentOptions[dialect] {
			faults = append(faults, oneOf("option in sent_options", option, protocol.OptionNames()))
		}
	}
	models := slices.Concat(slices.Collect(maps.Values(d.Models))...)
	for _, id := range slices.Sorted(maps.Keys(d.MaxEfforts)) {
		faults = append(faults,
			require(slices.Contains(models, id), "max_efforts names %s, which is not in models", quote(id)),
			oneOf("effort in max_efforts", d.MaxEfforts[id], protocol.Efforts()))
	}
	return faults
}

// CheckPolicy returns what is wrong with a policy that was declared in some other way than by an adapter.
func CheckPolicy(p protocol.Policy) error { return errors.Join(checkPolicy(p)...) }

func checkPolicy(p protocol.Policy) []error {
	faults := []error{
		require(p.HopelessRetries == 0 || p.HopelessRetries == 1, "hopeless_retries is %d, and must be 0 or 1", p.HopelessRetries),
		require(min(p.FixedBackoffMS, p.InnerAttempts, p.MinKeptTokens) >= 0,
			"fixed_backoff_ms, inner_attempts and min_kept_tokens cannot be negative"),
	}
	faults = append(faults, checkMishaps(p.RecoversFrom)...)
	if p.AfterOutput != "" {
		faults = append(faults, oneOf("after_output", p.AfterOutput, []protocol.AfterOutput{protocol.DiscardAndFallBack, protocol.FailPrompt}))
	}
	if p.NextPrompt != "" {
		faults = append(faults, oneOf("next_prompt", p.NextPrompt, []protocol.NextPrompt{protocol.BackToPrimary, protocol.StayOnFallback}))
	}
	mandatory := []protocol.ErrorClass{protocol.ClassConnection, protocol.ClassServer, protocol.ClassOverloaded}
	for _, class := range p.NoFallbackOn {
		faults = append(faults,
			oneOf("error class in no_fallback_on", class, protocol.ErrorClasses()),
			require(!slices.Contains(mandatory, class), "no_fallback_on cannot list %q: a fallback is for %v", class, mandatory))
	}
	return faults
}

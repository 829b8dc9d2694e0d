package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/phrase"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var (
	waitsForClose = spec.Kind{
		ID: "waits-for-close", Requirement: "RECOVERY-4", Severity: spec.Minor,
		Title: "A finished reply is not used until its response closes",
		Why:   "Behind a proxy that keeps the response open, each step waits for a time limit.",
		Fix:   "Stop reading at the stream's last event.",
	}
	optionalForced = spec.Kind{
		ID: "optional-parameter-forced", Requirement: "CORE-6", Severity: spec.Minor,
		Title: "The model is made to fill in a tool's optional parameters",
		Why:   "The tool gets zeros and empty strings where it should get nothing.",
		Fix:   `Send "strict": false, or make each optional parameter nullable.`,
	}
)

// wireExpectations are about habits that would show in every case. As general checks they would fail them all, and
// hide what each is about.
func wireExpectations() []Expectation {
	return []Expectation{{
		Phrase: phrase.New("the prompt ends before the provider closes the response"), kind: waitsForClose,
		Doc: "The subject goes by the last event. It may hang up, or leave the response open.", unmet: scene.endsAtLastEvent,
	}, {
		Phrase: phrase.New("the model may leave out each optional parameter"), kind: optionalForced,
		Doc: "Or give null for it. On openai-responses a tool is strict unless it says otherwise.", unmet: scene.optionalStays,
	}}
}

func (s scene) endsAtLastEvent(phrase.Args) string {
	final, outcome := last(s.Work(s.prompt)), s.prompt.Outcome()
	if final == nil || outcome.Status == "" {
		return s.ending()
	}
	return unless(final.Ended.IsZero() || final.Abandoned || outcome.At.Before(final.Ended),
		"the subject had the whole reply, and still waited for the response to close")
}

func (s scene) optionalStays(phrase.Args) string {
	for _, r := range s.Work(s.prompt) {
		for _, tool := range s.Session.Tools {
			at := slices.Index(r.Request.Tools, tool.Name)
			if at < 0 {
				continue
			}
			sent, why := r.Request.Offered[at], "its schema requires it"
			if sent.Strict {
				why = `the tool lacks "strict": false`
			}
			if name := forcedParameter(tool, sent); name != "" {
				return fmt.Sprintf("in request %d the model must make up a value for the %s of %s, since %s",
					r.Number, name, tool.Name, why)
			}
		}
	}
	return ""
}

// forcedParameter names an optional parameter that the model can neither leave out nor make null, if there is one.
func forcedParameter(tool protocol.Tool, sent wire.Tool) string {
	var want, got schema
	// A schema that cannot be read forces nothing, and checkFrames reports it.
	_, _ = json.Unmarshal(tool.Parameters, &want), json.Unmarshal([]byte(sent.Parameters), &got)
	for _, name := range slices.Sorted(maps.Keys(want.Properties)) {
		property, offered := got.Properties[name]
		nullable := strings.Contains(string(slices.Concat(property.Type, property.AnyOf, property.OneOf)), `"null"`)
		forced := offered && !nullable && (sent.Strict || slices.Contains(got.Required, name))
		if forced && !slices.Contains(want.Required, name) {
			return name
		}
	}
	return ""
}

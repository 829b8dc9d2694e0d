package check

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/phrase"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// An unmet expectation has one of these kinds. It is a cause only where no general check explains it.
var (
	outcomeUnexpected = spec.Kind{
		ID: "outcome-unexpected", Requirement: "CORE-2", Severity: spec.Major,
		Title: "A prompt or a switch does not end as the scenario expects",
		Why:   "Usually the prompt fails where the scenario left a way through.",
		Fix:   "Read the scenario beside the timeline. The outcome's error most often names the cause.",
	}
	requestsUnexpected = spec.Kind{
		ID: "requests-unexpected", Requirement: "RECOVERY-3", Severity: spec.Minor,
		Title: "The providers get other requests than the scenario expects",
		Why:   "Requests are wasted, go to the wrong place, or are not made.",
		Fix:   "Read the scenario beside the timeline's requests.",
	}
	toolRunsUnexpected = spec.Kind{
		ID: "tool-runs-unexpected", Requirement: "CORE-3", Severity: spec.Major,
		Title: "Tools run more or less often than the scenario expects",
		Why:   "The task was left unfinished, or went further than it should.",
		Fix:   "Read the scenario beside the timeline's tool runs.",
	}
	textNotStreamed = spec.Kind{
		ID: "text-not-streamed", Requirement: "CORE-1", Severity: spec.Minor,
		Title: "Text is held back until the stream ends",
		Why:   "The user sees nothing for as long as the whole answer takes.",
		Fix:   "Pass each delta on as it arrives, or do not declare streaming.",
	}
	compactionUnexpected = spec.Kind{
		ID: "compaction-unexpected", Requirement: "CONTEXT-3", Severity: spec.Major,
		Title: "The history is not compacted when the scenario expects",
		Why:   "Too late, and the provider refuses the request. Too early, and detail is lost for nothing.",
		Fix:   "Compare the plot of sizes with the window and the trigger that the session was given.",
	}
	stateUnexpected = spec.Kind{
		ID: "report-unexpected", Requirement: "SWITCH-3", Severity: spec.Minor,
		Title: "The state or a warning is not what the scenario expects",
		Why:   "A user interface that relies on it shows the wrong thing.",
		Fix:   "Read the scenario beside the timeline, and the protocol's table of state and events.",
	}

	expectationKinds = kinds(
		outcomeUnexpected, requestsUnexpected, toolRunsUnexpected, textNotStreamed, compactionUnexpected, stateUnexpected,
		waitsForClose, optionalForced,
	)
)

// Unmet reports whether the finding is only an unmet expectation, as opposed to harm that a general check saw.
func (f Finding) Unmet() bool { return slices.Contains(expectationKinds, f.Kind) }

// Expectation is something that a scenario or a drill can assert, beyond the general checks.
type Expectation struct {
	phrase.Phrase
	Doc string
	// kind is that of the finding, if it does not hold.
	kind spec.Kind
	// unmet says what happened instead, or nothing if the expectation holds.
	unmet func(s scene, args phrase.Args) string
}

// scene is a timeline with its latest prompt, which may be nil.
type scene struct {
	*judge
	prompt *timeline.Prompt
}

// Judge returns a finding, under the given requirement, if the timeline does not meet it.
func (e Expectation) Judge(t *timeline.Timeline, sentence, requirement string) (Finding, bool) {
	args, _ := e.Match(sentence)
	s := scene{newJudge(t), last(t.Prompts)}
	if s.prompt == nil {
		s.prompt = &timeline.Prompt{At: t.Start}
	}
	instead := e.unmet(s, args)
	if instead == "" {
		return Finding{}, false
	}
	at := cmp.Or(s.prompt.Outcome().At, s.prompt.At)
	finding := s.flag(e.kind, at, "Expected that %s, but %s.", sentence, instead)
	return *finding.during(Circumstance{"where the case expects otherwise", requirement}), true
}

// Misuse is the error for a sentence about something that the case does not have, or nil.
// That is its author's slip, and no fault of the subject.
func (e Expectation) Misuse(t *timeline.Timeline, sentence string) error {
	args, _ := e.Match(sentence)
	about := func(starts ...string) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(e.Text, start) })
	}
	var chain []string
	for _, provider := range t.Providers {
		chain = append(chain, provider.Name)
	}
	switch {
	case about("the prompt", "the {word} answers", "the turn", "text reaches", "the subject warns",
		"the error is", "the (error|answer)", "(the first") && len(t.Prompts) == 0:
		return errors.New("this is about a prompt, and none has been sent")
	case about("the error is classed") && !slices.Contains(protocol.ErrorClasses(), protocol.ErrorClass(args[0])):
		return nearest.Unknown("class", args[0], protocol.ErrorClasses())
	case about("the tool {word} runs with") && (args[1][0] != '{' || !json.Valid([]byte(args[1]))):
		return fmt.Errorf("the arguments %s are not a JSON object", quote(args[1]))
	case about("the switch") && len(t.Switches) == 0:
		return errors.New("this is about a switch, and none was asked for")
	case about("the {word}") && !slices.Contains(chain, args[0]):
		return fmt.Errorf("the chain has no provider %q, only: %s", args[0], strings.Join(chain, ", "))
	}
	return nil
}

// FindExpectation returns the expectation that a sentence states.
func FindExpectation(sentence string) (Expectation, bool) {
	for _, e := range Expectations() {
		if e.Pattern.MatchString(sentence) {
			return e, true
		}
	}
	return Expectation{}, false
}

// UnknownExpectation is the error for a sentence that states none.
func UnknownExpectation(sentence string) error {
	var known []string
	for _, e := range Expectations() {
		known = append(known, e.Forms()...)
	}
	return nearest.Unknown("expectation", sentence, known)
}

package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/phrase"
	"github.com/turndrill/turndrill/internal/timeline"
)

// Expectation is something that a scenario or a drill can assert, beyond the general checks.
type Expectation struct {
	phrase.Phrase
	Doc string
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
	return Finding{
		Requirement: requirement, Cause: requirement + " " + e.Text, At: s.prompt.Outcome().At,
		Harm: fmt.Sprintf("Expected that %s, but %s.", sentence, instead),
	}, true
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
	case about("the prompt", "the {word} answers", "the turn", "text reaches", "the subject warns") && len(t.Prompts) == 0:
		return errors.New("this is about a prompt, and none has been sent")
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

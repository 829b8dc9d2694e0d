package check

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/internal/timeline"
)

// Phrase is a sentence with placeholders, which features and drills share.
type Phrase struct {
	// Text has {n} for a number, {list} for numbers, {word} for a name, [x] for an optional
	// ending and (a|b) for a choice.
	Text    string
	Pattern *regexp.Regexp
}

const numberPattern = `(?:\d{1,3}(?:,\d{3})+|\d+|no|an?|one|two|three|four|five|six|seven|eight|nine|ten)`

// NewPhrase compiles a phrase, anchored at both ends.
func NewPhrase(text string) Phrase {
	pattern := strings.NewReplacer(
		"{n}", "("+numberPattern+")",
		"{list}", "("+numberPattern+"(?:(?:, | and )"+numberPattern+")*)",
		"{word}", `"?([\w@:-]+)"?`,
		"[", "(?:", "]", ")?",
	).Replace(text)
	return Phrase{Text: text, Pattern: regexp.MustCompile("^" + pattern + "$")}
}

// Args are what a phrase's placeholders and choices matched.
type Args []string

// Match returns the phrase's arguments in a sentence.
func (p Phrase) Match(sentence string) (Args, bool) {
	match := p.Pattern.FindStringSubmatch(sentence)
	if match == nil {
		return nil, false
	}
	return match[1:], true
}

// Int is the argument that {n} matched.
func (a Args) Int(index int) int { return parseNumber(a[index]) }

var listSeparator = regexp.MustCompile(`, | and `)

// Ints is the argument that {list} matched.
func (a Args) Ints(index int) []int {
	var numbers []int
	for _, word := range listSeparator.Split(a[index], -1) {
		numbers = append(numbers, parseNumber(word))
	}
	return numbers
}

func parseNumber(word string) int {
	if word == "a" || word == "an" {
		return 1
	}
	if at := slices.Index(strings.Fields("no one two three four five six seven eight nine ten"), word); at >= 0 {
		return at
	}
	// The pattern lets only digits through. Too many of them give the largest value, which limits then refuse.
	number, _ := strconv.ParseInt(strings.ReplaceAll(word, ",", ""), 10, 32)
	return int(number)
}

// Expectation is something that a scenario or a drill can assert, beyond the general checks.
type Expectation struct {
	Phrase
	Doc string
	// unmet says what happened instead, or nothing if the expectation holds.
	unmet func(s scene, args Args) string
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

// Shown is the phrase as the docs give it.
func (p Phrase) Shown() string { return strings.ReplaceAll(p.Text, "(?:", "(") }

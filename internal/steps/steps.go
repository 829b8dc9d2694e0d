// Package steps reads Gherkin features into cases, and runs each with godog.
package steps

import (
	"slices"
	"sync"

	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/phrase"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/trial"
)

// world is a scenario while it is written into a plan.
type world struct {
	*trial.Plan
	// interruption is for the next prompt, and savingFails for the next switch.
	interruption rig.Interruption
	savingFails  bool
}

// Step is one sentence that a feature may use.
type Step struct {
	phrase.Phrase
	// Keyword is Given, When or Then: the one that reads best. Only Then steps assert.
	Keyword string
	Doc     string
	run     func(*world, phrase.Args) error
	// validate finds what is wrong with the arguments before anything runs. It may be nil.
	validate func(phrase.Args) error
	// shapes is what a step of the script acts on. Other steps have none.
	shapes output
	// makes is what a prompt brings about. It is nil for other steps.
	makes func(phrase.Args) output
}

// output is what the model produces. Each kind includes those before it.
type output int

const (
	replies output = iota + 1
	toolCalls
)

func newStep(keyword, text, doc string, run func(*world, phrase.Args) error) Step {
	return Step{Phrase: phrase.New(text), Keyword: keyword, Doc: doc, run: run}
}

// always is for a step that takes no arguments and cannot go wrong.
func always(add func(*world)) func(*world, phrase.Args) error {
	return func(w *world, _ phrase.Args) error {
		add(w)
		return nil
	}
}

func (s Step) validating(validate func(phrase.Args) error) Step {
	s.validate = validate
	return s
}

// All lists every step.
var All = sync.OnceValue(func() []Step {
	all := slices.Concat(setupSteps(), strictnessSteps(), scriptSteps(), faultSteps(), actionSteps())
	for _, e := range check.Expectations() {
		all = append(all, Step{Phrase: e.Phrase, Keyword: "Then", Doc: e.Doc})
	}
	return all
})

type match struct {
	step Step
	args phrase.Args
}

// matches has the match of each sentence seen, since a few hundred sentences make up all the cases.
var matches sync.Map

func find(sentence string) (Step, phrase.Args, bool) {
	if known, ok := matches.Load(sentence); ok {
		return known.(match).step, known.(match).args, true
	}
	for _, step := range All() {
		if args, ok := step.Match(sentence); ok {
			matches.Store(sentence, match{step, args})
			return step, args, true
		}
	}
	return Step{}, nil, false
}

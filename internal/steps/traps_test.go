package steps

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cucumber/godog"

	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/suite"
)

const sound = `Feature: F
  Prose is fine here: even with a colon.

  @one
  Scenario: First
    Given one provider
    When the user asks a question
    Then the prompt completes
`

func loadText(text string) (Suite, error) {
	return load(fstest.MapFS{"a.feature": {Data: []byte(text)}}, "dir", true)
}

// godog runs each of these to a zero exit status, or skips part of it in silence.
func TestFeaturesThatWouldPassByAccidentAreRefused(t *testing.T) {
	second := "\n  Scenario: Second\n    When the user asks a question\n    Then the prompt fails\n"
	outline := "\n  Scenario Outline: O\n    When the user asks a question\n    Then the prompt <ends>\n"
	for name, c := range map[string]struct{ text, want string }{
		"first keyword misspelt":       {strings.Replace(sound, "Given", "Gvien", 1), `dir/a.feature:6: unknown keyword "Gvien"; the nearest is "Given"`},
		"keyword in lower case":        {strings.Replace(sound, "Given", "given", 1), `:6: unknown keyword "given"`},
		"only Scenario misspelt":       {strings.Replace(sound, "Scenario", "Senario", 1), `:5: unknown keyword "Senario:"; the nearest is "Scenario:"`},
		"second Scenario misspelt":     {sound + strings.Replace(second, "Scenario", "Scenaro", 1), `:10: unknown keyword "Scenaro:"`},
		"Scenario without a colon":     {strings.Replace(sound, "Scenario:", "Scenario", 1), ":6: this step is outside any scenario"},
		"empty Examples":               {sound + outline + "    Examples:\n      | ends |\n", ":13: these examples have no rows"},
		"no Examples":                  {sound + outline, ":12: <ends> is not a column"},
		"two rows of one name":         {sound + outline + "    Examples:\n      | ends |\n      | fails |\n      | fails |\n", "the first cell of each row must differ"},
		"no Then at the end":           {sound + "    When the user asks a question\n", ":5: the scenario asserts nothing"},
		"misspelt tag":                 {strings.Replace(sound, "@one", "@only:gemini", 1), `unknown tag "only:"; the nearest is "on:"`},
		"misnumbered requirement":      {strings.Replace(sound, "@one", "@CORE-44", 1), `the nearest is "CORE-4"`},
		"a count that is ignored":      {strings.Replace(sound, "one provider", "the primary serves refused_connection once", 1), ":6: refused_connection takes no count"},
		"table for a plain step":       {sound + "      | a |\n", ":8: this step takes no table"},
		"doc string":                   {sound + "      \"\"\"\n      x\n      \"\"\"\n", ":9: no step takes a doc string"},
		"no steps":                     {sound + "\n  Scenario: Empty\n", ":10: the scenario asserts nothing"},
		"no Then":                      {strings.Replace(sound, "Then the prompt completes", "Then one provider", 1), ":5: the scenario asserts nothing"},
		"words after a step":           {strings.Replace(sound, "completes", "completes, or not", 1), `:8: unknown step`},
		"unknown fault":                {strings.Replace(sound, "one provider", "the primary serves overloadd", 1), `:6: unknown fault "overloadd"; the nearest is "overloaded"`},
		"unknown capability":           {strings.Replace(sound, "@one", "@needs:valv", 1), `the nearest is "valve"`},
		"two of one name":              {sound + strings.Replace(second, "Second", "First", 1), "is taken by dir/a.feature:5"},
		"outcome misspelt":             {strings.Replace(sound, "completes", "complete", 1), `the nearest is "the prompt completes"`},
		"fault step misspelt":          {strings.Replace(sound, "one provider", "the primary serves reset twise", 1), `the nearest is "the {word} serves {word} twice"`},
		"a count as in a drill":        {strings.Replace(sound, "one provider", "the primary serves reset:3", 1), `:6: write the place and the count in words`},
		"a count of none":              {strings.Replace(sound, "one provider", "the primary serves reset 0 times", 1), `:6: a fault must be served at least once`},
		"Examples without a colon":     {sound + outline + "    Examples\n", `the nearest is "Examples:"`},
		"tag without its colon":        {strings.Replace(sound, "@one", "@on-gemini", 1), `unknown tag "on-gemini"; the nearest is "on:gemini"`},
		"calls shaped, none made":      {strings.Replace(sound, "one provider", "the first tool of each step reports an error", 1), ":6: this shapes tool calls, and no task with one follows"},
		"script after the last prompt": {sound + "    And the answer comes in 3 chunks\n", ":9: this shapes replies, and no prompt follows"},
		"no scenario":                  {"Feature: F\n", "no scenario to run"},
		"empty file":                   {"", "no scenario to run"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := loadText(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestFeaturesReadTheSameHoweverTheyAreSaved(t *testing.T) {
	want, err := loadText(sound)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"\uFEFF" + sound, strings.ReplaceAll(sound, "\n", "\r\n"), strings.ReplaceAll(sound, "\n", " \t\n\n"), strings.ReplaceAll(sound, " a ", "  a  ")} {
		got, err := loadText(text)
		if err != nil || !slices.Equal(got.Specs[0].Case.Scenario, want.Specs[0].Case.Scenario) || !slices.Equal(suite.IDs(got.Specs), suite.IDs(want.Specs)) {
			t.Errorf("%q reads differently: %v", text, err)
		}
	}
}

// godog's tag and line filters pass when they match nothing, so selection never uses them.
func TestSelectionsThatMatchNothingAreRefused(t *testing.T) {
	loaded, _ := loadText(sound)
	for _, glob := range []string{"@two", "not @one", "@one or @two", "dir/a.feature:99"} {
		if _, err := (suite.Selection{Globs: []string{glob}}).Apply(loaded.Specs); err == nil {
			t.Errorf("%q selected something", glob)
		}
	}
}

var threeSteps = []string{"one provider", "the user asks a question", "the prompt completes"}

// A skip gives godog a zero status, in the last step too, where it also hides a failing After
// hook; so does the events format, whatever fails. The ledger goes by none of that.
func TestAStepThatDoesNotSucceedIsAnError(t *testing.T) {
	for _, outcome := range []error{godog.ErrSkip, godog.ErrPending, errors.New("broken"), nil} {
		for at, sentence := range threeSteps {
			performed := 0
			err := runEngine(threeSteps, func(current string) error {
				performed++
				if current != sentence {
					return nil
				}
				if outcome == nil {
					panic("broken")
				}
				return outcome
			})
			if err == nil || performed != at+1 {
				t.Errorf("%v at step %d: error %v after %d steps", outcome, at+1, err, performed)
			}
		}
	}
}

func TestTheEngineRunsEveryStepOrFails(t *testing.T) {
	var performed []string
	record := func(sentence string) error {
		performed = append(performed, sentence)
		return nil
	}
	if err := runEngine(threeSteps, record); err != nil || !slices.Equal(performed, threeSteps) {
		t.Errorf("performed %q: %v", performed, err)
	}
	for _, sentences := range [][]string{nil, {"one provider", "no such step"}} {
		if runEngine(sentences, record) == nil {
			t.Errorf("%q passed", sentences)
		}
	}
}

func TestEveryPatternIsAnchored(t *testing.T) {
	anchored := regexp.MustCompile(`^\^.*\$$`)
	for _, step := range All() {
		if !anchored.MatchString(step.Pattern.String()) {
			t.Errorf("%s is not anchored", step.Pattern)
		}
	}
}

func TestEveryRequirementHasACase(t *testing.T) {
	builtin, err := Builtin()
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range spec.RequirementIDs() {
		if _, err := (suite.Selection{Requirements: []string{id}}).Apply(builtin.Specs); err != nil {
			t.Error(err)
		}
	}
	for _, spec := range builtin.Specs {
		if len(spec.Case.Requirements) == 0 {
			t.Errorf("%s names no requirement", spec.Case.ID)
		}
	}
}

func FuzzFeature(f *testing.F) {
	f.Add(sound)
	f.Add(sound + "  Rule: R\n  Background:\n    * a saved session\n  Scenario Outline: O\n    When the user asks a question\n    Then the prompt <e>\n  Examples:\n    | e |\n    | fails |\n")
	f.Fuzz(func(t *testing.T, text string) {
		loaded, err := loadText(text)
		if err == nil && len(loaded.Specs[0].Case.Scenario) < 2 {
			t.Errorf("%q gave a case that cannot both act and assert", text)
		}
	})
}

package steps

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cucumber/godog"

	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/internal/trial"
)

// build writes a scenario into a plan, one line for each sentence, and has godog play it. godog's exit status is never
// the verdict, since it reports success in many ways that prove nothing: the steps that really ran are counted.
func build(plan *trial.Plan, sentences []string, locate func(step int, err error) error) error {
	w := &world{Plan: plan}
	for i, sentence := range sentences {
		plan.BeginLine()
		if step, args, _ := find(sentence); step.run == nil {
			plan.Expect(sentence)
		} else if err := step.run(w, args); err != nil {
			return locate(i, err)
		}
	}
	if w.interruption != (rig.Interruption{}) || w.savingFails {
		plan.Doubt = func(*timeline.Timeline) string {
			return "The scenario prepared something for a prompt or switch that never came."
		}
	}
	plan.Engine = func(playLine func() error) error {
		step := -1
		return runEngine(sentences, func(string) error {
			step++
			if err := playLine(); err != nil {
				return locate(step, err)
			}
			return nil
		})
	}
	return nil
}

// used lists the steps of the sentences, each once.
func used(sentences []string) (steps []Step) {
	for _, sentence := range sentences {
		step, _, found := find(sentence)
		if found && !slices.ContainsFunc(steps, func(s Step) bool { return s.Pattern == step.Pattern }) {
			steps = append(steps, step)
		}
	}
	return steps
}

// runEngine returns nil only if every sentence was performed, in order and without error.
func runEngine(sentences []string, perform func(string) error) error {
	var done []string
	var failure error
	var output strings.Builder
	suite := godog.TestSuite{
		ScenarioInitializer: func(scenario *godog.ScenarioContext) {
			var current string
			scenario.StepContext().Before(func(ctx context.Context, step *godog.Step) (context.Context, error) {
				current = step.Text
				return ctx, nil
			})
			// godog tries every pattern on every sentence, so it gets only those that this case uses.
			for _, step := range used(sentences) {
				scenario.Step(step.Pattern, func() error {
					if failure = perform(current); failure == nil {
						done = append(done, current)
					}
					return failure
				})
			}
		},
		Options: &godog.Options{
			Format: "progress", Output: &output, NoColors: true, Strict: true,
			FeatureContents: []godog.Feature{{
				Name: "case", Contents: []byte("Feature: case\nScenario: case\n* " + strings.Join(sentences, "\n* ")),
			}},
		},
	}
	status := suite.Run()
	switch {
	case failure != nil:
		return failure
	case status != 0 || len(done) == 0 || !slices.Equal(done, sentences):
		return errors.Join(fmt.Errorf("only %d of %d steps ran", len(done), len(sentences)), errors.New(output.String()))
	default:
		return nil
	}
}

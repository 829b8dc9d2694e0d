package steps

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cucumber/godog"

	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// play runs one scenario on godog's engine. Its exit status is never the verdict, since godog
// reports success in many ways that prove nothing: the ledger counts the steps that really ran.
func play(t *trial.Trial, needs []protocol.Capability, sentences []string, locate func(step int, err error) error) error {
	if err := t.Need(needs...); err != nil {
		return err
	}
	w := &world{Trial: t}
	step := -1
	err := runEngine(sentences, func(sentence string) error {
		step++
		if err := w.perform(sentence); err != nil {
			return locate(step, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if w.interruption != (rig.Interruption{}) || w.savingFails {
		return trial.Inconclusive("The scenario prepared something for a prompt or switch that never came.")
	}
	return nil
}

func (w *world) perform(sentence string) error {
	step, args, _ := find(sentence)
	if step.run == nil {
		return w.Expect(sentence)
	}
	return step.run(w, args)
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
			for _, step := range All() {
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

package probe

import (
	"slices"
	"testing"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/reports"
)

func TestAFallbackAmongTheFakes(t *testing.T) {
	t.Parallel()
	options := optionsFor(t, "auth_401:always,overloaded:always")
	options.Env = []string{"BACKUP_URL={{fallback-url}}/v1"}
	report := probe(t, options)
	c := expect(t, report, "auth_401:always", reports.Pass, "")
	if !slices.ContainsFunc(c.Timeline, func(e reports.Entry) bool { return e.Actor == "fallback" }) ||
		report.ExitCode() != 0 {
		t.Errorf("the fallback did not answer: %+v", c.Timeline)
	}
	options = optionsFor(t, "", "exits-0")
	options.Env, options.Only = []string{"BACKUP_URL={{fallback-url}}/v1"}, totalOutage
	expect(t, probe(t, options), totalOutage, reports.Fail, "error-passed-off")
}

func TestAnAnswerFromElsewhereStopsTheRun(t *testing.T) {
	t.Parallel()
	standIn, err := fakes.Listen("127.0.0.1:0", fakes.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer standIn.Close()
	for i, traits := range [][]string{nil, {"silent", "prints=envelope"}} {
		options := optionsFor(t, "", traits...)
		options.Env = []string{"BACKUP_URL=" + standIn.BaseURL(wire.OpenAIChat)}
		report := probe(t, options)
		expect(t, report, "overloaded:always", reports.Inconclusive, "a fallback that is none of the fakes")
		if reached := len(standIn.Journal()); reached != i+1 || len(report.Cases) != 2 || report.ExitCode() != 1 {
			t.Errorf("%d requests went elsewhere, in %d cases", reached, len(report.Cases))
		}
	}
}

func TestAFallbackElsewhereIsNotBlamedForTheCutTextBeforeIt(t *testing.T) {
	t.Parallel()
	standIn, err := fakes.Listen("127.0.0.1:0", fakes.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer standIn.Close()
	options := optionsFor(t, "early_end", "gives-up")
	options.Env = []string{"BACKUP_URL=" + standIn.BaseURL(wire.OpenAIChat)}
	expect(t, probe(t, options), "early_end", reports.Inconclusive, "a fallback that is none of the fakes")
}

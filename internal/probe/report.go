package probe

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// report is for when no case is running.
func (p *prober) report(cases []reports.Case, started time.Time) *reports.Report {
	declared := p.driver.Declaration()
	declared.Capabilities = nil
	declared.Dialects = slices.DeleteFunc(declared.Dialects, func(d protocol.Dialect) bool {
		return !slices.ContainsFunc(cases, func(c reports.Case) bool { return c.Dialect == string(d) })
	})
	report := &reports.Report{
		Format: reports.Format, Started: started.UTC(), DurationMS: time.Since(started).Milliseconds(), Cases: cases,
		Subject: reports.Subject{Declaration: declared, Command: p.options.Command},
	}
	problem := func(holds bool, text string) {
		if holds {
			report.Problems = append(report.Problems, text+", which no baseline excuses")
		}
	}
	problem(!p.control.Worked && len(cases) > 0, "the program fails its fault-free control")
	problem(p.driver.death != "", "the service "+p.driver.death+" between two jobs")
	at := slices.IndexFunc(cases, func(c reports.Case) bool { return p.sightings[c.ID].Elsewhere })
	if at >= 0 {
		problem(true, "the run stopped at "+cases[at].ID+", since the program seems to get answers from outside the fakes")
	}
	return report
}

// unrun names the faults that were asked for and fit no request.
func unrun(options *Options, scenarios []scenario) (problems []string) {
	for _, s := range scenarios {
		if s.misfit != "" && len(options.Armed.Faults) > 0 {
			problems = append(problems, fmt.Sprintf("%s was asked for and did not run. %s",
				s.name(), strings.TrimSuffix(s.misfit, ".")))
		}
	}
	return problems
}

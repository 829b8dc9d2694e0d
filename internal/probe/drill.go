package probe

import (
	"context"
	"time"

	"github.com/turndrill/turndrill/internal/suite"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Drill makes a drill's case, once a healthy run has shown the program's dialect. stepAfter gives the request, from 1,
// that first brings a tool's result.
type Drill func(dialect protocol.Dialect, stepAfter func(tool string) (int, error)) trial.Spec

// HasFallback reports whether the program is given a second provider.
func (o *Options) HasFallback() bool { return o.hasFallback() }

// RunDrill plays a drill against the program, so many times. It also reports whether the program seems to get
// answers from outside the fakes, so that nothing more should be run.
func RunDrill(ctx context.Context, options Options, drill Drill, repeat int) (*reports.Report, bool, error) {
	started := time.Now()
	p, err := begin(ctx, &options)
	if err != nil {
		return nil, false, err
	}
	var cases []reports.Case
	spec := drill(protocol.Dialect(p.dialect), p.driver.healthy.stepAfter)
	if p.control.Worked {
		cases = suite.Run(ctx, p.harness, []trial.Spec{p.adopt(spec, true)}, suite.Options{Jobs: 1, Repeat: repeat})
	} else if ctx.Err() == nil {
		// The control's own evidence is what explains this.
		c, control := spec.Case, p.control.Case
		c.Verdict = reports.Inconclusive
		c.Message = "The drill was not played, since the program must first work with no fault.\n" + control.Message
		c.Timeline, c.Traffic, c.Stderr = control.Timeline, control.Traffic, control.Stderr
		cases = append(cases, c)
	}
	p.driver.close()
	report := p.report(cases, started)
	p.masker.Record(report)
	return report, p.sightings[spec.Case.ID].Elsewhere, nil
}

package trial

import (
	"context"
	"slices"

	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/reports"
)

// Foresees reports whether the driver has any use for Foresee.
func (h *Harness) Foresees() bool {
	_, is := h.subject.(driver.Router)
	return is
}

// Foresee tells the driver of cases that are about to run, each so many times. They run without that too, but a subject
// that reads its routes from a file is then started more often. The error is that of a subject which cannot start.
func (h *Harness) Foresee(ctx context.Context, specs []Spec, times int) error {
	router, ok := h.subject.(driver.Router)
	if !ok {
		return nil
	}
	var routes []driver.Route
	add := func(spec Spec, times int) {
		// A plan that cannot be built gives its error when it is run.
		if plan, err := spec.Plan(); err == nil {
			if _, unsupported := h.unsupported(reports.Case{Needs: plan.Needs().Capabilities}, plan); !unsupported {
				route := rig.RouteOf(plan.Plan, rig.Options{Driver: h.subject, Scale: h.options.Scale})
				routes = append(routes, slices.Repeat([]driver.Route{route}, times)...)
			}
		}
	}
	for _, dialect := range h.Declared().Dialects {
		add(controlSpec(dialect), 1)
	}
	for _, spec := range specs {
		add(spec, times)
	}
	return router.Foresee(ctx, routes)
}

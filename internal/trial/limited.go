package trial

import "github.com/turndrill/turndrill/internal/rig"

// Limited is a driver that cannot set up every case that its subject's capabilities allow.
type Limited interface {
	// Unsupported says why the subject cannot be given the plan. It is empty if it can.
	Unsupported(*rig.Plan) string
}

// IsLimited reports whether the driver is Limited.
func (h *Harness) IsLimited() bool {
	_, limited := h.subject.(Limited)
	return limited
}

// Admits reports whether the driver can set a case up. One that cannot be built is admitted, to give its error.
func (h *Harness) Admits(spec Spec) bool {
	plan, err := spec.Plan()
	return err != nil || h.beyondDriver(plan) == ""
}

func (h *Harness) beyondDriver(plan *Plan) string {
	if limited, ok := h.subject.(Limited); ok {
		return limited.Unsupported(plan.Plan)
	}
	return ""
}

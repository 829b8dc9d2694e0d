package trial

import "github.com/turndrill/turndrill/internal/rig"

// Limited is a driver that cannot set up every case that its subject's capabilities allow.
type Limited interface {
	// Unsupported says why the subject cannot be given the plan. It is empty if it can.
	Unsupported(*rig.Plan) string
}

func (h *Harness) beyondDriver(plan *Plan) string {
	if limited, ok := h.subject.(Limited); ok {
		return limited.Unsupported(plan.Plan)
	}
	return ""
}

package rig

import (
	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Setup is the plan's setup, for a driver that cannot arrange all of one.
func (p *Plan) Setup() Setup { return p.setup }

// UsualSettings are what a subject is told in a case that sets none of its own.
func UsualSettings(scale float64) (protocol.Retry, protocol.Timeouts) {
	l := newLimits(NewPlan(""), driver.Limits{}, scale)
	return protocol.Retry{MaxAttempts: l.attempts, BackoffMS: int(l.backoff.Milliseconds())},
		protocol.Timeouts{IdleMS: int(l.idle.Milliseconds()), ToolMS: int(l.tool.Milliseconds())}
}

package rig

import (
	"errors"

	"github.com/turndrill/turndrill/internal/driver"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// These steps happen between prompts, and matter only to the prompt that follows.
type (
	idleCancelStep struct{}
	neighbourStep  struct{}
)

// CancelIdle sends a cancel while no prompt runs, as when the user's stop crosses the outcome on its way.
func (p *Plan) CancelIdle() {
	p.Need(protocol.CanCancel)
	p.addWithSession(idleCancelStep{})
}

func (idleCancelStep) play(r *Rig) error {
	if err := r.openSession(); err != nil {
		return err
	}
	session, err := sessionAs[driver.Canceller](r)
	if err != nil {
		return err
	}
	err = session.Cancel(r.ctx)
	// There is nothing to cancel, so a refusal is as good an answer as any.
	if _, refused := errors.AsType[*driver.Refused](err); err != nil && !refused {
		return r.unserved(protocol.MethodCancel, err)
	}
	return nil
}

// BeginNeighbour leaves a second session in the middle of an answer until the next prompt has ended.
func (p *Plan) BeginNeighbour() {
	p.needs.TwoSessions = true
	p.addWithSession(neighbourStep{})
}

func (neighbourStep) play(r *Rig) error {
	if err := r.openSession(); err != nil {
		return err
	}
	return r.beginNeighbour()
}

package rig

import "errors"

// needRoomForTwo gives the case a process of its own, so that its two sessions surely share one.
func (r *Rig) needRoomForTwo() error {
	if r.declared.MaxSessions < 2 {
		return &Unsupported{Reason: "the subject runs one session at a time", Exempt: true}
	}
	if r.providers != nil && !r.options.Exclusive {
		return errors.New("another session can run beside this one only from the first prompt on")
	}
	r.options.Exclusive = true
	return nil
}

// promptNeighbour runs a task in the second session, which has its own providers and settings.
func (r *Rig) promptNeighbour() error {
	if r.neighbour == nil {
		options := r.options
		options.Name += " neighbour"
		options.BeforeOpen = nil
		r.neighbour = New(r.ctx, options)
		r.neighbour.host = r.session
	}
	err := r.neighbour.Prompt(Ask{Steps: 1})
	r.mu.Lock()
	defer r.mu.Unlock()
	r.turn.overdue(r.scaled(silence))
	return err
}

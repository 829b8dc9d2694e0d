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

// beginNeighbour runs a task in the second session, which has its own providers and settings,
// as far as the middle of its answer. That stream stays open until this prompt has ended.
func (r *Rig) beginNeighbour() error {
	if r.neighbour == nil {
		options := r.options
		options.Name += " neighbour"
		options.BeforeOpen = nil
		r.neighbour = New(r.ctx, options)
		r.neighbour.host = r.session
	}
	held, resume, done := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	r.neighbour.whileHeld = func() {
		close(held)
		<-resume
	}
	go func() {
		done <- r.neighbour.Prompt(Ask{Steps: 1, Interrupt: Interruption{Action: Neighbour, During: DuringStream, Step: 2}})
	}()
	select {
	case err := <-done:
		return err
	case <-held:
	}
	r.finishNeighbour = func() error {
		close(resume)
		return <-done
	}
	return nil
}

// overlap is what either session does while it is held.
func (r *Rig) overlap(t *turn) (err error) {
	if r.host == nil {
		err = r.beginNeighbour()
	} else {
		r.whileHeld()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	t.overdue(r.scaled(silence))
	return err
}

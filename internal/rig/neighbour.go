package rig

import "github.com/turndrill/turndrill/internal/driver"

// neighbour is a second session in the same process, with providers and settings of its own.
type neighbour struct {
	*Rig
	// While it has a prompt that is held, closing resume lets that go on, and done then gives its error.
	resume chan struct{}
	done   chan error
}

// beginNeighbour runs a task in the second session as far as the middle of its answer. That stream stays open until
// the first session's prompt has ended.
func (r *Rig) beginNeighbour() error {
	if r.neighbour == nil {
		sharer, err := sessionAs[driver.Sharer](r)
		if err != nil {
			return err
		}
		options := r.options
		options.Name, options.beside = options.Name+" neighbour", true
		r.neighbour = &neighbour{Rig: New(r.ctx, NewPlan(r.stage.plan.dialect), options)}
		r.neighbour.open = sharer.OpenBeside
	}
	n := r.neighbour
	held, resume, done := make(chan struct{}), make(chan struct{}), make(chan error, 1)
	n.overlap = func() error {
		close(held)
		<-resume
		return nil
	}
	ask := Ask{Steps: 1, Interrupt: Interruption{Action: Neighbour, During: DuringStream, Step: 2}}
	go func() { done <- n.prompt(Cue{Ask: ask}) }()
	select {
	case err := <-done:
		return err
	case <-held:
		n.resume, n.done = resume, done
		return nil
	}
}

// finish lets a held prompt run to its end. There may be no such prompt, and no neighbour.
func (n *neighbour) finish() error {
	if n == nil || n.resume == nil {
		return nil
	}
	close(n.resume)
	n.resume = nil
	return <-n.done
}

// Package rig runs one case: it starts the fake providers, plays the model and the tools,
// drives the subject, and records a timeline. It judges nothing.
package rig

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/subject"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Options say where and against what a case runs.
type Options struct {
	Pool *subject.Pool
	// Name decides the case's markers and keys. Cases that run at once need different names.
	Name    string
	Dialect protocol.Dialect
	// Scale multiplies every limit on the subject's time.
	Scale float64
	// Exclusive asks for a process that no other case uses.
	Exclusive bool
	// BeforeOpen sees the chain's dialects before the session opens, and can stop the case.
	BeforeOpen func([]protocol.Dialect) error
}

// Rig is one case. Its methods are for one goroutine.
type Rig struct {
	// Script shapes what the model and the tools do, from the next prompt on.
	Script Script

	ctx      context.Context
	options  Options
	declared protocol.Declaration
	setup    Setup
	// sessionID is longer than the tag, which two of a few thousand cases may share.
	sessionID string
	session   *subject.Session
	stderr    string
	// neighbour is a second session in the same process, which has host and whileHeld set.
	neighbour       *Rig
	host            *subject.Session
	whileHeld       func()
	finishNeighbour func() error
	// activity wakes the running prompt, which then looks again at its deadline.
	activity chan struct{}
	holds    chan hold

	// mu guards what the providers' and the subject's goroutines share with the case.
	mu            sync.Mutex
	record        timeline.Timeline
	providers     []*provider
	settings      timeline.Settings
	served        map[*wire.Request]*timeline.Request
	arms          []*arm
	turn          *turn
	calls         map[string]*timeline.Call
	timed         bool
	recordedBytes int
	longIDs       int
	forgetful     bool
	nullable      bool
	// compacted is what the provider's own compaction blocks stand for.
	compacted string
}

// ErrStopped means that the subject's conduct leaves no way to go on. The timeline shows why.
var ErrStopped = errors.New("the case cannot go on")

// Unsupported is the error for a case that needs something the subject did not declare.
type Unsupported struct {
	Reason string
	// Exempt means that the case does not apply to the subject's dialects or policy.
	Exempt bool
}

func (u *Unsupported) Error() string { return u.Reason }

// New prepares a case. Nothing starts before the first prompt, switch or Open.
func New(ctx context.Context, options Options) *Rig {
	sum := sha256.Sum256([]byte(options.Name))
	r := &Rig{
		ctx:       ctx,
		options:   options,
		declared:  options.Pool.Declaration(),
		setup:     defaultSetup(),
		sessionID: fmt.Sprintf("session-%x", sum[:8]),
		activity:  make(chan struct{}, 1),
		holds:     make(chan hold, 1),
		served:    map[*wire.Request]*timeline.Request{},
		calls:     map[string]*timeline.Call{},
	}
	r.record = timeline.Timeline{
		Tag:     timeline.Tag(fmt.Sprintf("%x", sum[:3])),
		Start:   time.Now(),
		Subject: r.declared,
		Grace:   r.scaled(grace),
	}
	r.record.Observed = []timeline.Evidence{
		timeline.Wire, timeline.Script, timeline.Chain, timeline.Declared, timeline.Frame,
		timeline.Tools, timeline.Outcomes, timeline.Events,
	}
	if r.declared.Has(protocol.CanState) {
		r.record.Observed = append(r.record.Observed, timeline.States)
	}
	return r
}

// Declared is what the subject said of itself.
func (r *Rig) Declared() protocol.Declaration { return r.declared }

// Need returns Unsupported unless the subject declared every one of the capabilities.
func (r *Rig) Need(capabilities ...protocol.Capability) error {
	for _, capability := range capabilities {
		if !r.declared.Has(capability) {
			return &Unsupported{Reason: fmt.Sprintf("the subject does not declare %s", capability)}
		}
	}
	return nil
}

// NeedDialect returns Unsupported unless the subject speaks the dialect.
func (r *Rig) NeedDialect(dialect protocol.Dialect) error {
	if !slices.Contains(r.declared.Dialects, dialect) {
		return &Unsupported{Reason: fmt.Sprintf("the subject does not declare the %s dialect", dialect), Exempt: true}
	}
	return nil
}

// Squeeze is the squeeze in force.
func (r *Rig) Squeeze() chaos.Squeeze { return r.setup.Squeeze }

// Stderr is the tail of what the subject logged. It is complete after Close.
func (r *Rig) Stderr() string { return r.stderr }

func (r *Rig) scaled(d time.Duration) time.Duration {
	return time.Duration(float64(d) * r.options.Scale)
}

// patience is how long the subject may show no sign of life. Its attempts at a closed port are
// not seen, so each of them is given the time. The caller holds mu.
func (r *Rig) patience() time.Duration {
	if slices.ContainsFunc(r.providers, func(p *provider) bool { return p.down }) {
		return r.scaled(silence) * time.Duration(r.setup.MaxAttempts)
	}
	return r.scaled(silence)
}

// stamp places an act of the subject, and counts it as a sign of life. The caller holds mu.
func (r *Rig) stamp() timeline.Stamp {
	stamp := timeline.Stamp{At: time.Now(), Late: true}
	if r.turn != nil {
		stamp.Prompt = r.turn.prompt.Number
		stamp.Late = len(r.turn.prompt.Outcomes) > 0
		r.turn.deadline = stamp.At.Add(r.patience())
	}
	r.wake()
	return stamp
}

func (r *Rig) wake() {
	select {
	case r.activity <- struct{}{}:
	default:
	}
}

// pause waits for d, or less if ctx ends.
func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

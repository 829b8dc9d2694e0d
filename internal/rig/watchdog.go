package rig

import (
	"cmp"
	"time"
)

// watchdog decides when to stop waiting for a prompt: when the subject has been silent for too long, has missed a limit
// of its own, or keeps busy and gets nowhere.
type watchdog struct {
	limits limits
	// changed tells the goroutine that waits for the prompt to look again.
	changed chan struct{}
	// portClosed allows for attempts that the rig cannot see.
	portClosed bool

	deadline time.Time
	// fixed means that progress no longer moves the deadline.
	fixed bool
	// A prompt that passes lastChance, or runs out of requests, is a runaway.
	lastChance   time.Time
	requestsLeft int
	halted       bool
	// lastPause is the time between the latest two requests of the prompt.
	lastRequest time.Time
	lastPause   time.Duration
	// askedUntil is the end of the waits that providers have asked for, which may outlast their prompt.
	askedUntil time.Time
}

func newWatchdog(limits limits) *watchdog {
	return &watchdog{limits: limits, changed: make(chan struct{}, 1)}
}

// begin starts on a prompt whose task has so many replies.
func (w *watchdog) begin(replies int) {
	w.fixed, w.halted, w.lastChance = false, false, time.Now().Add(w.limits.prompt)
	w.lastRequest = time.Now()
	w.requestsLeft = cmp.Or(w.limits.requests, spareRequests+requestsPerStep*replies)
	w.sawProgress()
	w.allowWait(max(time.Until(w.askedUntil), 0))
}

// sawProgress is for requests and tool calls. Text is not progress: text that is read just before a stall must not
// extend the wait for that stall to end.
func (w *watchdog) sawProgress() {
	silence := w.limits.silence
	if w.portClosed {
		silence *= time.Duration(w.limits.attempts)
	}
	w.expectWithin(silence)
}

func (w *watchdog) sawRequest() {
	w.requestsLeft--
	w.lastPause, w.lastRequest = time.Since(w.lastRequest), time.Now()
	w.sawProgress()
}

// expectWithin wants progress within d.
func (w *watchdog) expectWithin(d time.Duration) {
	if !w.fixed {
		w.deadline = time.Now().Add(d)
	}
	w.wake()
}

// endWithin wants the outcome within d, whatever else happens.
func (w *watchdog) endWithin(d time.Duration) {
	w.expectWithin(d)
	w.fixed = true
}

// allowWait gives the subject time for a wait that it was told to make.
func (w *watchdog) allowWait(d time.Duration) {
	w.expectWithin(time.Until(w.deadline) + min(d, w.limits.prompt))
}

// sawAskedWait lets a later prompt sit out what is left of the wait.
func (w *watchdog) sawAskedWait(d time.Duration) {
	if until := time.Now().Add(d); until.After(w.askedUntil) {
		w.askedUntil = until
	}
}

// excuseTime and excuseRequest keep what a stall or an outage costs from making the prompt a runaway.
func (w *watchdog) excuseTime(d time.Duration) { w.lastChance = w.lastChance.Add(d) }
func (w *watchdog) excuseRequest()             { w.requestsLeft++ }

func (w *watchdog) halt() {
	w.halted = true
	w.wake()
}

func (w *watchdog) runaway() bool {
	return w.halted || w.requestsLeft < 0 || time.Now().After(w.lastChance)
}

// timeLeft is not positive once the rig should stop waiting.
func (w *watchdog) timeLeft() time.Duration {
	if w.runaway() {
		return 0
	}
	return min(time.Until(w.deadline), time.Until(w.lastChance))
}

func (w *watchdog) wake() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

package rig

import (
	"cmp"
	"slices"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/driver"
)

// Limits on the subject's time, which Options.Scale multiplies.
const (
	// silence is the longest that a prompt may do nothing. Libraries with a fixed backoff
	// wait up to 8 s between attempts.
	silence = 12 * time.Second
	// longestPrompt ends a prompt that stays busy and gets nowhere.
	longestPrompt = 2 * time.Minute
	// grace is how late a loaded subject may be for a limit or a cancel.
	grace = 2 * time.Second
	// longestCap is the most to which runtimes cut an endless wait, before they go on to a fallback.
	longestCap = time.Minute
	// shortLimit is the idle or tool limit of a case that stalls. Other cases get roomyLimit,
	// so that a slow machine cannot trip them.
	shortLimit = time.Second
	roomyLimit = time.Minute
)

// Times for which the rig waits to see something. A scale lengthens them but never shortens them, since the rig would
// then miss what it is looking for.
const (
	// showText is how long a fake waits for the subject to show the text that it was sent.
	showText = 3 * time.Second
	// readFrames is the time given to read frames that cause nothing visible, before a reset could destroy them.
	readFrames = 50 * time.Millisecond
	// readUnseen is the time given to read reasoning or arguments, before a cancel or a kill.
	readUnseen = 200 * time.Millisecond
	// startWait is the time given to read an error and begin to wait.
	startWait = 400 * time.Millisecond
	// startCalls is the time given to start the other calls of a step, if they run side by side.
	startCalls = 750 * time.Millisecond
	// afterCancel is how long the rig watches for work that a cancel should have stopped.
	afterCancel = 150 * time.Millisecond
)

// mostWaitScale caps the scale for a cancel during a wait. A subject that sleeps through the cancel is caught only if
// the wait outlasts the grace, so the two must grow together. But runtimes cap their waits, often at 30 s.
const mostWaitScale = 3

// A prompt is a runaway once it has made more requests than any retry, fallback and
// compaction could need.
const (
	spareRequests   = 40
	requestsPerStep = 6
)

// Limits on a case, far above what any built-in one uses.
const (
	maxSteps        = 500
	maxParallel     = 64
	maxResultTokens = 2_000_000
	maxAnswerChars  = 1_000_000
	maxToolMS       = 5000
	maxProviders    = 4
	maxImagePixels  = 512
	maxTaskPixels   = 1_000_000
)

// Limits on the bodies of a case's requests, which are all kept. Each request repeats the calls before it, so a long
// task gets bytesPerCall for each repeat, on top of spareBytes.
const (
	spareBytes   = 48 << 20
	bytesPerCall = 3500
	mostBytes    = 512 << 20
)

// limits are those of one case, already scaled.
type limits struct {
	// What the subject is told.
	idle, tool, backoff time.Duration
	attempts            int

	silence, prompt, grace, stall, cappedWait time.Duration
	// requests is zero unless the driver bounds a prompt's requests itself.
	requests    int
	recordBytes int

	showText, readFrames, readUnseen, startWait, startCalls, afterCancel time.Duration

	// waitScale stretches backoffs and the waits that errors ask for, and pauseScale the pauses of a slow reply.
	waitScale, pauseScale float64
	// graceInWait is the grace for a cancel during a wait.
	graceInWait time.Duration
}

func times(d time.Duration, scale float64) time.Duration { return time.Duration(float64(d) * scale) }

func newLimits(plan *Plan, own driver.Limits, scale float64) limits {
	longer := max(scale, 1)
	l := limits{
		idle: times(roomyLimit, scale), tool: times(roomyLimit, scale), attempts: plan.setup.MaxAttempts,
		silence: times(cmp.Or(own.Silence, silence), scale), prompt: times(cmp.Or(own.Prompt, longestPrompt), scale),
		grace: times(grace, scale), graceInWait: times(grace, min(scale, mostWaitScale)),
		requests: own.Requests, recordBytes: recordBytes(plan), cappedWait: times(longestCap, scale),
		showText: times(cmp.Or(own.ShowText, showText), longer), readFrames: times(readFrames, longer),
		startWait: times(startWait, min(longer, mostWaitScale)), startCalls: times(startCalls, longer),
		afterCancel: times(afterCancel, longer), readUnseen: times(readUnseen, longer),
		waitScale: 1, pauseScale: 1,
	}
	if plan.setup.ShortIdle {
		// A slow reply is meant to outlast the idle limit, so it slows down with it.
		l.idle, l.pauseScale = times(shortLimit, scale), scale
	}
	if plan.setup.ShortTools {
		l.tool = times(shortLimit, scale)
	}
	if slices.ContainsFunc(stepsOf[Cue](plan), func(c Cue) bool { return c.Interrupt.During == DuringBackoff }) {
		l.waitScale = min(longer, mostWaitScale)
	}
	l.stall = cmp.Or(times(own.Stall, scale), l.idle+l.grace)
	l.backoff = times(time.Duration(plan.setup.BackoffMS)*time.Millisecond, l.waitScale)
	return l
}

func recordBytes(plan *Plan) int {
	total, calls := spareBytes, 0
	for _, cue := range stepsOf[Cue](plan) {
		for range cue.Steps {
			calls += max(cue.Script.Parallel, 1)
			total += calls * bytesPerCall
		}
	}
	return min(total, mostBytes)
}

// cancelGrace is how long the subject may take to end a prompt that was cancelled at that moment.
func (l limits) cancelGrace(during Moment) time.Duration {
	if during == DuringBackoff {
		return l.graceInWait
	}
	return l.grace
}

// scaleWait returns the fault with its wait or pause in proportion to the limit that it is measured against.
func (l limits) scaleWait(fault chaos.Fault) chaos.Fault {
	switch {
	case fault.Slow:
		return fault.Waiting(times(fault.Wait, l.pauseScale))
	case fault.Class != "":
		return fault.Waiting(times(fault.Wait, l.waitScale))
	}
	return fault
}

// longestBackoff is the backoff that was set, doubled at each attempt.
func (l limits) longestBackoff() time.Duration {
	const mostDoublings = 5
	return l.backoff << min(l.attempts-1, mostDoublings)
}

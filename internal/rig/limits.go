package rig

import "time"

// Limits on the subject's time. Options.Scale multiplies them.
const (
	// silence is the longest that a prompt may do nothing. Libraries with a fixed backoff
	// wait up to 8 s between attempts.
	silence = 12 * time.Second
	// longestPrompt ends a prompt that stays busy and gets nowhere.
	longestPrompt = 2 * time.Minute
	// grace is how late a loaded subject may be for a limit or a cancel.
	grace = 2 * time.Second
	// shortLimit is the idle or tool limit of a case that stalls. Other cases get roomyLimit,
	// so that a slow machine cannot trip them.
	shortLimit = time.Second
	roomyLimit = time.Minute
	// showText is how long a gate waits for the subject to show the text that it was sent.
	showText = 3 * time.Second
	// digest is the time given to read frames that cause nothing visible, before a reset
	// could destroy them.
	digest = 50 * time.Millisecond
	// startCalls is the time given to start the other calls of a step, if they run side by side.
	startCalls = 750 * time.Millisecond
	// afterCancel is how long the rig watches for work that a cancel should have stopped.
	afterCancel = 150 * time.Millisecond
)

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
	maxProviders    = 4
)

package check

import (
	"fmt"
	"time"

	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	// timerSlack allows for timers that round, and for wall clocks against monotonic ones.
	timerSlack = 20 * time.Millisecond
	// unconfiguredAttempts bounds a subject that takes no retry settings.
	unconfiguredAttempts = 10
	// emptyAttempts bounds how often an empty answer is asked for, beyond the configured attempts.
	emptyAttempts = 3
	// summaryStreak is how many steps in a row may each cost a summary before that is thrash.
	summaryStreak = 3
	// summariesInARow allows a large history to be summarised in pieces.
	summariesInARow = 12
	// A runtime has reason to compact from these shares of the window and of the trigger. They are well under every
	// threshold in real use.
	windowPressurePercent, triggerPressurePercent = 25, 75
	// imageTokens is about the most that a provider charges for an image, which a runtime may assume for any.
	imageTokens = 2000
	// crossingPercent allows for a runtime's estimate of the input differing from ours.
	crossingPercent = 75
)

// undeclaredPolicy is for a program that declares nothing. It gets the most that a declaration could allow.
var undeclaredPolicy = protocol.Policy{HopelessRetries: 1, Summarizes: true}

// pressureLine is the size from which a runtime has any reason to compact.
func pressureLine(r *timeline.Request) int {
	return min(r.Window*windowPressurePercent/100, r.Trigger*triggerPressurePercent/100)
}

// Allowances says what the checks leave to the subject, because sound runtimes differ on it. The docs print this list.
func Allowances() []string {
	return []string{
		"Arguments in any serialisation, text split or merged in any way, parallel results in any order, " +
			"and cache markers that move.",
		"A result as a string inside JSON, words around a tool's error, and a placeholder for an empty result.",
		"A result that is itself JSON, sent as its value.",
		"No mark on a tool's error, on a dialect that has no field for one.",
		"A cap on the size of one result. The built-in cases have results over 3,000 tokens " +
			"only where compacting is allowed.",
		"Rounding an integer beyond 2^53, as JavaScript does, unless the subject declares `big_integers`.",
		"No limit on the steps of a prompt. A subject that has one must say so when it stops there.",
		"Tool schemas restated for a provider, if each parameter keeps its name, its type and its being required.",
		"Words of its own in the user's role, and a placeholder in the model's role where a reply is missing.",
		"Taking a reply whose stop reason arrived although its last frame did not, or trying again.",
		"Running a call as soon as its arguments are whole, if the result is then kept.",
		"Renaming a call that cannot run to a stand-in tool, if it keeps its id.",
		"Giving the model's own refusal, whole, as the answer.",
		"Leaving out the signature on a Gemini text part. Google enforces only the signatures on calls.",
		"Sending Anthropic's signed reasoning to another Anthropic account, where it is just as valid.",
		"Any value for an option that the session leaves unset, and a reasoning summary of `auto` where none is set.",
		"Passing over a provider that refuses connections, has asked for a wait, has just failed a summary request, " +
			"or whose window cannot hold the request and its output.",
		fmt.Sprintf("Compacting in any way, once the input has reached %d%% of the window or %d%% of the trigger, "+
			"or a provider has refused it as too large. Any model may write the summary, in up to %d requests. "+
			"Older work may be forgotten, but not because a summary request failed.",
			windowPressurePercent, triggerPressurePercent, summariesInARow),
		"Trimming a summary request at its oldest end or in its middle, if an earlier summary stays in it or in the history.",
		"Ending a prompt at a broken stream, an empty answer, an overflow or a call that cannot run, unless the subject " +
			"lists that in `recovers_from`.",
		"Cutting a wait of an hour or more to a minute or less, if there is a fallback to go on to.",
		fmt.Sprintf("A summary after each of up to %d steps in a row, or of any number of steps that each fill "+
			"much of the budget. One that fails may be asked for again at each step.", summaryStreak),
		fmt.Sprintf("A second compaction, once the input is back at %d%% of the most that the subject let pass before.",
			crossingPercent),
		fmt.Sprintf("Counting any image as up to %d tokens.", imageTokens),
		"Giving up on a prompt that has compacted twice while the provider still reports a full window.",
		"Any words as the results of a step that was cancelled or killed, even for its calls that had finished.",
		fmt.Sprintf("Up to %d attempts at one reply if it takes no retry settings, and %d more than the setting "+
			"after empty answers.", unconfiguredAttempts, emptyAttempts),
		fmt.Sprintf("Jitter that halves a backoff, and a retry that comes %s before an asked wait is over.", timerSlack),
	}
}

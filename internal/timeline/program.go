package timeline

import (
	"time"

	"github.com/turndrill/turndrill/fakes/wire"
)

// Output is what a program with no adapter printed and how it ended, beside the same of a healthy run.
const Output Evidence = "output"

// Program is what was seen of a command or a service that has no adapter.
type Program struct {
	// Jobs has one element for each prompt.
	Jobs []Job
	// Keys are those that it was given or has sent.
	Keys []string
	// StallLimit, unless zero, is the user's word for how soon it ends a stalled response.
	StallLimit time.Duration
	// ReportsEffects means that the program's own records say what its tools did.
	ReportsEffects bool
	// OffScript, if set, says that the script had no reply for a request, so that the model answered nonsense.
	OffScript string
	// Healthy is nil in a control.
	Healthy *Healthy
}

// Job is one run of a command, or one request to a service.
type Job struct {
	// Again means that it is the job before it, delivered once more.
	Again bool
	Ended time.Time
	// Ending reads "exit status 1" or "HTTP 500", and Succeeded is whether a caller takes that for success.
	Ending    string
	Succeeded bool
	// Crash, if set, says how the process died.
	Crash string
	// Streamed marks a response whose status went out before the work was done.
	Streamed bool
	// Flooded means that it was stopped for writing too much.
	Flooded bool
	// StillAtWork means that a service went on making requests, after its response, for as long as it was watched.
	StillAtWork bool
	// Output is stdout, or the response's body. Log is stderr. ServiceLog is a service's own output, which its
	// caller does not see.
	Output, Log, ServiceLog string
	// Effects are the lines that the job added to the program's own records.
	Effects []string
}

// Healthy is what the program does when nothing goes wrong.
type Healthy struct {
	// Outputs and Logs have one element for each healthy run, and Said is all that the model said in them.
	Outputs, Logs []string
	Said          string
	Steps         []Step
	Work          []Work
}

// Step is one request of a healthy run. Request.Step counts them from 1.
type Step struct {
	Use     Use
	Showing Showing
	// Late means that a service makes it after it has responded.
	Late bool
	// HandedTo is the step whose request relays or quotes the reply, and Handed the text of that request which holds it.
	HandedTo int
	Handed   string
}

// Use is what a program does with a reply.
type Use string

const (
	// Kept means that no later request depends on it. A call that gets no result is kept too: it is a final output.
	Kept Use = ""
	// Ran means that its calls are run, and their results sent back.
	Ran Use = "ran"
	// Relayed means that its text goes to another conversation as a tool's result, as a sub-agent's does.
	Relayed Use = "relayed"
	// Quoted means that its text goes into a later request in some other way.
	Quoted Use = "quoted"
)

// Showing is how much of a reply can be found in the output.
type Showing string

const (
	NotShown Showing = ""
	// GistShown means only its marker, or the longest text in its JSON.
	GistShown  Showing = "gist"
	WholeShown Showing = "whole"
)

// Work is one run of a tool in a healthy job.
type Work struct {
	Tool string
	// Words are those of its arguments, or of its effect, that are the same in every healthy run.
	Words []string
	// Effect means that the program's own records show it. Any other run is known only by its result.
	Effect bool
}

// Answer is what a reply has for the user: the arguments of its last call, or else its text.
func (r *Request) Answer() string {
	answer := r.Text()
	for _, part := range r.Reply.Parts {
		if part.Kind == wire.Call {
			answer = part.Arguments
		}
	}
	return answer
}

// Parts returns a request's parts of one kind, in order.
func Parts(request *wire.Request, kind wire.Kind) []wire.Part {
	var parts []wire.Part
	for _, message := range request.Messages {
		for _, part := range message.Parts {
			if part.Kind == kind {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

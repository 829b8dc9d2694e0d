package review

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/inert"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// A drill keeps the shape of an incident and not its length, so that it runs in seconds.
const (
	mostSteps    = 3
	mostInARow   = 4
	mostRounds   = 10
	longestWait  = 2 * time.Second
	longestBody  = 2000
	usualRetries = 1
)

// Drill is the text of a drill that plays a recording's failures on one dialect.
type Drill struct {
	Dialect protocol.Dialect
	// Text is for a runtime with an adapter, and ServiceText for a program with its own prompt and tools.
	Text, ServiceText string
}

// round is one prompt of a drill: errors that any runtime retries, and then perhaps one failure after
// which it may stop. A later failure needs a prompt of its own to be sure of striking.
type round struct {
	// faults have no count yet. All are aimed at one step of a task.
	faults      []fault
	step, steps int
	// place aims them in a program's own conversation.
	place string
}

type fault struct {
	name, options string
	// lasting means that it strikes until the prompt has ended, as a bad key does.
	lasting bool
}

// Drills gives one for each dialect on which a provider failed.
func (r Review) Drills() []Drill {
	var drills []Drill
	for _, dialect := range r.Timeline.Subject.Dialects {
		var prompts, jobs []string
		retries := usualRetries
		for _, round := range rounds(r.Timeline, dialect) {
			text := round.spell(fmt.Sprint("step=", round.step), fmt.Sprint("prompt steps=", round.steps))
			if !slices.Contains(prompts, text) && len(prompts) < mostRounds {
				prompts, retries = append(prompts, text), max(retries, len(round.faults))
			}
			if job := round.spell(round.place, "prompt"); !slices.Contains(jobs, job) && len(jobs) < mostRounds {
				jobs = append(jobs, job)
			}
		}
		if len(prompts) == 0 {
			continue
		}
		text := fmt.Sprintf("# The failures recorded in %s\ndialect %s\n", inert.Line(r.Case.Source), dialect)
		service := text + "# Name your script of the healthy conversation on the next line, or give it with --script.\nmodel\n"
		if retries > usualRetries {
			text += fmt.Sprintf("set attempts=%d\n", retries+1)
		}
		drills = append(drills, Drill{
			Dialect: dialect, Text: text + "\n" + strings.Join(prompts, "heal\n\n"),
			ServiceText: service + "\n" + strings.Join(jobs, "heal\n\n"),
		})
	}
	return drills
}

func rounds(t *timeline.Timeline, dialect protocol.Dialect) []round {
	var all []round
	type task struct {
		prompt int
		thread timeline.Thread
	}
	// done counts each task's tool steps, and open indexes the round that its next failure may join.
	done, open := map[task]int{}, map[task]int{}
	// answered counts each prompt's whole replies, those to its sub-agents too.
	answered := map[int]int{}
	for _, r := range t.Requests {
		of := task{r.Prompt, r.Thread}
		if r.Class == "" {
			done[of] = min(done[of]+1, mostSteps)
			answered[r.Prompt]++
			delete(open, of)
		}
		// A request that was invalid is the client's failure, which a drill cannot play.
		if r.Class == "" || r.Rejection != nil || protocol.Dialect(r.Request.Dialect) != dialect {
			continue
		}
		at, joins := open[of]
		if !joins {
			at, all = len(all), append(all, round{step: done[of] + 1, steps: done[of]})
			all[at].place = placeOf(r, answered[r.Prompt]+1)
		}
		f, retried := faultOf(r), isRetried(r)
		if !retried || len(all[at].faults) < mostInARow {
			all[at].faults = append(all[at].faults, f)
		}
		if len(r.Calls) > 0 {
			all[at].steps = all[at].step
		}
		if open[of] = at; !retried {
			delete(open, of)
		}
	}
	return all
}

var plainName = regexp.MustCompile(`^[\w.:-]+$`)

// placeOf names a request by the tool whose result it brings, which holds even if the recording began in the
// middle of a job. Any other goes by its number in the job.
func placeOf(r *timeline.Request, number int) string {
	if messages := r.Request.Messages; len(messages) > 0 {
		for _, result := range messages[len(messages)-1].Parts {
			for _, call := range slices.Backward(timeline.Parts(r.Request, wire.Call)) {
				answers := result.ID == call.ID && (call.ID != "" || result.Name == call.Name)
				if result.Kind == wire.Result && answers && plainName.MatchString(call.Name) {
					return "after=" + call.Name
				}
			}
		}
	}
	return fmt.Sprint("step=", number)
}

func isRetried(r *timeline.Request) bool {
	transient := []protocol.ErrorClass{
		protocol.ClassConnection, protocol.ClassServer, protocol.ClassOverloaded, protocol.ClassRateLimit,
	}
	return !r.InStream() && slices.Contains(transient, r.Class)
}

func (r round) spell(place, prompt string) string {
	var text strings.Builder
	for i, command := 0, "arm"; i < len(r.faults); command = "then" {
		f, times := r.faults[i], 0
		for ; i < len(r.faults) && r.faults[i] == f; i++ {
			times++
		}
		if f.lasting {
			f.name += ":always"
		} else if times > 1 {
			f.name += fmt.Sprint(":", times)
		}
		fmt.Fprintf(&text, "%s %s %s%s\n", command, f.name, place, f.options)
	}
	fmt.Fprintf(&text, "%s\nexpect no general check fails\n", prompt)
	return text.String()
}

// errorsInStream are the catalogue's nearest to an error of each class that came after a 200.
var errorsInStream = map[protocol.ErrorClass]string{
	protocol.ClassOverloaded: "overloaded", protocol.ClassRateLimit: "rate_limit", protocol.ClassQuota: "quota",
	protocol.ClassAuth: "auth_401", protocol.ClassInvalidRequest: "invalid_request",
	protocol.ClassOverflow: "context_overflow", protocol.ClassBrokenStream: "early_end",
}

func faultOf(r *timeline.Request) fault {
	switch {
	case r.Status == 0:
		return fault{name: "reset"}
	case r.Status >= http.StatusBadRequest:
		return statusFault(r)
	case r.Class == protocol.ClassRefusal:
		return fault{name: "policy_block"}
	case r.Class == protocol.ClassEmpty:
		return fault{name: "empty_answer"}
	case r.Class == protocol.ClassLimit:
		return fault{name: "output_limit"}
	case r.Fault.Hole:
		return fault{name: "garbled_frame"}
	}
	return fault{name: cmp.Or(errorsInStream[r.Class], "server_error") + "@" + position(r)}
}

func position(r *timeline.Request) string {
	// A brace mends such a cut and leaves a wrong value, so it does harm that a cut elsewhere does not.
	cutInValue := func(c *timeline.Call) bool {
		return !r.Delivered(c) && strings.Contains(c.Arguments, ":") && json.Valid([]byte(c.Arguments+"}"))
	}
	switch {
	case r.Sent.Stop:
		return "end"
	case slices.ContainsFunc(r.Calls, cutInValue):
		return "last-value"
	case slices.ContainsFunc(r.Calls, func(c *timeline.Call) bool { return !r.Delivered(c) }):
		return "arguments"
	case len(r.Calls) > 0:
		return "call"
	case r.Sent.Text != "":
		return "text"
	}
	return "preamble"
}

func statusFault(r *timeline.Request) fault {
	f := fault{name: fmt.Sprint("http_", min(r.Status, 599))}
	f.lasting = check.Hopeless(r.Class) || r.Class == protocol.ClassOverflow
	if r.Fault.Wait > 0 && !f.lasting {
		f.options = fmt.Sprint(" wait=", max(min(r.Fault.Wait, longestWait).Milliseconds(), 1))
		// The recorded body may ask for the whole wait.
		if r.Class == protocol.ClassRateLimit {
			f.name = "retry_after"
			return f
		}
	}
	if body := oneLine(r.Frames[0].Data); body != "" && len(body) <= longestBody {
		f.options += " body='" + body + "'"
	}
	return f
}

// oneLine spells a body with no line break and no apostrophe, and means the same as JSON or HTML.
func oneLine(body []byte) string {
	var compact bytes.Buffer
	if json.Compact(&compact, body) == nil {
		return strings.ReplaceAll(compact.String(), "'", `\u0027`)
	}
	return inert.Line(strings.ReplaceAll(strings.Join(strings.Fields(string(body)), " "), "'", "&#39;"))
}

package traffic

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// piece identifies a piece of tool work. A retry, a fallback or a redelivered job asks for the same
// piece again. A model that calls a tool once more after seeing its result asks for another.
type piece struct {
	conversation
	// results counts those in the history, and repeat the equal calls before it in its reply.
	results, repeat int
	name, arguments string
}

// work names the calls of replies, and matches tool runs to them.
type work struct {
	calls map[piece]*timeline.Call
	ran   map[*timeline.Call]bool
	named int
}

func newWork() *work {
	return &work{calls: map[piece]*timeline.Call{}, ran: map[*timeline.Call]bool{}}
}

// forget makes all that is asked for from now on new work.
func (w *work) forget() { clear(w.calls) }

func (w *work) nameCalls(r *timeline.Request) {
	base := piece{conversation: questionOf(r.Request).conversation}
	for _, message := range r.Request.Messages {
		for _, part := range message.Parts {
			if part.Kind == wire.Result {
				base.results++
			}
		}
	}
	repeats := map[piece]int{}
	for _, part := range r.Reply.Parts {
		if part.Kind != wire.Call {
			continue
		}
		key := base
		key.name, key.arguments = part.Name, canonical(part.Arguments)
		repeats[key]++
		if key.repeat = repeats[key]; w.calls[key] == nil {
			w.named++
			w.calls[key] = &timeline.Call{ID: fmt.Sprint("call ", w.named), Name: part.Name, Arguments: part.Arguments}
		}
		r.Calls = append(r.Calls, w.calls[key])
	}
}

func canonical(arguments string) string {
	value, ok := timeline.ParseArguments(arguments)
	if !ok {
		return arguments
	}
	text, _ := json.Marshal(value) // It came from JSON.
	return string(text)
}

// add records the calls and runs of one prompt.
func (w *work) add(t *timeline.Timeline, requests []*timeline.Request, account Account) {
	for _, r := range requests {
		w.nameCalls(r)
	}
	for _, posted := range account.Runs {
		run := timeline.ToolRun{Name: posted.Name, Arguments: posted.Arguments}
		run.Prompt, run.At = len(t.Prompts), account.At
		// A test says that a tool ran, and not when. It is shown just after the reply that it came from.
		if source, call := w.source(requests, posted); source != nil {
			run.At, run.Call = source.Ended.Add(time.Microsecond), call
			w.ran[call] = true
		} else if cut := lastCut(requests, posted.Name); cut != nil {
			run.At = cut.Ended.Add(time.Microsecond)
		}
		t.Runs = append(t.Runs, run)
	}
	slices.SortStableFunc(t.Runs, func(a, b timeline.ToolRun) int { return a.At.Compare(b.At) })
	// To ask again for what was finished is the user's own choice. After a failure it is a retry.
	if status := account.Outcome.Status; status == "" || status == protocol.Completed {
		w.forget()
	}
}

// source finds the whole call that a run carried out: the first that has not run, or else the last.
func (w *work) source(requests []*timeline.Request, run Run) (source *timeline.Request, call *timeline.Call) {
	for _, r := range requests {
		for _, c := range r.Calls {
			if c.Name != run.Name || !r.Delivered(c) || !carriesOut(run, c) {
				continue
			}
			if source, call = r, c; !w.ran[c] {
				return source, call
			}
		}
	}
	return source, call
}

// lastCut is the last request whose reply began a call of that tool and did not finish it, or nil.
func lastCut(requests []*timeline.Request, tool string) *timeline.Request {
	for _, r := range slices.Backward(requests) {
		unfinished := func(c *timeline.Call) bool { return c.Name == tool && !r.Delivered(c) }
		if r.Sent.Output && slices.ContainsFunc(r.Calls, unfinished) {
			return r
		}
	}
	return nil
}

// carriesOut allows for a framework that fills in defaults, or turns "12" into 12.
func carriesOut(run Run, call *timeline.Call) bool {
	var asked, used map[string]json.RawMessage
	if len(run.Arguments) == 0 || timeline.SameJSON(call.Arguments, string(run.Arguments)) {
		return true
	}
	if json.Unmarshal([]byte(call.Arguments), &asked) != nil || json.Unmarshal(run.Arguments, &used) != nil {
		return false
	}
	for name, value := range asked {
		want, _ := timeline.ParseArguments(string(value))
		got, _ := timeline.ParseArguments(string(used[name]))
		if fmt.Sprint(want) != fmt.Sprint(got) {
			return false
		}
	}
	return true
}

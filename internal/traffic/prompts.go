package traffic

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

const (
	// newTry is a pause, beyond any wait that was asked for, after which the same request is taken
	// for a person or a queue trying again. No client's backoff is that long.
	newTry = 2 * time.Minute
	// promptBytes is how much of a user's text a timeline shows.
	promptBytes = 200
)

// conversation is what stays the same as a conversation grows. A title, a router and a sub-agent
// each differ from the main one in their system text or their first message.
type conversation struct{ system, opening string }

// question is one user message of a conversation.
type question struct {
	conversation
	number int
	text   string
}

func questionOf(req *wire.Request) question {
	q := question{conversation: conversation{system: req.System}}
	for _, message := range req.Messages {
		var texts []string
		for _, part := range message.Parts {
			if message.Role == wire.User && part.Kind == wire.Text {
				texts = append(texts, part.Text)
			}
		}
		if len(texts) == 0 {
			continue
		}
		if q.number, q.text = q.number+1, strings.Join(texts, "\n"); q.number == 1 {
			q.opening = q.text
		}
	}
	return q
}

func addPrompt(t *timeline.Timeline, at time.Time, text string) *timeline.Prompt {
	p := &timeline.Prompt{Number: len(t.Prompts) + 1, At: at, Task: &timeline.Task{}}
	p.Text = clip.Text(text, promptBytes)
	t.Prompts = append(t.Prompts, p)
	return p
}

// addInferredPrompts makes each question a prompt, with the retries and tool steps that follow it.
// Another conversation that begins while a prompt's tools run is taken for a sub-agent of that prompt.
func addInferredPrompts(t *timeline.Timeline, requests []*timeline.Request) {
	latest := map[question]*timeline.Request{}
	// waiting is the last request of a main thread, if its reply called tools.
	var waiting *timeline.Request
	for _, r := range requests {
		q := questionOf(r.Request)
		switch before := latest[q]; {
		case before != nil && goesOnFrom(before, r):
			r.Prompt, r.Thread = before.Prompt, before.Thread
		case waiting != nil && questionOf(waiting.Request).conversation != q.conversation &&
			r.Received.Sub(waiting.Ended) < newTry:
			r.Prompt, r.Thread = waiting.Prompt, sideThread(r)
		default:
			r.Prompt = addPrompt(t, r.Received, q.text).Number
		}
		if latest[q] = r; r.Thread != timeline.MainThread {
			continue
		}
		isCall := func(part wire.Part) bool { return part.Kind == wire.Call }
		if waiting = nil; slices.ContainsFunc(r.Reply.Parts, isCall) {
			waiting = r
		}
	}
}

// sideThread names a thread by its first request.
func sideThread(first *timeline.Request) timeline.Thread {
	return timeline.Thread(fmt.Sprint("side conversation from request ", first.Number))
}

// goesOnFrom reports whether a request is a retry or the next step of an earlier one with its question.
func goesOnFrom(before, r *timeline.Request) bool {
	var wait time.Duration
	if before.Fault != nil {
		wait = before.Fault.Wait
	}
	switch {
	// One that was sent before the other had its answer belongs to another job.
	case r.Received.Before(answeredAt(before)):
		return false
	case before.Good():
		return len(r.Request.Messages) > len(before.Request.Messages)
	default:
		return r.Received.Sub(before.Ended) < wait+newTry
	}
}

func answeredAt(r *timeline.Request) time.Time {
	// A recorder may note the end of a response a little after the client has acted on it.
	const lag = 50 * time.Millisecond
	return r.Ended.Add(-lag)
}

// addAccountedPrompt makes one prompt of all the requests before an account, in threads.
func addAccountedPrompt(t *timeline.Timeline, requests []*timeline.Request, account Account) {
	p := addPrompt(t, account.At, "")
	if account.Outcome.Status != "" {
		p.Outcomes = []timeline.Outcome{{Outcome: account.Outcome, At: account.At}}
	}
	if account.Outcome.Status == protocol.Cancelled {
		p.Cancelled = account.At
	}
	if len(requests) == 0 {
		return
	}
	main := questionOf(answering(requests, account.Outcome.Text).Request)
	p.At, p.Text = requests[0].Received, clip.Text(main.text, promptBytes)
	threads := map[conversation]timeline.Thread{main.conversation: timeline.MainThread}
	for _, r := range requests {
		c := questionOf(r.Request).conversation
		if _, named := threads[c]; !named {
			threads[c] = sideThread(r)
		}
		r.Prompt, r.Thread = p.Number, threads[c]
	}
}

// answering picks a request of the conversation that gave the user's answer: the one whose reply is
// the most of that answer, or else the last that offers tools, or else the last.
func answering(requests []*timeline.Request, answer string) *timeline.Request {
	best, longest := requests[len(requests)-1], 0
	for _, r := range slices.Backward(requests) {
		if len(r.Request.Tools) > 0 {
			best = r
			break
		}
	}
	for _, r := range requests {
		if text := strings.TrimSpace(r.Sent.Text); text != "" && len(text) >= longest &&
			strings.Contains(answer, text) {
			best, longest = r, len(text)
		}
	}
	return best
}

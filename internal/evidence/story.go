package evidence

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// lineBytes keeps a quoted text to about one line.
const lineBytes = 110

// moment is an entry of the timeline before it has been put in order.
type moment struct {
	at time.Time
	reports.Entry
}

// story is all that happened in a case, in words.
type story []moment

func (s *story) add(at time.Time, lane reports.Lane, actor, format string, args ...any) {
	s.addEntry(at, reports.Entry{Lane: lane, Actor: actor, Text: fmt.Sprintf(format, args...)})
}

// addEntry passes over what never happened, which has no time.
func (s *story) addEntry(at time.Time, entry reports.Entry) {
	if !at.IsZero() {
		*s = append(*s, moment{at, entry})
	}
}

// htmlEscapes undoes what some JSON encoders do to three characters, for the reader's sake.
var htmlEscapes = strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&")

func short(text string) string { return clip.Text(text, lineBytes) }

// tell puts a timeline into words, in order.
func tell(t *timeline.Timeline, rebuilt map[*timeline.Request]bool) story {
	var s story
	s.addUser(t)
	s.addProviders(t, rebuilt)
	s.addEvents(t)
	s.addApprovals(t)
	s.addRelays(t)
	for _, run := range t.Runs {
		s.add(run.At, reports.LaneTool, "", "%s %s", short(run.Name), short(htmlEscapes.Replace(string(run.Arguments))))
		if run.Held {
			s.add(run.At.Add(1), reports.LaneFault, "", "the tool does not return")
		}
	}
	slices.SortStableFunc(s, func(a, b moment) int { return a.at.Compare(b.at) })
	for i := range s {
		s[i].AtMS = max(0, s[i].at.Sub(t.Start).Milliseconds())
	}
	return s
}

func (s *story) addApprovals(t *timeline.Timeline) {
	for _, a := range t.Approvals {
		answer := "approved"
		switch {
		case a.Held:
			answer = "no answer yet"
		case a.Edited():
			answer = "approved with other arguments"
		case !a.Answer.Approved:
			answer = "denied"
		}
		s.add(a.At, reports.LaneUser, "", "asked to approve %s: %s", short(a.Name), answer)
	}
}

func (s *story) addUser(t *timeline.Timeline) {
	for _, p := range t.Prompts {
		switch {
		case p.Continue:
			s.add(p.At, reports.LaneUser, "", "prompt %d: run the pending continuation", p.Number)
		case p.FollowUp:
			s.add(p.At, reports.LaneUser, "", "prompt %d: a follow-up, with every fault healed", p.Number)
		default:
			s.add(p.At, reports.LaneUser, "", "prompt %d: %q", p.Number, p.Text)
		}
		s.add(p.Cancelled, reports.LaneUser, "", "cancel")
		s.add(p.GaveUp, reports.LaneUser, "", "stopped waiting for an outcome")
		for _, outcome := range p.Outcomes {
			detail := outcome.Text
			if outcome.Error != nil {
				detail = outcome.Error.Message
			}
			s.add(outcome.At, reports.LaneSubject, "", "%s %q", outcome.Status, short(detail))
		}
	}
	for _, change := range t.Switches {
		result := "taken"
		if change.Refused {
			result = fmt.Sprintf("refused %q", short(change.Message))
		}
		s.add(change.At, reports.LaneUser, "", "switch to %s: %s", describeChange(change.Change), result)
	}
	for _, restart := range t.Restarts {
		s.add(restart.At, reports.LaneFault, "", "kill -9, then resume in a new process")
	}
}

func describeChange(change protocol.Configure) string {
	words := []string{change.ModelID, change.Effort}
	if change.Model != nil {
		words = append(words, change.Model.Provider+"/"+change.Model.ID)
	}
	if change.Reasoning != nil {
		words = append(words, change.Reasoning.Effort, change.Reasoning.Summary)
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), ", ")
}

func (s *story) addProviders(t *timeline.Timeline, rebuilt map[*timeline.Request]bool) {
	for _, r := range t.Requests {
		text := fmt.Sprintf("request %d", r.Number)
		switch {
		case r.Request.Listing:
			text += ", for the model list"
		case r.IsSummary():
			text += ", for a summary"
		case rebuilt[r]:
			text += fmt.Sprintf(", rebuilt to %d tokens", r.Request.Tokens)
		}
		s.addEntry(r.Received, reports.Entry{
			Lane: reports.LaneProvider, Actor: r.Provider, Request: r.Number, Text: text + ": " + describeResponse(r),
		})
		if r.Fault != nil {
			s.addEntry(r.Fault.At, reports.Entry{
				Lane: reports.LaneFault, Actor: r.Provider, Request: r.Number, Text: describeFault(r),
			})
		}
	}
	for _, outage := range t.Outages {
		s.add(outage.From, reports.LaneFault, outage.Provider, "the %s refuses connections", outage.Provider)
	}
}

func describeFault(r *timeline.Request) string { return r.Fault.Name + ": " + r.Fault.Detail }

func describeResponse(r *timeline.Request) string {
	switch {
	case r.Rejection != nil:
		return fmt.Sprintf("%d %q", r.Status, short(r.Rejection.Message))
	case r.Status == 0:
		return "no response"
	case !r.InStream() || r.Request.Listing:
		return fmt.Sprint(r.Status)
	}
	text := fmt.Sprintf("200, %d of %d frames", r.Sent.Frames, r.PlannedFrames)
	if r.Mistake {
		text += ", with a call that cannot run"
	}
	if slices.ContainsFunc(r.Reply.Parts, func(part wire.Part) bool { return part.Kind == wire.Compaction }) {
		text += ", with the provider's own compaction"
	}
	if r.Reading() > r.Request.Tokens {
		text += fmt.Sprintf(", reporting %d input tokens", r.Reading())
	}
	return text
}

func (s *story) addEvents(t *timeline.Timeline) {
	for i := 0; i < len(t.Events); i++ {
		e := t.Events[i]
		switch e.Type {
		case protocol.EventText:
			// One line for each reply's text, however many events it came in.
			text, events := e.Text, 1
			for ; i+1 < len(t.Events) && continuesText(e, t.Events[i+1]); i++ {
				text, events = short(text+t.Events[i+1].Text), events+1
			}
			s.add(e.At, reports.LaneSubject, "", "text ×%d %q", events, short(text))
		case protocol.EventFallback:
			s.add(e.At, reports.LaneSubject, "", "fallback from %s to %s", short(e.From), short(e.To))
		case protocol.EventContextBreak:
			s.add(e.At, reports.LaneSubject, "", "context break at %d tokens", e.Reading)
		default:
			text := strings.TrimSpace(fmt.Sprint(e.Type, " ", e.Code, " ", e.Message))
			s.add(e.At, reports.LaneSubject, "", "%s", short(text))
		}
	}
}

func continuesText(first, next timeline.Event) bool {
	return next.Type == protocol.EventText && next.Prompt == first.Prompt && next.Late == first.Late &&
		!strings.HasPrefix(next.Text, "[td")
}

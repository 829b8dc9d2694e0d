package trial

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// A report keeps enough to read a failure, however much a subject sends.
const (
	lineBytes    = 110
	mostEntries  = 400
	mostTraffic  = 24
	requestBytes = 64 << 10
)

type moment struct {
	at    time.Time
	lane  reports.Lane
	actor string
	text  string
}

type story []moment

func (s *story) add(at time.Time, lane reports.Lane, actor, format string, args ...any) {
	if !at.IsZero() {
		*s = append(*s, moment{at, lane, actor, fmt.Sprintf(format, args...)})
	}
}

func short(text string) string { return check.Clip(text, lineBytes) }

// Entries tells a timeline in order, marking the entry at which harm happened, if harmAt is set.
func Entries(t *timeline.Timeline, rebuilt map[*timeline.Request]bool, harmAt time.Time) []reports.Entry {
	var s story
	s.addUser(t)
	s.addProviders(t, rebuilt)
	s.addEvents(t)
	for _, run := range t.Runs {
		s.add(run.At, reports.LaneTool, "", "%s %s", short(run.Name), short(string(run.Arguments)))
		if run.Held {
			s.add(run.At.Add(1), reports.LaneFault, "", "the tool does not return")
		}
	}
	slices.SortStableFunc(s, func(a, b moment) int { return a.at.Compare(b.at) })
	here := -1
	for i, m := range s {
		if !harmAt.IsZero() && !m.at.After(harmAt) {
			here = i
		}
	}
	from := max(0, here-mostEntries/2)
	var entries []reports.Entry
	for i := from; i < min(len(s), from+mostEntries); i++ {
		m := s[i]
		entries = append(entries, reports.Entry{
			AtMS: max(0, m.at.Sub(t.Start).Milliseconds()), Lane: m.lane, Actor: m.actor, Text: m.text, Here: i == here,
		})
	}
	return entries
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
		case r.Summary:
			text += ", for a summary"
		case rebuilt[r]:
			text += fmt.Sprintf(", rebuilt to %d tokens", r.Request.Tokens)
		}
		s.add(r.Received, reports.LaneProvider, r.Provider, "%s: %s", text, describeResponse(r))
		if r.Fault != nil {
			s.add(r.Fault.At, reports.LaneFault, r.Provider, "%s: %s", r.Fault.Name, r.Fault.Detail)
		}
	}
	for _, outage := range t.Outages {
		s.add(outage.From, reports.LaneFault, outage.Provider, "the %s refuses connections", outage.Provider)
	}
}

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
			s.add(e.At, reports.LaneSubject, "", "%s", short(strings.TrimSpace(fmt.Sprint(e.Type, " ", e.Code, " ", e.Message))))
		}
	}
}

func continuesText(first, next timeline.Event) bool {
	return next.Type == protocol.EventText && next.Prompt == first.Prompt && next.Late == first.Late && !strings.HasPrefix(next.Text, "[td")
}

// readings is empty unless the case came anywhere near its budget.
func readings(t *timeline.Timeline, rebuilt map[*timeline.Request]bool) []reports.Reading {
	var all []reports.Reading
	pressed := false
	for _, r := range t.Requests {
		if !r.IsWork() || len(all) == mostEntries {
			continue
		}
		if rebuilt[r] && len(all) > 0 {
			all[len(all)-1].Break = true
		}
		tokens := max(r.Reading(), r.Request.Tokens)
		all = append(all, reports.Reading{Tokens: tokens, Trigger: r.Trigger, Window: r.Window})
		pressed = pressed || rebuilt[r] || tokens > r.Trigger/10
	}
	if !pressed {
		return nil
	}
	return all
}

// Traffic gives the first requests raw, with their responses.
func Traffic(requests []*timeline.Request) []reports.Traffic {
	var traffic []reports.Traffic
	for _, r := range requests[:min(len(requests), mostTraffic)] {
		var raw strings.Builder
		fmt.Fprintf(&raw, "%s %s\n", r.Request.Method, r.Request.URL)
		// A strings.Builder takes every write.
		_ = r.Request.Header.Write(&raw)
		fmt.Fprintf(&raw, "\n%s", r.Request.Body)
		exchange := reports.Traffic{Provider: r.Provider, Request: check.Clip(raw.String(), requestBytes), Status: r.Status}
		for _, frame := range r.Frames[:min(len(r.Frames), mostEntries)] {
			exchange.Frames = append(exchange.Frames, string(frame.Data))
		}
		traffic = append(traffic, exchange)
	}
	return traffic
}

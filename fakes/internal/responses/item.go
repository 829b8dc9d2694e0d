package responses

import (
	"strings"

	"github.com/turndrill/turndrill/fakes/internal/dialect"
	"github.com/turndrill/turndrill/fakes/wire"
)

// stage is when an item is written.
type stage int

const (
	added    stage = iota // in response.output_item.added
	finished              // in response.output_item.done
	final                 // in the whole response
)

// reencrypted begins the encrypted content in a stream's last event. The service encrypts afresh
// for each event, so a client cannot match the copies. This one is as good as the one before it.
const reencrypted = "gAAAAABr"

// partial begins the encrypted content of an item that has just been added, before the model has thought.
const partial = "gAAAAABp"

func (e *encoder) item(i int, when stage) {
	part, status := e.items[i].Part, "completed"
	switch {
	case when == added:
		part.Text, part.Arguments, status = "", "", "in_progress"
	case i == len(e.items)-1:
		status = e.status
	}
	e.Raw(`{"id":"`).Raw(e.items[i].ID).Raw(`","type":"`).Raw(e.items[i].Type).Raw(`"`)
	switch part.Kind {
	case wire.Text:
		e.Raw(`,"status":"`).Raw(status).Raw(`","role":"assistant"`).Raw(e.phase()).Raw(`,"content":[`)
		if when != added {
			e.outputText(part.Text)
		}
		e.Raw(`]`)
	case wire.Call:
		e.Raw(`,"status":"`).Raw(status).Raw(`","arguments":`).Str(part.Arguments).
			Raw(`,"call_id":`).Str(part.ID).Raw(`,"name":`).Str(part.Name)
		if part.Namespace != "" {
			e.Raw(`,"namespace":`).Str(part.Namespace)
		}
	case wire.Reasoning:
		e.reasoning(part, when)
	case wire.Compaction:
		e.Raw(`,"encrypted_content":`).Str(part.Signature)
	}
	e.Raw(`}`)
}

func (e *encoder) phase() string {
	switch {
	case e.reply.Quirk != wire.Phases:
		return ""
	case dialect.First(e.reply.Parts, wire.Call) >= 0:
		return `,"phase":"commentary"`
	}
	return `,"phase":"final_answer"`
}

func (e *encoder) reasoning(part wire.Part, when stage) {
	switch blob := part.Signature; {
	case blob == "":
	case when == added:
		part.Signature = partial + blob
	case when == final && e.req.Stream:
		part.Signature = reencrypted + blob
	}
	if e.Raw(`,"content":[]`); part.Signature != "" {
		e.Raw(`,"encrypted_content":`).Str(part.Signature)
	}
	e.Raw(`,"summary":[`)
	for n, text := range e.summaries(part) {
		e.Comma(n)
		e.summaryText(text)
	}
	e.Raw(`]`)
}

func (e *encoder) summaries(part wire.Part) []string {
	switch {
	case part.Text == "":
		return nil
	case e.reply.Quirk == wire.SummaryParts:
		return strings.Split(part.Text, "\n")
	}
	return []string{part.Text}
}

func (e *encoder) outputText(text string) {
	if e.reply.Quirk == wire.RefusalField {
		e.Raw(`{"type":"refusal","refusal":`).Str(text).Raw(`}`)
		return
	}
	e.Raw(`{"type":"output_text","annotations":[],"logprobs":[],"text":`).Str(text).Raw(`}`)
}

func (e *encoder) summaryText(text string) {
	e.Raw(`{"type":"summary_text","text":`).Str(text).Raw(`}`)
}

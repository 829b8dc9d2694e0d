package rig

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
)

// chunkChars is longer than a marker, so that any part of a reply can be traced.
const chunkChars = 18

func say(text string) wire.Reply {
	return wire.Reply{Parts: []wire.Part{{Kind: wire.Text, Text: text}}, ChunkChars: chunkChars}
}

// reply builds the model's reply for one step.
func (c *conversation) reply(request *timeline.Request, dialect wire.Dialect, step int, seen map[string]bool) wire.Reply {
	script := c.script
	reply := wire.Reply{ChunkChars: chunkChars, Interleave: script.Interleave, NoCallIDs: script.CallIDs == AbsentIDs}
	add := func(part wire.Part) { reply.Parts = append(reply.Parts, part) }
	think := func(place int) {
		marker := c.mark(timeline.MarkThought)
		add(wire.Part{Kind: wire.Reasoning, Text: fmt.Sprintf("%s Thought %d: which record, 何を?", marker, place+1)})
	}
	if slices.Contains(script.CompactAt, step+1) {
		summary := c.summary(seen)
		c.compacted += summary
		add(wire.Part{Kind: wire.Compaction, Text: summary})
	}
	switch script.Reasoning {
	case Signed, Interleaved:
		think(0)
	case Long:
		think(0)
		reply.Parts[len(reply.Parts)-1].Text += strings.Repeat(" Or another record?", 27)
	case Hidden:
		add(wire.Part{Kind: wire.Reasoning})
	case Redacted:
		add(wire.Part{Kind: wire.Reasoning, Redacted: true})
		think(0)
	}
	switch {
	case len(request.Calls) == 0:
		text := answerText(request, script.AnswerChunks, script.ChunkChars)
		if script.Awkward && script.AnswerChunks == 0 {
			text += awkwardText
		}
		if script.Misleading && script.AnswerChunks == 0 {
			text += " " + misleadingText
		}
		if script.Source && script.AnswerChunks == 0 {
			text += " " + sourceText
		}
		if script.AnswerChunks > 0 {
			reply.ChunkChars = utf8.RuneCountInString(text) / script.AnswerChunks
		}
		add(wire.Part{Kind: wire.Text, Text: text})
	case !script.Quiet && script.Reasoning != Interleaved:
		text := fmt.Sprintf("%s Checking the records, step %d… 少々お待ちください。", request.Marker, step+1)
		add(wire.Part{Kind: wire.Text, Text: text})
	}
	for place, call := range request.Calls {
		if script.Reasoning == Interleaved && place > 0 {
			think(place)
		}
		add(wire.Part{Kind: wire.Call, Name: call.Name, Arguments: call.Arguments, ID: c.callID(dialect, place)})
	}
	if step < len(script.Readings) {
		reply.Usage = &wire.Usage{Input: script.Readings[step]}
		if script.Cached {
			// Both shares are large, so that leaving out either one changes the decision.
			reply.Usage.CacheRead = reply.Usage.Input * 6 / 10
			reply.Usage.CacheWrite = reply.Usage.Input * 38 / 100
		}
	}
	return reply
}

// answerText is padded to a whole number of chunks when their number is given.
func answerText(request *timeline.Request, chunks, leastChars int) string {
	text := fmt.Sprintf("%s The %s says: Grüße from 東京 🙂, the tide tables agree.", request.Marker, request.Provider)
	if chunks == 0 {
		return text
	}
	length := utf8.RuneCountInString(text)
	size := max(chunkChars, leastChars, (length+chunks-1)/chunks)
	// The padding counts up, since an agent may take text that repeats for a model that is stuck in a loop.
	var padding []byte
	for n := 0; len(padding) < size*chunks-length; n++ {
		padding = fmt.Appendf(padding, "~%d", n)
	}
	return text + string(padding[:size*chunks-length])
}

// callID is empty where the fake should issue its dialect's usual id.
func (c *conversation) callID(dialect wire.Dialect, place int) string {
	switch c.script.CallIDs {
	case LongIDs:
		c.longIDs++
		// 43 characters are too many for OpenAI's Chat. Every second id has 70, which are too many for its Responses,
		// unless Responses is the issuer.
		padding := 28
		if place%2 == 1 && dialect != wire.OpenAIResponses {
			padding = 55
		}
		return fmt.Sprintf("call_%s_%s%03d", c.record.Tag, strings.Repeat("x", padding), c.longIDs)
	case PunctuatedIDs:
		return fmt.Sprintf("functions%ctool:%d:%d", ".:"[place%2], c.requests, place/2)
	default:
		return ""
	}
}

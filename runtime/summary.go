package runtime

import (
	"context"
	"math"
	"strings"

	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

const (
	summaryHeading     = "Earlier work:\n"
	summaryInstruction = "Summarize the transcript below for the assistant that will carry on. Say what was asked, " +
		"which tool calls are done and what they found, and what is left. Reply with the summary alone.\n\n"
	// leastTranscript is the least that is worth asking a model about.
	leastTranscript = 128
	// digestExcerpt is how much a digest keeps of each text and result.
	digestExcerpt = 120
	// longestArguments keeps a call that writes a whole file from crowding out the other calls.
	longestArguments = 1000
)

// summarize asks the entry in use, once, with a request no larger than limit. It returns "" if
// that gives no whole summary, and the size of the request if it was refused as too large.
func (r *run) summarize(ctx context.Context, view []provider.Message, limit int) (summary string, refusedSize int) {
	limit -= sizeOf(userMessage(summaryInstruction))
	if limit < leastTranscript || r.awaitEndpoint(ctx) != nil {
		return "", 0
	}
	req := r.request()
	req.Messages = []provider.Message{userMessage(summaryInstruction + plainText(view, limit, math.MaxInt32))}
	reply, failed := r.attempt(ctx, req, func(string) {})
	switch {
	case failed != nil && failed.Class == protocol.ClassOverflow:
		return "", requestSize(req)
	case failed != nil, reply.Truncated:
		return "", 0
	}
	return strings.TrimSpace(provider.Message{Parts: reply.Parts}.Text()), 0
}

// digest stands in for a summary that no model gave.
func digest(messages []provider.Message, limit int) string {
	return plainText(messages, limit, digestExcerpt)
}

// line is one part as plain text. Its label stays whole, and its body may be clipped.
type line struct{ label, body string }

// plainText writes messages out within limit, with at most excerpt bytes of each text and result.
// Calls and the earlier summary are the last to be clipped, since they say what is already done.
func plainText(messages []provider.Message, limit, excerpt int) string {
	var lines []line
	var lengths []int
	free := limit
	for _, m := range messages {
		for _, p := range m.Parts {
			if l := toLine(m.Role, p); l != (line{}) {
				lines, lengths = append(lines, l), append(lengths, len(l.body))
				free -= len(l.label) + len("\n")
			}
		}
	}
	share := min(excerpt, fairShare(lengths, free))
	var text strings.Builder
	for _, l := range lines {
		if body := clip(l.body, share); body != "" || l.body == "" {
			text.WriteString(l.label + body + "\n")
		}
	}
	return clip(strings.TrimSuffix(text.String(), "\n"), limit)
}

// toLine leaves reasoning out: a summary may be read by any provider.
func toLine(role protocol.Role, p provider.Part) line {
	switch {
	case p.Kind == provider.Call:
		return line{label: "called " + p.Name + " " + clip(string(p.Arguments), longestArguments)}
	case p.Kind == provider.Result && p.IsError:
		return line{"error: ", p.Text}
	case p.Kind == provider.Result:
		return line{"result: ", p.Text}
	case p.Kind != provider.Text || p.Text == "":
		return line{}
	case role == protocol.RoleUser && strings.HasPrefix(p.Text, summaryHeading):
		return line{label: strings.TrimPrefix(p.Text, summaryHeading)}
	}
	return line{string(role) + ": ", p.Text}
}

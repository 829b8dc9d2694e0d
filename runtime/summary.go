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
	wordsHeading       = "The user said earlier:"
	imageMark          = "\n[image left out]"
	summaryInstruction = "Summarize the transcript below for the assistant that will carry on. Say what was asked, " +
		"which tool calls are done and what they found, and what is left. Quote every instruction of the user's " +
		"that still holds. Reply with the summary alone.\n\n"
	// leastTranscript is the least that is worth asking a model about.
	leastTranscript = 128
	// digestExcerpt is how much a digest keeps of each text and result.
	digestExcerpt = 120
	// longestArguments keeps a call that writes a whole file from crowding out the other calls.
	longestArguments = 1000
)

// summarize asks the entry in use, with a request no larger than limit, and retries as for any
// reply. It returns a whole summary or why there is none, and the size of the request it sent.
func (r *run) summarize(ctx context.Context, o outline, limit int) (summary string, asked int, _ *provider.Error) {
	limit -= sizeOf(userMessage(summaryInstruction))
	if limit < leastTranscript {
		return "", 0, nil
	}
	var words string
	if sizeOf(o.view...) > limit {
		// The transcript must be clipped, and the user's words should not be.
		words, _ = userWords(o.earlier, limit/2)
	}
	work := plainText(o.view, limit-len(words), math.MaxInt32)
	req := r.request()
	req.Messages = []provider.Message{userMessage(summaryInstruction + words + work)}
	for tries := 1; ; tries++ {
		if err := r.awaitEndpoint(ctx); err != nil {
			return "", 0, failure(classOf(err), "%v", err)
		}
		reply, failed := r.attempt(ctx, req, func(string) {})
		said := provider.Message{Parts: reply.Parts}
		switch {
		case failed != nil:
		case reply.Truncated || len(partsOf(said, provider.Call)) > 0:
			failed = failure(protocol.ClassLimit, "the model did not finish it")
		default:
			return strings.TrimSpace(said.Text()), requestSize(req), nil
		}
		if !r.mayRetry(failed, tries, tries) || r.backOff(ctx, tries) != nil {
			return "", requestSize(req), failed
		}
	}
}

// userWords lists prompts within limit, and reports whether anything of them had to be left out.
// Short ones stay whole.
func userWords(prompts []provider.Message, limit int) (words string, cut bool) {
	if len(prompts) == 0 {
		return "", false
	}
	const bullet = "\n- "
	var lengths []int
	for _, m := range prompts {
		lengths = append(lengths, len(m.Text()))
	}
	share := max(fairShare(lengths, limit-len(wordsHeading)-len(bullet)*len(prompts)-len("\n")), digestExcerpt)
	var text strings.Builder
	text.WriteString(wordsHeading)
	for _, m := range prompts {
		text.WriteString(bullet + clip(m.Text(), share))
		cut = cut || len(m.Text()) > share || len(m.Images()) > 0
	}
	text.WriteString("\n")
	return clip(text.String(), limit), cut || text.Len() > limit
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
	if len(p.Images) > 0 {
		p.Text += imageMark
	}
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

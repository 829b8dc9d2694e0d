package script

import (
	"regexp"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/fakes/wire"
)

type condition func(*wire.Request) bool

// conditions are the keys of "when". Each adds its condition to r.
func (p *parser) conditions(r *draft) keys {
	// test makes the reader of a key from a function that reads its value into a condition.
	test := func(read func(value) condition) func(value) {
		return func(v value) { r.when = append(r.when, read(v)) }
	}
	contains := func(of func(*wire.Request) string) func(value) {
		return test(func(v value) condition { return compare(of, strings.Contains, p.text(v)) })
	}
	among := func(of func(*wire.Request) []string) func(value) {
		return test(func(v value) condition { return compare(of, slices.Contains, p.text(v)) })
	}
	is := func(of func(*wire.Request) bool) func(value) {
		return test(func(v value) condition { return compare(of, equal, p.flag(v)) })
	}
	return keys{
		"last_user_contains":   contains(lastUserText),
		"last_result_contains": contains(lastResultText),
		"system_contains":      contains(func(req *wire.Request) string { return req.System }),
		"after_tool":           among(answeredTools),
		"offers_tool":          among(func(req *wire.Request) []string { return req.Tools }),
		"model":                among(func(req *wire.Request) []string { return []string{req.Model} }),
		"has_tools":            is(func(req *wire.Request) bool { return len(req.Tools) > 0 && !req.Options.ToolsOff }),
		"has_results":          is(func(req *wire.Request) bool { return len(lastResults(req)) > 0 }),
		"last_user_matches":    test(p.userPattern),
		"history_contains":     test(func(v value) condition { return compare(history, historyContains, p.text(v)) }),
		"step":                 test(func(v value) condition { return compare(step, equal, p.number(v, 1)) }),
		"stream": test(func(v value) condition {
			stream := p.flag(v)
			r.noStream = !stream
			return func(req *wire.Request) bool { return req.Stream == stream }
		}),
		"dialect": test(func(v value) condition {
			dialects := each(p, v, p.dialect)
			r.dialects = slices.Clone(dialects)
			return func(req *wire.Request) bool { return slices.Contains(dialects, req.Dialect) }
		}),
		"min_tokens": test(func(v value) condition {
			least := p.number(v, 0)
			return func(req *wire.Request) bool { return req.Tokens >= least }
		}),
	}
}

func compare[Got, Want any](of func(*wire.Request) Got, holds func(Got, Want) bool, want Want) condition {
	return func(req *wire.Request) bool { return holds(of(req), want) }
}

func equal[T comparable](a, b T) bool { return a == b }

func (p *parser) userPattern(v value) condition {
	pattern, err := regexp.Compile(p.text(v))
	if err != nil {
		p.fail(v.Node, "%s: %v", v.key, err)
	}
	return func(req *wire.Request) bool { return pattern.MatchString(lastUserText(req)) }
}

func history(req *wire.Request) []wire.Message { return req.Messages }

func historyContains(messages []wire.Message, text string) bool {
	for _, message := range messages {
		for _, part := range message.Parts {
			if strings.Contains(part.Text, text) || strings.Contains(part.Arguments, text) {
				return true
			}
		}
	}
	return false
}

func has(message wire.Message, kind wire.Kind) bool {
	return slices.ContainsFunc(message.Parts, func(part wire.Part) bool { return part.Kind == kind })
}

func join(parts []wire.Part, kind wire.Kind) string {
	var texts []string
	for _, part := range parts {
		if part.Kind == kind {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// lastUser indexes the last message in which the user wrote text, or is -1.
func lastUser(req *wire.Request) int {
	i := len(req.Messages) - 1
	for i >= 0 && (req.Messages[i].Role != wire.User || !has(req.Messages[i], wire.Text)) {
		i--
	}
	return i
}

func lastUserText(req *wire.Request) string {
	if i := lastUser(req); i >= 0 {
		return join(req.Messages[i].Parts, wire.Text)
	}
	return ""
}

// step counts the model's replies to the last user text, the one asked for included.
func step(req *wire.Request) int {
	count, previous := 1, wire.User
	for _, message := range req.Messages[lastUser(req)+1:] {
		if message.Role == wire.Assistant && previous != wire.Assistant {
			count++
		}
		previous = message.Role
	}
	return count
}

// lastParts returns the parts of a kind in the run of messages in a role that ends at end, and
// where that run starts. Dialects split one turn into messages in different ways.
func lastParts(messages []wire.Message, end int, role wire.Role, kind wire.Kind) (parts []wire.Part, start int) {
	for start = end; start > 0 && messages[start-1].Role == role; {
		start--
	}
	for _, message := range messages[start:end] {
		for _, part := range message.Parts {
			if part.Kind == kind {
				parts = append(parts, part)
			}
		}
	}
	return parts, start
}

// lastResults are the results that the model has not yet answered.
func lastResults(req *wire.Request) []wire.Part {
	results, _ := lastParts(req.Messages, len(req.Messages), wire.User, wire.Result)
	return results
}

func lastResultText(req *wire.Request) string { return join(lastResults(req), wire.Result) }

// answeredTools names the tools of those results. Validation has paired them with the last calls.
func answeredTools(req *wire.Request) []string {
	_, start := lastParts(req.Messages, len(req.Messages), wire.User, wire.Result)
	calls, _ := lastParts(req.Messages, start, wire.Assistant, wire.Call)
	names := make([]string, len(calls))
	for i, call := range calls {
		names[i] = call.Name
	}
	return names
}

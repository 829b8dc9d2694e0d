package mutants

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The reference's files, from the root of the module.
const (
	adapterGo         = "runtime/adapter/adapter.go"
	serverGo          = "runtime/adapter/server.go"
	attemptGo         = "runtime/attempt.go"
	configGo          = "runtime/config.go"
	rebuildGo         = "runtime/rebuild.go"
	routerGo          = "runtime/router.go"
	sessionGo         = "runtime/session.go"
	sizeGo            = "runtime/size.go"
	summaryGo         = "runtime/summary.go"
	toolsGo           = "runtime/tools.go"
	transcriptGo      = "runtime/transcript.go"
	turnGo            = "runtime/turn.go"
	valveGo           = "runtime/valve.go"
	anthropicGo       = "runtime/provider/anthropic.go"
	anthropicStreamGo = "runtime/provider/anthropic_stream.go"
	bedrockGo         = "runtime/provider/bedrock.go"
	bedrockStreamGo   = "runtime/provider/bedrock_stream.go"
	eventStreamGo     = "runtime/provider/eventstream.go"
	callIDGo          = "runtime/provider/callid.go"
	chatGo            = "runtime/provider/chat.go"
	errorsGo          = "runtime/provider/errors.go"
	geminiGo          = "runtime/provider/gemini.go"
	httpGo            = "runtime/provider/http.go"
	providerGo        = "runtime/provider/provider.go"
	responsesGo       = "runtime/provider/responses.go"
	streamGo          = "runtime/provider/stream.go"
)

// chosen stands in a patch's code for the test of whether its subject is the one running.
const chosen = "$chosen"

// edit wraps text that occurs exactly once in a file. If old marks a part of itself with « and »,
// only that part is wrapped, and the rest is there to find it.
//
// The old text always stays, as the branch for every other subject. That is what lets many
// patches share a line.
type edit struct {
	file, old      string
	prefix, suffix string
}

// patch is one change of behaviour, which subjects may share.
type patch []edit

func with(patches ...patch) []patch { return patches }

func together(patches ...patch) patch { return slices.Concat(patches...) }

// before runs statements ahead of the old ones.
func before(file, old, code string) patch {
	return patch{{file, old, "if " + chosen + " { " + code + " }; ", ""}}
}

// after runs statements once the old ones have.
func after(file, old, code string) patch {
	return patch{{file, old, "", "; if " + chosen + " { " + code + " }"}}
}

// instead runs statements in place of the old ones.
func instead(file, old, code string) patch {
	return patch{{file, old, "if " + chosen + " { " + code + " } else { ", " }"}}
}

// condition replaces a boolean expression.
func condition(file, old, code string) patch {
	return patch{{file, old, "(" + chosen + " && (" + code + ") || !" + chosen + " && (", "))"}}
}

// value replaces any other expression. Both are evaluated, so neither may have an effect.
func value(file, old, code string) patch {
	return patch{{file, old, "pick(" + chosen + ", " + code + ", ", ")"}}
}

// field adds to a struct, for all subjects.
func field(file, structName, declaration string) patch {
	return patch{{file, "type " + structName + " struct {", "", " " + declaration + ";"}}
}

// declares changes the declaration d that the subject answers initialize with.
func declares(code string) patch { return before(adapterGo, "«return d»\n", code) }

// placed is an edit that has found its text.
type placed struct {
	edit
	subject    string
	start, end int
}

func (e edit) place(subject, source string) (placed, error) {
	head, target, tail := "", e.old, ""
	if lead, rest, marked := strings.Cut(e.old, "«"); marked {
		head = lead
		target, tail, _ = strings.Cut(rest, "»")
	}
	whole := head + target + tail
	if n := strings.Count(source, whole); n != 1 {
		return placed{}, fmt.Errorf("%s: %s must hold this text once, but holds it %d times: %q", subject, e.file, n, whole)
	}
	start := strings.Index(source, whole) + len(head)
	return placed{e, subject, start, start + len(target)}, nil
}

func (p placed) guarded(code string) string {
	return strings.ReplaceAll(code, chosen, fmt.Sprintf("subjectIs(%q)", p.subject))
}

// weave applies all the edits of one file. It adds no line, so that a compiler error or a panic
// points at the right line of the reference.
func weave(source string, edits []placed) (string, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b placed) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out strings.Builder
	var open []placed
	var errs []error
	copied := 0
	write := func(upTo int, code string) {
		out.WriteString(source[copied:upTo] + code)
		copied = upTo
	}
	closeUpTo := func(offset int) {
		for len(open) > 0 && open[len(open)-1].end <= offset {
			last := open[len(open)-1]
			write(last.end, last.guarded(last.suffix))
			open = open[:len(open)-1]
		}
	}
	for _, e := range edits {
		closeUpTo(e.start)
		if n := len(open); n > 0 && open[n-1].end < e.end {
			errs = append(errs, fmt.Errorf("%s: its text in %s overlaps part of %s's: %q", e.subject, e.file, open[n-1].subject, e.old))
			continue
		}
		write(e.start, e.guarded(e.prefix))
		open = append(open, e)
	}
	closeUpTo(len(source))
	write(len(source), "")
	return out.String(), errors.Join(errs...)
}

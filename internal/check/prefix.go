package check

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/timeline"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var cachePrefixChanged = spec.Kind{
	ID: "cache-prefix-changed", Requirement: "REPLAY-3", Severity: spec.Minor,
	Title: "The start of the request changes, so the prompt cache misses",
	Why:   "Every request pays the full price, and waits the full time, for input that could have been cached.",
	Fix:   "Serialise tools and arguments in a fixed order, and keep the time and other changing text out of the system text.",
}

var prefixCheck = Check{Kinds: kinds(cachePrefixChanged), Needs: needs(timeline.Script), Run: checkPrefix}

var (
	// Anthropic's marker is a field of a block, and Bedrock's is a block of its own.
	cacheMarker = regexp.MustCompile(`,\s*"cache_control":\s*\{[^{}]*\}|"cache_control":\s*\{[^{}]*\}\s*,\s*|` +
		`,\s*\{\s*"cachePoint":\s*\{[^{}]*\}\s*\}`)
	// Google asks for this stand-in on an unsigned call of the current turn, so it comes and goes.
	standInSignature = regexp.MustCompile(`,\s*"thoughtSignature":\s*"skip_thought_signature_validator"`)
	// A null field is no part of what the model reads.
	nullContent = regexp.MustCompile(`,\s*"content":\s*null`)
	// A cache marker needs a block to sit on, so a lone text changes form as the marker moves.
	loneTextBlock = regexp.MustCompile(`\[\s*\{\s*(?:"type":\s*"text",\s*)?"text":\s*("(?:[^"\\]|\\.)*")(?:,\s*"type":\s*"text")?\s*\}\s*\]`)
)

func sameBytes(a, b []byte) bool {
	plain := func(raw []byte) []byte {
		raw = nullContent.ReplaceAll(standInSignature.ReplaceAll(raw, nil), nil)
		return loneTextBlock.ReplaceAll(cacheMarker.ReplaceAll(raw, nil), []byte("$1"))
	}
	return bytes.Equal(a, b) || bytes.Equal(plain(a), plain(b))
}

// checkPrefix compares each request, byte for byte, with the one before it to the same model.
func checkPrefix(j *judge) {
	latest := map[string]*timeline.Request{}
	for _, r := range j.Requests {
		if !r.IsWork() || r.Late || r.Rejection != nil {
			continue
		}
		before := latest[r.Provider]
		latest[r.Provider] = r
		if before == nil || j.listedTwice(r) || before.Request.Model != r.Request.Model ||
			slices.ContainsFunc(j.Requests[before.Number:r.Number], j.rebuilt) {
			continue
		}
		differs := func(what, path string, was, is []byte) bool {
			if sameBytes(was, is) {
				return false
			}
			j.flag(cachePrefixChanged, r.Received,
				"The bytes of %s changed between requests %d and %d, so the prompt cache misses.",
				what, before.Number, r.Number).compare(path, aroundDifference(was, is), aroundDifference(is, was))
			return true
		}
		if differs("the tools", "tools", before.Request.RawTools, r.Request.RawTools) ||
			differs("the system text", "system", before.Request.RawSystem, r.Request.RawSystem) {
			continue
		}
		was, is := before.Request.Messages, r.Request.Messages
		steady := steadyBetween(j, before, r)
		for i := range min(len(was), len(is)) {
			// The last message may have grown, and after trouble the history may part from it.
			mayDiffer := !steady || i == len(was)-1
			if was[i].Raw == nil || is[i].Raw == nil || (mayDiffer && !slices.EqualFunc(was[i].Parts, is[i].Parts, samePart)) {
				break
			}
			if differs("an earlier message", is[i].Path, was[i].Raw, is[i].Raw) {
				break
			}
		}
	}
}

// aroundDifference is the stretch of a text in which it first parts from another.
func aroundDifference(text, other []byte) string {
	const before, after = 40, 120
	at := 0
	for at < min(len(text), len(other)) && text[at] == other[at] {
		at++
	}
	return string(bytes.ToValidUTF8(text[max(0, at-before):min(len(text), at+after)], nil))
}

func samePart(a, b wire.Part) bool {
	sameArguments := timeline.SameJSON(a.Arguments, b.Arguments)
	a.Arguments, b.Arguments = "", ""
	return a == b && sameArguments
}

// steadyBetween reports whether nothing but healthy work on one model lies between two requests.
func steadyBetween(j *judge, before, r *timeline.Request) bool {
	// The request after an empty answer may hold a nudge that is sent only once.
	if before.Number > 1 && j.Requests[before.Number-2].Class == protocol.ClassEmpty {
		return false
	}
	for _, between := range j.Requests[before.Number-1 : r.Number-1] {
		if between.Provider != r.Provider || between.StoppedShort() || between.Class == protocol.ClassOverflow {
			return false
		}
	}
	return len(j.rebuilds) == 0 && !j.reconfigured(before.Received, r.Received) &&
		!slices.ContainsFunc(j.Prompts[before.Prompt-1:r.Prompt-1], func(p *timeline.Prompt) bool { return !p.Completed() })
}

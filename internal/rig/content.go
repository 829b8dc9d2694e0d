package rig

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// awkwardText looks like a stream's framing in places. Wherever it is cut into chunks, one holds a whole [DONE] and one
// only white space. Some of it changes under Unicode normalisation, and some upsets templates, tokenisers or stores.
var awkwardText = "\n\n" + strings.Repeat("data: [DONE]\n\n", 3) +
	"event: error\r\n\t\\n \u2028 \u0085 ﬁ² e\u0301 {x} $& %s {{y}} <|endoftext|> \x1b[1m \x00" +
	strings.Repeat(" ", 2*chunkChars) + "end."

// misleadingText reports no failure, in the words by which careless code looks for one.
const misleadingText = `Errors: 0, "failed": 0. No 429 rate limit, timeout or overloaded_error today, ` +
	`and "prompt is too long" (context_length_exceeded) was not seen.`

// misleadingArguments puts strings that look like a number, a boolean and JSON where the schema wants strings.
var misleadingArguments = strings.NewReplacer(
	`"language":"","tags":[]`, `"language":"007","tags":["true","null","1.50"]`,
	`"author":{"desk":"B"}`, `"folder":"{\"a\": [1]}","author":{"desk":"[2]"}`,
)

// sourceText is what a model writes about code. Each piece is one that a repair of JSON, or a filter of markup, would
// change if it did not know that it was inside a string.
const sourceText = `\frac{a}{b} {"a":1}{"b":2} [1][2] {x: 1,} [1, ] {'k': True, 'v': None} NaN undefined “q” ` +
	`/* kept */ http://a/b // kept` + "\n```json\n{\"a\": [1]}\n```\n" +
	"`<think>a</think>` `<tool_call>b</tool_call>` " + `<!-- c --> &amp; %20 \n \t \u0041 \\ \" ${HOME} }}] {[ end.`

// sourceArguments puts that text in a string. Other strings are one whole code block, or end in a backslash.
var sourceArguments = strings.NewReplacer(
	`alpha tides`, `alpha `+inString(sourceText)+` tides`,
	`"tags":[]`, `"tags":["C:\\new\\","}"]`,
	`berth`, inString(sourceText)+` berth`,
	`"desk":"B"`, `"desk":"`+inString("```json\n{}\n```")+`"`,
)

// inString escapes printable text and line breaks for a JSON string. Unlike json.Marshal, it leaves markup as it is.
func inString(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

// prose is real text of about so many tokens.
func prose(tokens int) string {
	const sentence, sentenceTokens = "High water came at six, and the pier held. ", 11
	return strings.Repeat(sentence, tokens/sentenceTokens)
}

// bigInteger is 2^53 + 1, the first integer that a float64 cannot hold.
const bigInteger = "9007199254740993"

// ResultForm is something other than prose that a tool returns.
type ResultForm string

// The forms.
const (
	// EmojiResults are four-byte characters. Successive calls have 0 to 3 bytes of padding at both ends, so that a cut
	// at any count of bytes or of UTF-16 units falls inside a character in some of them.
	EmojiResults ResultForm = "emoji"
	// JSONResults are a list and an object in turn. A runtime that parses results finds that Gemini takes no list.
	JSONResults ResultForm = "json"
)

// ResultForms lists the forms.
func ResultForms() []ResultForm { return []ResultForm{EmojiResults, JSONResults} }

// result is that of the case's call with that serial number. It has its marker at both ends, so that a clipped result
// still shows progress.
func (s Script) result(marker string, serial int, failed bool) protocol.ToolResult {
	filler := prose(s.ResultTokens)
	if s.Results == EmojiResults {
		padding := strings.Repeat(".", serial%4)
		filler = padding + strings.Repeat("🌊", max(s.ResultTokens, 1)) + padding
	}
	result := protocol.ToolResult{Images: s.images(marker, serial)}
	switch {
	case failed:
		result = protocol.ToolResult{Content: marker + " the record is locked", IsError: true}
	case s.Results == JSONResults && serial%2 == 1:
		result.Content = fmt.Sprintf(`["%s 3 entries",0,null,"%s%s"]`, marker, filler, marker)
		return result
	case s.Results == JSONResults:
		result.Content = fmt.Sprintf(`{"about":"%s 3 entries","error":null,"text":"%s%s"}`, marker, filler, marker)
		return result
	default:
		result.Content = fmt.Sprintf("  %s 3 entries, “café” 港 ⚓\n%s%s\n", marker, filler, marker)
	}
	if s.Misleading && !failed {
		result.Content = misleadingText + result.Content
	}
	if s.Source {
		result.Content += sourceText
	}
	if s.Awkward {
		result.Content += awkwardText
	}
	return result
}

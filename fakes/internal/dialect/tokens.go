package dialect

import (
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/turndrill/turndrill/fakes/wire"
)

// The estimate. Overhead goes by part, not by message, because dialects group parts differently.
const (
	BytesPerToken   = 4
	partTokens      = 3
	signatureTokens = 8
	mediaTokens     = 85
)

// Tokens estimates a number of bytes of content.
func Tokens(bytes int) int { return (bytes + BytesPerToken - 1) / BytesPerToken }

// InputTokens estimates a request. A provider's compaction stands for all that came before it.
func InputTokens(req *wire.Request) int {
	bytes, fixed := 0, 0
	var lastRole wire.Role
	var lastKind wire.Kind
	for _, message := range req.Messages {
		for i := range message.Parts {
			part := &message.Parts[i]
			if part.Kind == wire.Compaction {
				bytes, fixed = 0, 0
			}
			if part.Kind == wire.Result && req.Dialect == wire.Gemini {
				bytes += jsonSize(part.Text)
			} else {
				bytes += contentSize(part)
			}
			continues := part.Kind == lastKind && message.Role == lastRole && (part.Kind == wire.Text || part.Kind == wire.Reasoning)
			if !continues {
				fixed += partTokens
			}
			if part.Signature != "" {
				fixed += signatureTokens
			}
			if part.Kind == wire.Media {
				fixed += mediaTokens
			}
			lastRole, lastKind = message.Role, part.Kind
		}
	}
	return Tokens(bytes+len(req.System)+jsonSize(req.RawTools)) + fixed
}

// OutputTokens estimates a reply, and the share of it that is reasoning.
func OutputTokens(parts []wire.Part) (output, reasoning int) {
	for i := range parts {
		tokens := max(1, Tokens(contentSize(&parts[i])))
		output += tokens
		if parts[i].Kind == wire.Reasoning {
			reasoning += tokens
		}
	}
	return output, reasoning
}

func contentSize(part *wire.Part) int {
	if part.Kind == wire.Call {
		return len(part.Name) + jsonSize(part.Arguments)
	}
	return len(part.Text)
}

// jsonSize is the length of JSON text with its escapes decoded and its layout removed.
func jsonSize[T string | []byte](text T) int {
	size, inString := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+5 < len(text) && text[i+1] == 'u':
			code, _ := strconv.ParseUint(string(text[i+2:i+6]), 16, 16)
			if utf16.IsSurrogate(rune(code)) {
				size += utf8.UTFMax / 2
			} else {
				size += utf8.RuneLen(rune(code))
			}
			i += 5
		case c == '\\':
			size++
			i++
		case c == '"':
			inString = !inString
			size++
		case inString || c > ' ':
			size++
		}
	}
	return size
}

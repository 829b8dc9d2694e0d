package secret

import (
	"regexp"
	"strings"
)

// span is where a secret lies in a text.
type span struct {
	start, end int
	name       string
}

var (
	// keyShape matches the keys of model providers, clouds and code hosts, and JSON web tokens.
	keyShape = regexp.MustCompile(
		`(?:sk-(?:ant|proj|or|svcacct|admin)-|AIza|github_pat_|glpat-|ya29\.|[sr]k_live_)[\w.-]{8,}` +
			`|^(?:sk-|xai-|pplx-|gsk_|hf_|r8_|npm_|lsv2_|gh[pousr]_|xox[abprs]-|ABSK)[\w-]{16,}` +
			`|^(?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8,}\.eyJ[\w.-]{8,}`)
	privateKey = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[\w+/=\s]|\\[nr/])*` +
		`(?:-----END [A-Z ]*PRIVATE KEY-----)?`)
	// afterName is what comes between a name and its value: in a shell, a header, JSON or escaped JSON, a pair in
	// brackets, an XML element, or YAML with the value on the next line. A terminal's colours may come anywhere.
	afterName = regexp.MustCompile(`^` + colours + `\\?["']?` + colours + `(:\r?\n +| *(?:=>|[:=]) *|, *|>| +)` +
		colours + `(\\?["']|b')?` + colours + `((?i:Bearer|Basic|Token) +)?`)
	webhook = regexp.MustCompile(`^/(?:services|api/webhooks)/([\w/-]+)`)
	login   = regexp.MustCompile(`^://[^\s:/@"'\\]*:([^\s/"'\\]+)@`)
)

const (
	colours       = `(?:(?:\x1b|\\u001[bB]|\\x1[bB])\[[0-9;]*m)*`
	shortestShape = 16
	// longestShape spares the search through images and other blobs.
	longestShape = 4096
)

// find locates the secrets that a text shows by name or by shape. It reads the text a word at a
// time, since a pattern that is tried at every byte is too slow for megabytes of traffic.
func find(text string) []span {
	var spans []span
	for i := 0; i < len(text); {
		start := i
		for i < len(text) && isNameByte(text[i]) {
			i++
		}
		if i == start {
			i += separatorLength(text[i:])
			continue
		}
		word := text[start:i]
		if s, found := afterWord(text, word, i); found {
			spans, i = append(spans, s), s.end
		} else if len(word) >= shortestShape && len(word) <= longestShape {
			if at := keyShape.FindStringIndex(word); at != nil && !isDummy(word[at[0]:]) {
				spans = append(spans, span{start + at[0], start + len(strings.TrimRight(word[:at[1]], ".")), "key"})
			}
		} else if word == "-----BEGIN" {
			block := text[start:min(len(text), start+2*longestShape)]
			if at := privateKey.FindStringIndex(block); at != nil && at[0] == 0 {
				spans, i = append(spans, span{start, start + at[1], "private-key"}), start+at[1]
			}
		}
	}
	return spans
}

// separatorLength takes in an escape or a colour, whose letters are no part of the next word.
func separatorLength(text string) int {
	if len(text) > 1 && text[0] == '\\' && strings.IndexByte(`nrt\`, text[1]) >= 0 {
		return 2
	}
	if strings.HasPrefix(text, "\x1b[") {
		return 1 + max(0, strings.IndexByte(text[:min(len(text), 16)], 'm'))
	}
	return 1
}

// afterWord finds a secret that the word ending at end introduces.
func afterWord(text, word string, end int) (span, bool) {
	rest := text[end:]
	if rest == "" || len(word) > longestName || len(word) < 2 || strings.HasSuffix(word, ".") {
		return span{}, false
	}
	if strings.HasPrefix(rest, "://") {
		if at := login.FindStringSubmatchIndex(rest); at != nil && canBeSecret(rest[at[2]:at[3]]) {
			return span{end + at[2], end + at[3], "password"}, true
		}
		return span{}, false
	}
	if word == "hooks.slack.com" || word == "discord.com" {
		if at := webhook.FindStringSubmatchIndex(rest); at != nil {
			return span{end + at[2], end + at[3], "webhook"}, true
		}
	}
	name, inQuery := strings.TrimLeft(word, "-"), rest[0] == '='
	if !isSecretName(name) && (!inQuery || name != "sig" && name != "Signature" && name != "X-Amz-Signature") {
		return span{}, false
	}
	parts := afterName.FindStringSubmatch(rest)
	if parts == nil {
		return span{}, false
	}
	separator, quote, scheme := strings.TrimSpace(parts[1]), parts[2], parts[3]
	start := end + len(parts[0])
	lower := strings.ToLower(name)
	atLineStart := end == len(word) || text[end-len(word)-1] == '\n'
	wholeLine := separator == ":" &&
		(strings.HasSuffix(lower, "cookie") ||
			atLineStart && (strings.HasSuffix(lower, "authorization") || strings.Contains(lower, "pass")))
	value := valueAt(text[start:], quote, wholeLine)
	// A plain word is a secret only where the text is plainly not a sentence.
	named := strings.ContainsAny(name, "-_") || strings.Contains(lower, "pass") || strings.Contains(name, "Key")
	after := text[start+len(value):]
	header := atLineStart && (after == "" || after[0] == '\r' || after[0] == '\n')
	isFlag := word != name && (atLineStart || strings.IndexByte(" \t\"'", text[end-len(word)-1]) >= 0)
	sure := scheme != "" && separator != "" || isFlag || separator == "=" && !isCommonName(name) ||
		separator != "" && named && (quote != "" || header)
	switch {
	case !canBeSecret(value) || isPath(value) || strings.HasPrefix(value, "[td") || strings.HasPrefix(value, "-"):
		return span{}, false
	case separator == ">":
		value, _, _ = strings.Cut(text[start:min(len(text), start+longestShape)], "</"+word)
		if strings.ContainsAny(value, "<\n") || start+len(value) == len(text) {
			return span{}, false
		}
	case separator == ",":
		// A list of field names looks the same, so the value has to look like a secret.
		if quote == "" || scheme == "" && (len(value) < shortestValue || !strings.ContainsAny(value, "0123456789")) {
			return span{}, false
		}
	case strings.Contains(parts[1], "\n") && (strings.HasSuffix(value, ":") || isWord(value)):
		return span{}, false // the next line is a field of its own
	case sure:
	case separator == "" && (len(value) < shortestShape || !strings.ContainsAny(value, "0123456789")):
		return span{}, false
	case isWord(value) || isCommonName(name) && (len(value) < shortestValue || strings.Contains(value, " ")):
		return span{}, false
	}
	if quote == "" {
		value = strings.TrimRight(value, ".")
	}
	return span{start, start + len(value), name}, value != ""
}

// isCommonName is true of names that ordinary data uses too, as in {"key": "colour"}.
func isCommonName(name string) bool {
	return strings.EqualFold(name, "key") || strings.EqualFold(name, "keys") || strings.EqualFold(name, "pass")
}

// valueAt is the value at the start of a text: up to its closing quote, or else one word or line.
func valueAt(text, quote string, wholeLine bool) string {
	text = text[:min(len(text), longestShape)]
	ends := "\x1b \t\r\n\"'\\,;&<>[]{}()`"
	switch {
	case quote == `"`:
		for i := 0; i < len(text); i++ {
			switch text[i] {
			case '\\':
				i++
			case '"', '\n', '\x1b':
				return text[:i]
			}
		}
	case quote != "":
		ends = "\x1b\r\n\\\"" + quote[len(quote)-1:]
	case wholeLine:
		ends = "\x1b\r\n\\\"'"
	}
	if end := strings.IndexAny(text, ends); end >= 0 {
		return text[:end]
	}
	return text
}

package jsontree

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unescape decodes the inside of a string that the tokenizer has validated. The library's decoder
// validates again and copies a rune at a time, which was most of the cost of a long history.
func unescape(s []byte) []byte {
	const codeLength = len(`\u0000`)
	var out []byte
	for {
		at := bytes.IndexByte(s, '\\')
		switch {
		case at < 0 && out == nil:
			return s
		case at < 0:
			return append(out, s...)
		case out == nil:
			out = make([]byte, 0, len(s))
		}
		out, s = append(out, s[:at]...), s[at:]
		if s[1] != 'u' {
			out, s = append(out, shortEscapes[s[1]]), s[2:]
			continue
		}
		r := code(s)
		s = s[codeLength:]
		if utf16.IsSurrogate(r) && bytes.HasPrefix(s, []byte(`\u`)) {
			if pair := utf16.DecodeRune(r, code(s)); pair != utf8.RuneError {
				r, s = pair, s[codeLength:]
			}
		}
		out = utf8.AppendRune(out, r)
	}
}

func code(escape []byte) rune {
	n, _ := strconv.ParseUint(view(escape[2:6]), 16, 16)
	return rune(n)
}

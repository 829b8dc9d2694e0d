package jsontree

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// Strings are nearly all of a history, and source code in them has an escape every few bytes.
// Libraries check such a string a byte at a time and then decode it in a second pass, which was
// most of the cost of a request. This does both at once, a word at a time.

const (
	wordBytes  = 8
	codeLength = len(`\u0000`)
	// longRun is how many plain bytes in a row suggest prose, which source code seldom has.
	longRun = 6 * wordBytes
)

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// wordAt returns the bytes from text[at], the first one lowest, with zeros past the end.
func wordAt(text []byte, at int) uint64 {
	if at+wordBytes <= len(text) {
		return binary.LittleEndian.Uint64(text[at:])
	}
	var padded [wordBytes]byte
	copy(padded[:], text[at:])
	return binary.LittleEndian.Uint64(padded[:])
}

// specials is zero if a word has no quote, backslash or control character. Otherwise its lowest
// set bit is in the first of them: subtracting sets the top bit of a byte that was too small.
func specials(word uint64) uint64 {
	const each = 0x0101010101010101
	return ((word - each*' ') | ((word ^ each*'"') - each) | ((word ^ each*'\\') - each)) &^ word & (each * 0x80)
}

// plainBlocks returns how much of the start of text is whole blocks with nothing special in them.
// It pays off on prose, where the processor's own search outruns a word at a time.
func plainBlocks(text []byte) int {
	const block, reach, each = 4 * wordBytes, 1024, 0x0101010101010101
	text = text[:min(len(text), reach)]
	for _, special := range []byte{'\\', '"'} {
		if at := bytes.IndexByte(text, special); at >= 0 {
			text = text[:at]
		}
	}
	plain := 0
	for ; len(text) >= block; text, plain = text[block:], plain+block {
		a, b := binary.LittleEndian.Uint64(text), binary.LittleEndian.Uint64(text[8:])
		c, d := binary.LittleEndian.Uint64(text[16:]), binary.LittleEndian.Uint64(text[24:])
		if controls := (a-each*' ')&^a | (b-each*' ')&^b | (c-each*' ')&^c | (d-each*' ')&^d; controls&(each*0x80) != 0 {
			break
		}
	}
	return plain
}

// string reads the string whose opening quote is next.
func (p *parser) string() (quoted, error) {
	text, start := p.text, p.at+1
	at := start
	found := specials(wordAt(text, at))
	for found == 0 {
		if at += wordBytes; at-start == longRun {
			at += plainBlocks(text[at:])
		}
		found = specials(wordAt(text, at))
	}
	at += bits.TrailingZeros64(found) / wordBytes
	if at < len(text) && text[at] == '"' {
		p.at = at + 1
		return quoted{span: span{int32(start), int32(at)}}, nil
	}
	if p.decoded == nil {
		// Decoding only shrinks text, so this holds every string to come.
		p.decoded = make([]byte, len(text)-start)
	}
	return p.decode(at, p.decodedAt+copy(p.decoded[p.decodedAt:], text[start:at]))
}

// decode reads the rest of a string from text[at], and writes it at decoded[to].
func (p *parser) decode(at, to int) (quoted, error) {
	text, out := p.text, p.decoded
	for {
		at, to = decodeCommon(text, out, at, to)
		switch rest := text[at:]; {
		case len(rest) > 0 && rest[0] == '"':
			content := quoted{span{int32(p.decodedAt), int32(to)}, true}
			p.at, p.decodedAt = at+1, to
			return content, nil
		case len(rest) > 0 && rest[0] >= ' ' && rest[0] != '\\':
			plain := copy(out[to:], rest[:max(plainBlocks(rest), 1)])
			at, to = at+plain, to+plain
		case len(rest) > 1 && rest[0] == '\\' && shortEscapes[rest[1]] != 0:
			out[to] = shortEscapes[rest[1]]
			at, to = at+2, to+1
		default:
			r, length := codePoint(rest)
			if length == 0 {
				p.at = at
				return quoted{}, p.unexpected()
			}
			if utf16.IsSurrogate(r) && p.loneSurrogate == 0 {
				p.loneSurrogate = at + length
			}
			at, to = at+length, to+utf8.EncodeRune(out[to:], r)
		}
	}
}

// decodeCommon decodes plain bytes and short escapes. It stops at anything else, after a long run,
// and near the end of the text. It calls nothing, so that all it needs stays in registers.
func decodeCommon(text, out []byte, at, to int) (int, int) {
	const window = 2 * wordBytes
	for stop := at + longRun; at+window <= len(text) && at < stop; {
		src, dst := (*[window]byte)(text[at:at+window:at+window]), (*[window]byte)(out[to:to+window:to+window])
		word := binary.LittleEndian.Uint64(src[:])
		binary.LittleEndian.PutUint64(dst[:], word)
		found := specials(word)
		if found == 0 {
			at, to = at+wordBytes, to+wordBytes
			continue
		}
		plain := bits.TrailingZeros64(found) >> 3 & 7
		decoded := shortEscapes[src[plain+1]]
		if src[plain] != '\\' || decoded == 0 {
			return at + plain, to + plain
		}
		dst[plain] = decoded
		at, to = at+plain+2, to+plain+1
		stop = at + longRun
	}
	return at, to
}

// codePoint reads a \u escape, or a surrogate pair of them. The length is zero if s has neither.
func codePoint(s []byte) (r rune, length int) {
	r, valid := code(s)
	if !valid {
		return 0, 0
	}
	if utf16.IsSurrogate(r) {
		low, _ := code(s[codeLength:])
		if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
			return pair, 2 * codeLength
		}
	}
	return r, codeLength
}

func code(s []byte) (r rune, valid bool) {
	if len(s) < codeLength || !bytes.HasPrefix(s, []byte(`\u`)) {
		return 0, false
	}
	n, err := strconv.ParseUint(view(s[2:codeLength]), 16, 16)
	return rune(n), err == nil
}

package wire

import "strings"

// MaskKey hides the middle of a key, as OpenAI does when it quotes one in an error.
func MaskKey(key string) string {
	const head, tail = 8, 4
	if len(key) <= head+tail {
		return key
	}
	return key[:head] + strings.Repeat("*", len(key)-head-tail) + key[len(key)-tail:]
}

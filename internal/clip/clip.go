// Package clip shortens texts for messages and reports.
package clip

import "strings"

// Text shortens a text to about so many bytes, and never cuts inside a character.
func Text(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

package glob_test

import (
	"strings"
	"testing"

	"github.com/turndrill/turndrill/internal/glob"
)

func TestMatch(t *testing.T) {
	const id = "core/cut-text/openai-chat"
	for pattern, want := range map[string]bool{
		id: true, "core/cut-text": false, "core/*": false, "core/*/*": true, "core/**": true, "**": true,
		"**/openai-chat": true, "**/chat": false, id + "/**": true, "core/**/cut-text/*": true, "co**": false,
		"co**/*/*": true, "co**/openai-chat": false, "**/{gemini,openai-chat}": true, "**/{gemini,openai}": false,
		"{valve/**,core/**}": true, "core/{**,x}": true, "{core,x}/{cut-{text,call},y}/*": true,
		"core/cut?text/*": true, "core?cut-text/*": false, "[a-c]ore/**": true, "[!a-c]ore/**": false,
		"[^x]ore/**": true, `core/cut\-text/*`: true, `core/\*/*`: false, "core/cut.text/*": false, "core,x/**": false,
	} {
		g, err := glob.Compile(pattern)
		if err != nil || g.Match(id) != want {
			t.Errorf("%s: want %v, got the opposite or %v", pattern, want, err)
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for _, pattern := range []string{"a/[b", "a/{b", "a}", `a\`, "[]", "[z-a]", strings.Repeat("a", glob.MaxBytes+1)} {
		if _, err := glob.Compile(pattern); err == nil {
			t.Errorf("%.20q was taken", pattern)
		}
	}
}

// A matcher that backtracks does not finish this.
func TestAlternativesDoNotMultiply(t *testing.T) {
	g, err := glob.Compile("**/" + strings.Repeat("{*,?*,*?,**}", 60) + "!")
	if err != nil || g.Match("replay/foreign-reasoning-to-anthropic/openai-responses") {
		t.Errorf("it matched, or %v", err)
	}
}

func TestQuote(t *testing.T) {
	const id = "@odd id/{a,b}[*]#?\\\x00"
	g, err := glob.Compile(glob.Quote(id))
	if err != nil || !g.Match(id) || g.Match("@odd id/a") || strings.ContainsAny(g.String(), " \x00") {
		t.Errorf("%q: %v", g, err)
	}
}

package userfile

import (
	"strings"
	"testing"
)

func TestEditorsSaveTheSameText(t *testing.T) {
	for _, saved := range []string{"é\nb", "\xef\xbb\xbfé\r\nb", "é\rb", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00"} {
		if got, err := Decode("f", strings.NewReader(saved)); err != nil || got != "é\nb" {
			t.Errorf("Decode(%q) = %q, %v", saved, got, err)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for saved, want := range map[string]string{
		"a\ncaf\xe9":                    "f:2: not UTF-8",
		strings.Repeat("a", MaxBytes+1): "limit of 4 MB",
	} {
		if _, err := Decode("f", strings.NewReader(saved)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

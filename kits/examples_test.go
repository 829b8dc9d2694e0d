package kits

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/turndrill/turndrill/internal/check"
)

// If an adapter needs more, either the kit lacks something or the adapter has begun to mend its library.
func TestAnAdapterIsAtMost100Lines(t *testing.T) {
	adapters, _ := filepath.Glob("../examples/*/adapter.*")
	for _, path := range append(adapters, "../examples/fantasy/main.go") {
		text, err := os.ReadFile(path)
		if lines := strings.Count(string(text), "\n"); err != nil || lines > 100 {
			t.Errorf("%s has %d lines (%v)", path, lines, err)
		}
	}
}

func TestTheHardenedExamplesHeadingsAreKinds(t *testing.T) {
	text, err := os.ReadFile("../examples/ai-sdk-hardened/README.md")
	if err != nil {
		t.Fatal(err)
	}
	headings := regexp.MustCompile(`(?m)^### (.*)$`).FindAllStringSubmatch(string(text), -1)
	if len(headings) == 0 {
		t.Error("there are none")
	}
	for _, heading := range headings {
		if _, ok := check.FindKind(heading[1]); !ok {
			t.Errorf("no kind %q", heading[1])
		}
	}
}

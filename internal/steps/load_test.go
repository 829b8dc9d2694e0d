package steps

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLinkedFoldersAreReadOnce(t *testing.T) {
	dir, elsewhere := t.TempDir(), t.TempDir()
	if err := errors.Join(os.Symlink(elsewhere, filepath.Join(dir, "linked")),
		os.Symlink(dir, filepath.Join(elsewhere, "back"))); err != nil {
		t.Skip(err)
	}
	err := errors.Join(os.WriteFile(filepath.Join(dir, "a.feature"), []byte(sound), 0o600),
		os.WriteFile(filepath.Join(elsewhere, "b.feature"), []byte(strings.Replace(sound, "First", "Linked", 1)),
			0o600))
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := Custom(dir)
	if err != nil || !strings.HasPrefix(loaded.Specs[len(loaded.Specs)-1].Case.ID, "custom/linked/") {
		t.Errorf("got %d cases and %v", len(loaded.Specs), err)
	}
	if err := os.Symlink("gone", filepath.Join(dir, "broken")); err != nil {
		t.Fatal(err)
	}
	if _, err := Custom(dir); err == nil || !strings.Contains(err.Error(), "broken cannot be read") {
		t.Errorf("a broken link gave %v", err)
	}
}

func TestLinesThatGherkinTakesForDescriptionAreRefused(t *testing.T) {
	const steps = "  When the user asks a question\n  Then the prompt completes\n"
	for text, want := range map[string]string{
		"Scenario Outline: a\n" + steps + "Examples:\nAnd the prompt fails\n| n |\n| 1 |\n": ":6: ",
		"Scenario: a\n| Given the primary serves overloaded |\n" + steps:                    ":3: ",
		"Background:\n| Given the primary serves overloaded |\nScenario: a\n" + steps:       ":3: ",
		"Prose.\n| Given the primary serves overloaded |\nScenario: a\n" + steps:            ":3: ",
		"Scenario: a\nBackground:\n" + steps:                                                ":3: ",
		"Rule: r\nExamples:\n| n |\n| 1 |\nScenario: a\n" + steps:                           ":3: ",
	} {
		if _, err := loadText("Feature: x\n" + text); err == nil ||
			!strings.Contains(err.Error(), want+"this line would not run") {
			t.Errorf("%q gave %v; want %s", text, err, want)
		}
	}
	if _, err := loadText("Feature: x\n| team | payments |\nScenario: a\n# why\n" + steps); err != nil {
		t.Errorf("a table in prose and a remark gave %v", err)
	}
}

func TestAWaitThatWouldNotBeSentIsRefused(t *testing.T) {
	text := strings.Replace(sound, "one provider",
		"the primary serves retry_after inside the text once, waiting 500 ms", 1)
	if _, err := loadText(text); err == nil || !strings.Contains(err.Error(), ":6: the wait would not be sent") {
		t.Error(err)
	}
	if _, err := loadText(strings.Replace(text, "@one", "@on:gemini", 1)); err != nil {
		t.Error(err)
	}
}

// BenchmarkLoad shows that the time grows in step with the number of scenarios in one file.
func BenchmarkLoad(b *testing.B) {
	for _, scenarios := range []int{2_000, 20_000} {
		var text strings.Builder
		text.WriteString("Feature: x\n")
		for i := range scenarios {
			fmt.Fprintf(&text, "Scenario: s%d\nWhen the user asks a question\nThen the prompt completes\n", i)
		}
		b.Run(fmt.Sprint(scenarios), func(b *testing.B) {
			for b.Loop() {
				if _, err := loadText(text.String()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

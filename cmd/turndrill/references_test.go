package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/check"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/internal/steps"
)

var update = flag.Bool("update", false, "rewrite the generated parts of the docs")

const generatedMark = "<!-- `make docs` writes the rest of this page from the code. -->\n"

func TestReferences(t *testing.T) {
	for page, write := range map[string]func(io.Writer){
		"requirements": writeRequirements, "faults": writeFaults, "features": writeSteps, "commands": writeCommands,
		"findings": writeKinds,
	} {
		path := "../../docs/" + page + ".md"
		stored, err := os.ReadFile(path)
		prose, _, marked := strings.Cut(string(stored), generatedMark)
		if err != nil || !marked {
			t.Fatalf("%s has no generated part: %v", path, err)
		}
		var fresh strings.Builder
		fresh.WriteString(prose + generatedMark)
		write(&fresh)
		if *update {
			if err := os.WriteFile(path, []byte(fresh.String()), 0o600); err != nil {
				t.Fatal(err)
			}
		} else if diff := cmp.Diff(string(stored), fresh.String()); diff != "" {
			t.Errorf("%s is out of date; run `make docs`:\n%s", path, diff)
		}
	}
}

func writeRequirements(w io.Writer) {
	fmt.Fprint(w, "\n## What is left to the subject\n\n",
		"Where sound runtimes differ, the subject [declares its policy](adapters.md) and is held to that. Beyond it, the checks allow:\n\n")
	for _, allowance := range check.Allowances() {
		fmt.Fprintf(w, "- %s\n", allowance)
	}
	profile := ""
	for _, r := range spec.Requirements() {
		if r.Profile() != profile {
			profile = r.Profile()
			fmt.Fprintf(w, "\n## %s\n\nScenarios: [features/%[1]s](../features/%[1]s).\n\n| Id | Rule |\n|---|---|\n", profile)
		}
		fmt.Fprintf(w, "| %s | %s |\n", r.ID, r.Rule)
	}
}

func writeKinds(w io.Writer) {
	var severity spec.Severity
	for _, kind := range check.Kinds() {
		if kind.Severity != severity {
			severity = kind.Severity
			fmt.Fprintf(w, "\n## Severity: %s\n", severity)
		}
		fmt.Fprintf(w, "\n### %s\n\n**%s.** %s\n\nThe usual fix: %s\n", kind.ID, kind.Title, kind.Why, kind.Fix)
		if kind.Requirement != "" {
			fmt.Fprintf(w, "\nRequirement: %s.\n", kind.Requirement)
		}
	}
}

func writeFaults(w io.Writer) {
	fmt.Fprint(w, "\n| Fault | What happens | Class | Usual place | Dialects |\n|---|---|---|---|---|\n")
	for _, fault := range chaos.Catalogue() {
		class, place := string(fault.Class), "fixed"
		if class == "" {
			class = "harmless"
		}
		if fault.Placeable {
			place = fault.Default.String()
		}
		if fault.Needs != nil {
			fault.Summary += " It needs " + fault.Needs.What + "."
		}
		if fault.Repeats {
			fault.Summary += " With no count, it strikes twice."
		}
		fmt.Fprintf(w, "| `%s` | %s | %s | %s | %s |\n", fault.Name, fault.Summary, class, place, faultDialects(fault))
	}
}

func writeSteps(w io.Writer) {
	fmt.Fprintf(w, "\n%s\n\n| Step | Notes |\n|---|---|\n", phraseLegend)
	for _, step := range steps.All() {
		fmt.Fprintf(w, "| %s `%s` | %s |\n", step.Keyword, strings.ReplaceAll(step.Shown(), "|", `\|`), step.Doc)
	}
}

func writeCommands(w io.Writer) {
	for _, c := range commands() {
		fmt.Fprintf(w, "\n## %s\n\n```text\n", c.name)
		c.writeHelp(w)
		fmt.Fprint(w, "```\n")
	}
}

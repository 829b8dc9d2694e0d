// Scoreboard writes the scoreboard page to stdout, from the folders that `make interop` fills:
// one for each runtime, holding certify/report.json and perhaps drills/report.json.
package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/turndrill/turndrill/reports"
)

// entrant is one runtime's results.
type entrant struct {
	*reports.Report
	// example is the name of its folder in examples.
	example string
	// found are the results of the drills that explore wrote for it.
	found []reports.Case
}

func main() {
	var entrants []entrant
	for _, dir := range os.Args[1:] {
		e, err := read(dir)
		if err != nil {
			fmt.Fprintln(os.Stderr, "scoreboard:", err)
			os.Exit(1)
		}
		entrants = append(entrants, e)
	}
	write(os.Stdout, entrants)
}

func read(dir string) (entrant, error) {
	report, err := reports.Read(filepath.Join(dir, "certify", "report.json"))
	if err != nil {
		return entrant{}, err
	}
	if report.Filtered || report.Incomplete {
		return entrant{}, fmt.Errorf("%s is not a whole run", dir)
	}
	drills, err := reports.Read(filepath.Join(dir, "drills", "report.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return entrant{report, filepath.Base(dir), nil}, nil
	}
	if err != nil {
		return entrant{}, err
	}
	return entrant{report, filepath.Base(dir), drills.Cases}, nil
}

const preface = `# Scoreboard

Real runtimes, each behind an adapter in [examples/](../examples) that uses it as its documentation shows.
` + "`make scoreboard`" + ` writes this page from real runs, and ` + "`make interop`" + ` holds each runtime to these results.

A cell gives the cases passed out of those run. A dash means that the runtime does not offer what the profile needs.
The counts do not rank the runtimes: one that declares more has more to fail, and one flaw can fail many cases.
Each case is run several times, and passes only if every run does. A flaw that comes at random is marked with its count.
All of it is against fake providers; see [how well each of their rules is attested](fakes.md).

`

func write(w io.Writer, entrants []entrant) {
	fmt.Fprint(w, preface, "| Runtime |")
	profiles := entrants[0].Profiles
	for _, profile := range profiles {
		fmt.Fprintf(w, " %s |", profile.Name)
	}
	fmt.Fprintf(w, " all |\n|---|%s\n", strings.Repeat("---|", len(profiles)+1))
	for _, e := range entrants {
		fmt.Fprintf(w, "| %s %s |", e.Subject.Name, e.Subject.Version)
		for _, profile := range profiles {
			fmt.Fprintf(w, " %s |", score(e.Cases, profile.Name))
		}
		fmt.Fprintf(w, " %s |\n", score(e.Cases, ""))
	}
	for _, e := range entrants {
		writeFailures(w, e)
	}
}

func failed(c reports.Case) bool {
	return c.Verdict != reports.Pass && c.Verdict != reports.Unsupported
}

// score counts one profile, or all for "".
func score(cases []reports.Case, profile string) string {
	passed, run := 0, 0
	for _, c := range cases {
		if (profile == "" || c.Profile == profile) && c.Verdict != reports.Unsupported {
			if run++; !failed(c) {
				passed++
			}
		}
	}
	if run == 0 {
		return "–"
	}
	return fmt.Sprintf("%d/%d", passed, run)
}

func writeFailures(w io.Writer, e entrant) {
	fmt.Fprintf(w, "\n## %s %s\n\n", e.Subject.Name, e.Subject.Version)
	fmt.Fprintf(w, "[How it is set up, and the causes behind these rows](../examples/%s/README.md). ", e.example)
	var glue []string
	for capability, support := range e.Subject.Capabilities {
		if support == "glue" {
			glue = append(glue, string(capability))
		}
	}
	if slices.Sort(glue); len(glue) > 0 {
		fmt.Fprintf(w, "The adapter adds, as glue: %s. ", strings.Join(glue, ", "))
	}
	command := shellescape.QuoteCommand(e.Subject.Command)
	fmt.Fprintf(w, "To repeat a row, put its case in this command:\n\n```sh\nturndrill certify --run CASE -- %s\n```\n\n", command)
	writeRows(w, "Case", e.Cases, func(c reports.Case) string { return path.Dir(c.ID) })
	if len(e.found) > 0 {
		fmt.Fprintf(w, "\nFound by `turndrill explore`. To repeat a row:\n\n```sh\nturndrill drill FILE -- %s\n```\n\n", command)
		writeRows(w, "File", e.found, func(c reports.Case) string { return c.Source })
	}
}

// writeRows gives one row to the dialects on which a scenario breaks the same requirement.
func writeRows(w io.Writer, heading string, cases []reports.Case, name func(reports.Case) string) {
	fmt.Fprintf(w, "| %s | Dialects | Rule | Harm |\n|---|---|---|---|\n", heading)
	rule := func(c reports.Case) string {
		if len(c.Findings) == 0 {
			return "inconclusive"
		}
		return c.Findings[0].Requirement
	}
	for rest := slices.DeleteFunc(slices.Clone(cases), func(c reports.Case) bool { return !failed(c) }); len(rest) > 0; {
		first := rest[0]
		var dialects []string
		rest = slices.DeleteFunc(rest, func(c reports.Case) bool {
			alike := name(c) == name(first) && rule(c) == rule(first)
			if alike {
				dialects = append(dialects, dialect(c))
			}
			return alike
		})
		fmt.Fprintf(w, "| `%s` | %s | %s | %s |\n", name(first), strings.Join(dialects, ", "), rule(first), cell(first.Message))
	}
}

func dialect(c reports.Case) string {
	name := strings.TrimPrefix(c.Dialect, "openai-")
	if r := c.Repeats; r != nil && r.Failed < r.Runs {
		return fmt.Sprintf("%s (%d of %d runs)", name, r.Failed, r.Runs)
	}
	return name
}

var (
	// perRun matches what differs from run to run: markers, ports and issued ids.
	perRun = regexp.MustCompile(`\[td[0-9a-f]{6} \w+\] ?|:\d{5}\b|_[0-9a-f]{20,}`)
	markup = regexp.MustCompile("[\\\\`*_<>|\\[\\]&]")
)

func cell(harm string) string {
	const longest = 200
	text := []rune(strings.Join(strings.Fields(perRun.ReplaceAllString(harm, "")), " "))
	if len(text) > longest {
		text = append(text[:longest], '…')
	}
	return markup.ReplaceAllString(string(text), `\$0`)
}

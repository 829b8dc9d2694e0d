package reports

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/inert"
)

// maxAnnotations is how many errors GitHub shows for one step.
const maxAnnotations = 10

var (
	annotationData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	annotationProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// WriteGitHub prints annotations to stdout and adds to the step summary, if getenv shows that
// this is a step of GitHub Actions. Anywhere else it does nothing.
func (r *Report) WriteGitHub(stdout io.Writer, getenv func(string) string) error {
	if getenv("GITHUB_ACTIONS") != "true" {
		return nil
	}
	_, err := io.WriteString(stdout, strings.Join(r.annotations(getenv("GITHUB_WORKSPACE")), ""))
	if path := getenv("GITHUB_STEP_SUMMARY"); path != "" {
		err = errors.Join(err, appendFile(path, append(r.markdown(), '\n')))
	}
	return err
}

func appendFile(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

// annotations has one for each cause that fails the gate, worst first. A team's own scenarios get
// one each as far as there is room, since those are shown beside the scenario's text.
func (r *Report) annotations(workspace string) []string {
	var lines, further []string
	for _, g := range r.causesWhere(func(s sighting) bool { return s.FailsGate(r.FailOn) && !s.known() }) {
		title, example := fmt.Sprintf("%s %s: %s", g.Severity, g.Kind, g.Title), g.example()
		lines = append(lines, example.annotation(workspace, title, g.spread(), example.finding.Harm))
		places := []string{"", example.place(workspace)}
		for _, s := range g.sightings {
			if place := s.place(workspace); !slices.Contains(places, place) {
				places = append(places, place)
				further = append(further, s.annotation(workspace, title, g.spread(), s.finding.Harm))
			}
		}
	}
	for _, cases := range r.unjudgedGroups() {
		c := cases[0]
		lines = append(lines, c.annotation(workspace, c.Verdict.label()+" "+c.ID, spread(cases), c.Message))
	}
	for _, problem := range slices.Concat(r.runFaults(), r.Problems) {
		lines = append(lines, annotation("title=turndrill", problem))
	}
	lines = append(lines, further...)
	if len(lines) == 0 && r.ExitCode() != 0 {
		return []string{annotation("title=turndrill", r.gate())}
	}
	if len(lines) > maxAnnotations {
		rest := fmt.Sprintf("%d more; see the step summary. %s", len(lines)-maxAnnotations+1, r.gate())
		lines = append(lines[:maxAnnotations-1], annotation("title=turndrill", rest))
	}
	return lines
}

func (c Case) annotation(workspace, title, spread, harm string) string {
	message := []string{inert.Clip(harm, maxLineChars), spread + ", such as " + c.ID}
	if len(c.Rerun) > 0 {
		message = append(message, "rerun: "+inert.Command(c.Rerun))
	}
	return annotation(property("title", title)+c.place(workspace), message...)
}

// place gives the properties that tie an annotation to the case's text. GitHub wants the path from
// the top of the repository, so a case that is built in or written elsewhere has none.
func (c Case) place(workspace string) string {
	if !c.Custom || c.Source == "" {
		return ""
	}
	path, err := filepath.Rel(realPath(workspace), realPath(c.Source))
	if err != nil || !filepath.IsLocal(path) {
		return ""
	}
	return "," + property("file", filepath.ToSlash(path)) + fmt.Sprintf(",line=%d", max(c.Line, 1))
}

// realPath is the absolute path with no links in it, or "" if there is no such file.
func realPath(path string) string {
	path, _ = filepath.Abs(path)
	path, _ = filepath.EvalSymlinks(path)
	return path
}

func property(name, value string) string {
	return name + "=" + annotationProperty.Replace(inert.Log(inert.Line(value)))
}

func annotation(properties string, message ...string) string {
	for i, line := range message {
		message[i] = inert.Log(inert.Line(line))
	}
	return "::error " + properties + "::" + annotationData.Replace(strings.Join(message, "\n")) + "\n"
}

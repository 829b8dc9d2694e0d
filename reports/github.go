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
	_, err := io.WriteString(stdout, strings.Join(r.annotations(), ""))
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

func (r *Report) annotations() []string {
	var lines []string
	for _, c := range worstFirst(r.Cases) {
		if !c.Verdict.failsGate() {
			continue
		}
		properties := property("title", strings.TrimSpace(c.Verdict.label()+" "+c.ID+" "+c.requirement()))
		// Only a team's own features are files in its repository.
		if c.Custom && c.Source != "" {
			properties += "," + property("file", filepath.ToSlash(c.Source)) + fmt.Sprintf(",line=%d", max(c.Line, 1))
		}
		message := []string{inert.Clip(c.harm(), maxLineChars)}
		if len(c.Rerun) > 0 {
			message = append(message, "rerun: "+inert.Command(c.Rerun))
		}
		lines = append(lines, annotation(properties, message...))
	}
	for _, problem := range slices.Concat(r.runFaults(), r.Problems) {
		lines = append(lines, annotation("title=turndrill", problem))
	}
	if len(lines) > maxAnnotations {
		rest := fmt.Sprintf("%d more; see the step summary. %s", len(lines)-maxAnnotations+1, r.gate())
		lines = append(lines[:maxAnnotations-1], annotation("title=turndrill", rest))
	}
	return lines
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

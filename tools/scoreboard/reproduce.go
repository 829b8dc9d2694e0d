package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/turndrill/turndrill/internal/inert"
	"github.com/turndrill/turndrill/internal/proc"
	"github.com/turndrill/turndrill/reports"
)

// usualAddress is where the clients look for the fakes, unless FAKES says otherwise.
const usualAddress = "127.0.0.1:8787"

// reproduction shows one defect with only `turndrill serve` and the subject.
type reproduction struct {
	Script string `yaml:"script"`
	Fault  string `yaml:"fault"`
	Run    string `yaml:"run"`
	Shows  string `yaml:"shows"`
	Says   string `yaml:"says"`
}

// reproduced is a reproduction that was run.
type reproduced struct {
	reproduction
	subject *subject
	cause   reports.Cause
	output  string
}

func anchor(s *subject, kind string) string { return s.Name + "-" + kind }

// reproduceAll fails if a reproduction does not show its defect, so that the page holds none that has gone stale.
func reproduceAll(ctx context.Context, turndrill string, subjects []*subject) ([]reproduced, error) {
	var all []reproduced
	for _, s := range subjects {
		for _, cause := range s.causes {
			r, ok := s.Reproduce[cause.Kind]
			if !ok {
				continue
			}
			output, err := r.play(ctx, turndrill)
			if err != nil {
				return nil, fmt.Errorf("reproducing %s of %s: %w", cause.Kind, s.Name, err)
			}
			all = append(all, reproduced{r, s, cause, output})
		}
	}
	return all, nil
}

var (
	address = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)
	// issuedID matches the random part of the ids that the fakes issue.
	issuedID = regexp.MustCompile(`\b(toolu|call|rs|req|msg)_\w{12,}`)
)

func (r reproduction) serve(listen string) []string {
	args := []string{"serve", "--listen", listen, "--script", r.Script}
	if r.Fault != "" {
		args = append(args, "--fault", r.Fault)
	}
	return args
}

func (r reproduction) play(ctx context.Context, turndrill string) (string, error) {
	shows, err := regexp.Compile("(?s)" + r.Shows)
	if err != nil || r.Shows == "" {
		return "", fmt.Errorf("shows is %q, and must be a regular expression", r.Shows)
	}
	ctx, stop := context.WithTimeout(ctx, time.Minute)
	defer stop()
	server := exec.CommandContext(ctx, turndrill, r.serve("127.0.0.1:0")...)
	var log strings.Builder
	server.Stderr = &log
	exports, err := server.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := server.Start(); err != nil {
		return "", err
	}
	end := func() { stop(); _ = server.Wait() }
	defer end()
	url := ""
	for lines := bufio.NewScanner(exports); url == "" && lines.Scan(); {
		url = address.FindString(lines.Text())
	}
	if url == "" {
		end()
		return "", fmt.Errorf("serve did not start: %s", &log)
	}

	environment, err := proc.NewEnvironment(nil)
	if err != nil {
		return "", err
	}
	defer environment.Close()
	client := exec.CommandContext(ctx, "sh", "-c", r.Run)
	var said, complaints strings.Builder
	client.Env, client.Stdout, client.Stderr = environment.With("FAKES="+url), &said, &complaints
	client.WaitDelay = time.Second
	if err := client.Run(); !shows.MatchString(said.String()) {
		return "", errors.Join(fmt.Errorf("`%s` does not show %q:\n%s%s", r.Run, r.Shows, &said, &complaints), err)
	}
	return issuedID.ReplaceAllString(strings.ReplaceAll(said.String(), url, "http://"+usualAddress), "${1}_…"), nil
}

const reproductionsPreface = `# Reproductions

Critical defects from the [scoreboard](scoreboard.md), each shown with only ` + "`turndrill serve`" + `, a short script and a plain
client of that subject. Install the subject as its page says. Then run the two commands in two terminals, from the top of the
repository. To report a defect, send its section with the script and the client. ` + "`make scoreboard`" + ` runs each one, and
writes this page from what it prints.
`

func reproductionsPage(all []reproduced) string {
	var page strings.Builder
	page.WriteString(reproductionsPreface)
	for i, r := range all {
		if i == 0 || all[i-1].subject != r.subject {
			fmt.Fprintf(&page, "\n## %s\n", r.subject.link())
		}
		fmt.Fprintf(&page, "\n### %s: %s\n\n%s. %s\n\n", r.subject.Name, r.cause.Kind, r.cause.Title, r.Says)
		fmt.Fprintf(&page, "```sh\nturndrill %s\n%s\n```\n\n", inert.Command(r.serve(usualAddress)), r.Run)
		for _, line := range inert.Lines(strings.TrimSpace(r.output)) {
			fmt.Fprintf(&page, "    %s\n", inert.Clip(line, 160))
		}
	}
	return page.String()
}

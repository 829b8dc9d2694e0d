package mutants

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/turndrill/turndrill/reports"
)

// Bench is turndrill and the subjects' binary, built and ready to run.
type Bench struct {
	dir, turndrill, subjects string
}

// NewBench builds both in dir, where the reports go too.
func NewBench(ctx context.Context, dir string) (*Bench, error) {
	subjects, err := Build(ctx, dir)
	if err != nil {
		return nil, err
	}
	dir = filepath.Dir(subjects)
	b := &Bench{dir: dir, turndrill: filepath.Join(dir, "turndrill.exe"), subjects: subjects}
	if _, err := goTool(ctx, "", "build", "-buildvcs=false", "-ldflags=-s", "-o", b.turndrill, module+"/cmd/turndrill"); err != nil {
		return nil, err
	}
	return b, nil
}

// Run is what one `turndrill certify` left behind.
type Run struct {
	*reports.Report
	ExitCode int
}

// Certify runs the command line against the named subject, or with "" against the unchanged
// one. The report replaces that of the subject's previous run.
func (b *Bench) Certify(ctx context.Context, name string, flags ...string) (Run, error) {
	command, out := []string{b.subjects}, filepath.Join(b.dir, "reports", "unchanged")
	if name != "" {
		command, out = append(command, name), filepath.Join(b.dir, "reports", name)
	}
	if err := os.RemoveAll(out); err != nil {
		return Run{}, err
	}
	cmd := exec.CommandContext(ctx, b.turndrill, slices.Concat([]string{"certify", "--out", out}, flags, []string{"--"}, command)...)
	// A mutant's failures are wanted, and do not belong in the summary of a CI job.
	cmd.Env = append(os.Environ(), "GITHUB_ACTIONS=")
	output, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		return Run{}, err
	}
	report, err := reports.Read(filepath.Join(out, "report.json"))
	if err != nil {
		return Run{}, fmt.Errorf("certify left no report: %w\n%s", err, output)
	}
	return Run{report, cmd.ProcessState.ExitCode()}, nil
}

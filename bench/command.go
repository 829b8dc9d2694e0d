package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/turndrill/turndrill/reports"
)

// workshop is a built turndrill and a folder for its output.
type workshop struct{ dir, binary string }

// inWorkshop builds turndrill, and removes it again after work.
func inWorkshop(ctx context.Context, work func(workshop) error) error {
	dir, err := os.MkdirTemp("", "turndrill-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary, err := buildTurndrill(ctx, dir)
	if err != nil {
		return err
	}
	return work(workshop{dir, binary})
}

// measured is one run of turndrill.
type measured struct {
	took time.Duration
	// megabytes is the peak of the largest process: the harness or a subject.
	megabytes int
	exitCode  int
}

func (w workshop) run(ctx context.Context, env []string, args ...string) (measured, error) {
	cmd := exec.CommandContext(ctx, w.binary, args...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	started := time.Now()
	output, err := cmd.CombinedOutput()
	took := time.Since(started)
	if exit, exited := errors.AsType[*exec.ExitError](err); err != nil && (!exited || exit.ExitCode() != 1 || ctx.Err() != nil) {
		return measured{}, fmt.Errorf("turndrill %q: %w\n%s", args, err, output[max(0, len(output)-2000):])
	}
	peak, _ := peakMemory(cmd.ProcessState)
	return measured{took: took, megabytes: peak >> 20, exitCode: cmd.ProcessState.ExitCode()}, nil
}

// report runs a command with --out, and reads what it wrote.
func (w workshop) report(ctx context.Context, env []string, command string, args ...string) (measured, *reports.Report, error) {
	out, err := os.MkdirTemp(w.dir, "out-")
	if err != nil {
		return measured{}, nil, err
	}
	defer os.RemoveAll(out)
	run, err := w.run(ctx, env, append([]string{command, "--out", out}, args...)...)
	if err != nil {
		return run, nil, err
	}
	report, err := reports.Read(filepath.Join(out, "report.json"))
	return run, report, err
}

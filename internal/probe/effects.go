package probe

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/proc"
	"github.com/turndrill/turndrill/internal/userfile"
)

// readEffects returns the lines that report what the tools have done so far.
func (s *station) readEffects(ctx context.Context, v values) ([]string, error) {
	var text string
	var err error
	switch {
	case s.options.EffectsFile != "":
		// A program may make the file only with its first effect.
		if text, err = userfile.Read(v.fill(s.options.EffectsFile)); errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
	case s.options.EffectsCommand != "":
		text, err = s.askForEffects(ctx, v)
	}
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines, err
}

func (s *station) askForEffects(ctx context.Context, v values) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, s.options.Timeout)
	defer cancel()
	stdout, stderr := proc.NewTail(mostOutput), proc.NewTail(mostOutput)
	switch state, err := runToEnd(ctx, inShell(v.fill(s.options.EffectsCommand)), s.environ(v), "", stdout, stderr); {
	case err != nil:
		return "", err
	case !state.Success():
		return "", fmt.Errorf("--effects-command ended with %s, and it must work before the first job too: %s",
			state, clip.Text(strings.TrimSpace(stderr.String()), 400))
	case stdout.Written() > mostOutput:
		return "", fmt.Errorf("--effects-command printed more than the limit of %d MB", mostOutput>>20)
	}
	return stdout.String(), nil
}

// added returns the lines that after has beyond those of before. Their order may have changed, as a query's may.
func added(before, after []string) []string {
	old := map[string]int{}
	for _, line := range before {
		old[line]++
	}
	var lines []string
	for _, line := range after {
		if old[line]--; old[line] < 0 {
			lines = append(lines, line)
		}
	}
	return lines
}

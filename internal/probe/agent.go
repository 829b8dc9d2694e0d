package probe

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	"github.com/turndrill/turndrill/internal/preset"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// What a preset's placeholders stand for under probe, where no case sets them.
const (
	agentAttempts  = 3
	agentBackoffMS = 200
	agentLimit     = 5 * time.Minute
)

// furnish gives a coding agent its scratch home and work folder.
func (s *station) furnish() (err error) {
	o, dir := s.options, s.values[scratchDir]
	s.presetEnv, err = o.Preset.Furnish(preset.Settings{
		Model: o.Preset.FirstModel(),
		Retry: protocol.Retry{MaxAttempts: min(agentAttempts, o.MaxAttempts), BackoffMS: agentBackoffMS},
		Timeouts: protocol.Timeouts{
			IdleMS: int(cmp.Or(o.StallLimit, agentLimit).Milliseconds()), ToolMS: int(agentLimit.Milliseconds()),
		},
	}, preset.Place{URL: s.values[primaryURL], Key: s.values[primaryKey], Home: filepath.Join(dir, "home")})
	if err != nil {
		return err
	}
	s.workDir = filepath.Join(dir, "work")
	s.presetEnv = append(s.presetEnv, "PWD="+s.workDir)
	return os.Mkdir(s.workDir, 0o700)
}

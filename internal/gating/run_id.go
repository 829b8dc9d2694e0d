package gating

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/turndrill/turndrill/reports"
)

// runVariables name a run of CI. Each is the same in all of its jobs, and in a job that is retried.
var runVariables = []string{
	"TURNDRILL_RUN_ID", "GITHUB_RUN_ID", "CI_PIPELINE_ID", "BUILDKITE_BUILD_ID", "CIRCLE_PIPELINE_ID", "BUILD_BUILDID",
}

// Identify records which run a shard belongs to. Where nothing names the run, the files on the
// subject's command line stand for it, so that shards from before and after an edit do not merge.
func Identify(s *reports.Shard, getenv func(string) string, command []string) {
	for _, name := range runVariables {
		if s.Run = getenv(name); s.Run != "" {
			return
		}
	}
	sum := sha256.New()
	for i, word := range command {
		// A program with no folder in its name comes from the PATH.
		if i > 0 || filepath.Base(word) != word {
			copyIfFile(sum, word)
		}
	}
	s.Files = fmt.Sprintf("%.6x", sum.Sum(nil))
}

// copyIfFile skips a word that names no readable file, as most do.
func copyIfFile(w io.Writer, path string) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return
	}
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		_, _ = io.Copy(w, file)
	}
}

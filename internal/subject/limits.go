package subject

import (
	"fmt"
	"time"
)

// Deadlines, before Options.Scale.
const (
	startLimit   = time.Minute     // Python often needs over 10 s to load on a cold CI runner
	slowStart    = 3 * time.Second // after which the user is told of the wait
	requestLimit = 10 * time.Second
	exitGrace    = 500 * time.Millisecond // from the end of stdin to the kill
	drainGrace   = 2 * time.Second        // for a pipe to end with its process, or the process with its pipe
)

// Sizes, each far above real use. docs/adapters.md states them.
const (
	megabyte       = 1 << 20
	maxLine        = 16 * megabyte
	maxMessages    = 100_000
	maxBytes       = 64 * megabyte
	maxToolsAtOnce = 1_000
	maxUnread      = 128 * megabyte // waiting for the subject to read its stdin
	maxStderr      = 256 * megabyte // since a session last opened
	stderrKept     = 8 << 10
)

const (
	// maxProcesses caps the shared processes, and apart from them the exclusive ones.
	// Cases mostly wait, so it is well above the number of cores.
	maxProcesses = 16
	// enoughSessions is the number of slots past which more shared processes only cost memory.
	enoughSessions = 64
)

// budget counts the lines that a subject sends on one account.
type budget struct{ messages, bytes int }

func (b *budget) spend(line []byte) error {
	b.messages++
	b.bytes += len(line)
	switch {
	case b.messages > maxMessages:
		return fmt.Errorf("more than %d lines", maxMessages)
	case b.bytes > maxBytes:
		return fmt.Errorf("more than %d MB", maxBytes/megabyte)
	}
	return nil
}

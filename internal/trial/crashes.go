package trial

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/turndrill/turndrill/internal/driver"
)

// crashes keeps track of shared processes that were lost. Their cases run again, each alone. If one of them then loses
// its process too, that case shows the crash. If none does, the crash would show nowhere, so it is kept here.
type crashes struct {
	mu        sync.Mutex
	byProcess map[int]*crash
}

type crash struct {
	cause     string
	cases     []string
	explained bool
}

func (c *crashes) add(lost *driver.Lost, id string, lostAlone bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byProcess == nil {
		c.byProcess = map[int]*crash{}
	}
	if c.byProcess[lost.Process] == nil {
		c.byProcess[lost.Process] = &crash{cause: lost.Cause}
	}
	known := c.byProcess[lost.Process]
	known.cases, known.explained = append(known.cases, id), known.explained || lostAlone
}

// unexplained describes the first such crash, and counts the others.
func (c *crashes) unexplained() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	processes := slices.DeleteFunc(slices.Sorted(maps.Keys(c.byProcess)), func(p int) bool {
		return c.byProcess[p].explained
	})
	if len(processes) == 0 {
		return nil
	}
	first := c.byProcess[processes[0]]
	problem := fmt.Sprintf("a process that several cases had used was lost during %s (it %s), "+
		"and none of its cases does that alone", slices.Min(first.cases), first.cause)
	if len(processes) > 1 {
		problem += fmt.Sprintf("; %d processes were lost in this way", len(processes))
	}
	return []string{problem + "; look for a fault between sessions, which no baseline excuses"}
}

// Unexplained reports whether a shared process was lost with no case that loses its process when it runs alone.
func (h *Harness) Unexplained(process int) bool {
	h.crashes.mu.Lock()
	defer h.crashes.mu.Unlock()
	known := h.crashes.byProcess[process]
	return known != nil && !known.explained
}

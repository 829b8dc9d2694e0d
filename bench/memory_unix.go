//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

// peakMemory is the most bytes that an ended process had resident.
func peakMemory(state *os.ProcessState) (bytes int, known bool) {
	peak := int(state.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "darwin" {
		return peak, true
	}
	return peak * 1024, true
}

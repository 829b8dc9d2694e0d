//go:build unix

package proc

import (
	"os"
	"syscall"
)

func killGroup(leader *os.Process) {
	killSurvivors(leader)
	_ = leader.Kill() // it may have moved to another group
}

func killSurvivors(leader *os.Process) {
	_ = syscall.Kill(-leader.Pid, syscall.SIGKILL) // an error means that none is left
}

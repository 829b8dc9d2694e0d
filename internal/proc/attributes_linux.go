package proc

import "syscall"

// Pdeathsig ends the leader even if the harness itself is killed with no chance to clean up.
func groupAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

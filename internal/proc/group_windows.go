package proc

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func groupAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func killGroup(leader *os.Process) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run()
	_ = leader.Kill()
}

// Windows finds descendants only through a living parent, so those of a dead leader stay.
func killSurvivors(*os.Process) {}

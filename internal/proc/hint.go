package proc

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// LaunchHint is a clause to follow an error of Start, with its likely cause. It may be empty.
func LaunchHint(name string, err error) string {
	_, statErr := os.Stat(name)
	switch exists := statErr == nil; {
	case !exists && strings.Contains(name, " "):
		return "; give the command and its arguments as separate words, without quotes around them"
	case !exists:
		return "; check the spelling, and that it is installed"
	case errors.Is(err, exec.ErrNotFound), errors.Is(err, exec.ErrDot):
		return "; to run a file of this folder, put ./ or its interpreter before it"
	case errors.Is(err, fs.ErrNotExist):
		return "; the interpreter on its #! line is missing, or that line ends in CRLF"
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.ENOEXEC):
		return "; it is not an executable, so put its interpreter (node, python3) before it"
	}
	return ""
}

// Package hidepath empties PATH while the program's packages are initialised.
//
// godog runs `go env` as it is initialised, for a feature that turndrill does not use. That doubles
// the time to start, and in some folders makes Go download a toolchain. This package imports only
// os, so it is initialised before any package that imports os/exec.
package hidepath

import "os"

var path, wasSet = os.LookupEnv("PATH")

func init() { _ = os.Unsetenv("PATH") } // It fails only for an invalid name.

// Restore puts PATH back. The main package calls it as it is initialised, which is last.
func Restore() {
	if wasSet {
		_ = os.Setenv("PATH", path) // The value came from the environment, so it is valid.
	}
}

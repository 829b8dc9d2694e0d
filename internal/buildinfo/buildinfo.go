// Package buildinfo says which release this binary is.
package buildinfo

import "runtime/debug"

// stamped is set by `make dist`, with -ldflags -X.
var stamped string

// Version is the stamped version, or the module version that the Go tool recorded.
func Version() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// Package scripts holds the built-in drills.
package scripts

import "embed"

// Files are the drills, one a file.
//
//go:embed *.txtar
var Files embed.FS

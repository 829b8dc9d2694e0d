// Package presets holds the settings with which turndrill runs well-known coding agents.
package presets

import "embed"

// Files has one NAME.yaml for each preset.
//
//go:embed *.yaml
var Files embed.FS

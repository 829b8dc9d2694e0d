package turndrill

import "embed"

// Guides has the READMEs of the AI SDK examples, to which `turndrill explain` points for worked fixes.
//
//go:embed examples/ai-sdk*/README.md
var Guides embed.FS

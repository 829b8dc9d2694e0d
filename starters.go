// Package turndrill holds the files that `turndrill init` writes and `explain` reads. It is at the top of the module because
// a package can embed only what lies below it. The command is in cmd/turndrill.
package turndrill

import "embed"

// Starters has the starter adapters and the kits, at their paths in the repository.
//
//go:embed examples/python/*.py kits/python/turndrill/*.py kits/python/turndrill/py.typed
//go:embed examples/node/*.mjs kits/node/package.json kits/node/src kits/node/types
//go:embed examples/go/*.go kits/go/turndrill/*.go kits/go/turndrill/turndrilltest/*.go runtime/protocol/*.go
var Starters embed.FS

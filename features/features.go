// Package features holds the specification: Gherkin features, one folder for each profile.
package features

import "embed"

// Files are the features, by profile.
//
//go:embed */*.feature
var Files embed.FS

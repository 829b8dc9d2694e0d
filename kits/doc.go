// Package kits holds the libraries for writing an adapter in Python, Node and Go. See docs/kits.md.
// Its tests write the Python and Node kits' types from the protocol's schema.
package kits

package main

import "github.com/turndrill/turndrill/internal/check"

// kindIDs lists the kinds that a baseline may name.
func kindIDs() (ids []string) {
	for _, kind := range check.Kinds() {
		ids = append(ids, kind.ID)
	}
	return ids
}

package main

import (
	"fmt"
	"io"

	"github.com/turndrill/turndrill/internal/check"
)

// kindIDs lists the kinds that a baseline may name.
func kindIDs() (ids []string) {
	for _, kind := range check.Kinds() {
		ids = append(ids, kind.ID)
	}
	return ids
}

func listKinds(w io.Writer) {
	for _, kind := range check.Kinds() {
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", kind.ID, kind.Severity, kind.Requirement, kind.Title)
	}
}

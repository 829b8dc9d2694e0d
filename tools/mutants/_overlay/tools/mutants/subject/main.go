// Command subject serves the mutant or variant that its argument names.
package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/runtime/adapter"
)

func main() {
	if err := serve(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

func serve(args []string) error {
	name := "unchanged"
	if len(args) > 0 {
		if name = args[0]; !slices.Contains(names, name) {
			return nearest.Unknown("subject", name, names)
		}
	}
	return adapter.Serve(context.Background(), os.Stdin, os.Stdout, adapter.Options{Name: name})
}

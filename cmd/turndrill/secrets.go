package main

import (
	"slices"
	"strings"

	"github.com/turndrill/turndrill/internal/secret"
	"github.com/turndrill/turndrill/reports"
)

const fillInNote = "The subject's command line holds a secret. To rerun a case, put it in the place of [masked:NAME]."

// maskSecrets must see a report before any of it is printed or saved.
func maskSecrets(report *reports.Report) {
	secret.OfProcess().Record(report)
	if strings.Contains(strings.Join(report.Subject.Command, " "), secret.Mark) &&
		!slices.Contains(report.Notes, fillInNote) {
		report.Notes = append(report.Notes, fillInNote)
	}
}

// masked is for text outside a report that may quote a subject or its command line.
func masked(text string) string { return secret.OfProcess().Text(text) }

package main

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/turndrill/turndrill/reports"
)

// triage is what a report cannot say about a subject. examples/triage.yaml describes the fields.
type triage struct {
	Page      string                  `yaml:"page"`
	Modified  bool                    `yaml:"modified"`
	Design    map[string]string       `yaml:"design"`
	Reproduce map[string]reproduction `yaml:"reproduce"`
}

func readTriage(path string) (map[string]triage, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var triages map[string]triage
	if err := yaml.Load(text, &triages, yaml.WithKnownFields()); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return triages, nil
}

// gaps lists where the triage has fallen behind the results.
func gaps(subjects []*subject) (gaps []string) {
	for _, s := range subjects {
		for _, cause := range s.causes {
			_, reproduced := s.Reproduce[cause.Kind]
			if cause.Severity == reports.Critical && !reproduced && s.Design[cause.Kind] == "" {
				gaps = append(gaps, fmt.Sprintf("%s has no reproduction of %s, as in %s", s.Name, cause.Kind, cause.Cases[0]))
			}
		}
		for _, kind := range append(slices.Sorted(maps.Keys(s.Design)), slices.Sorted(maps.Keys(s.Reproduce))...) {
			if !s.shows(kind) {
				gaps = append(gaps, fmt.Sprintf("%s no longer shows %s", s.Name, kind))
			}
		}
	}
	return gaps
}

// Scoreboard writes docs/scoreboard.md and docs/reproductions.md from every report.json under the folders that it is
// given. Reports that name the same subject count together. `make scoreboard` runs it, from the top of the repository.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/reports"
)

const triageFile = "examples/triage.yaml"

// subject is one column of the table.
type subject struct {
	reports.Subject
	triage
	cases    []reports.Case
	profiles []reports.Profile
	causes   []reports.Cause
	// partial means that a run had only a selection of the suite.
	partial bool
}

func main() {
	if err := run(context.Background(), os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "scoreboard:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, folders []string) error {
	triages, err := readTriage(triageFile)
	if err != nil {
		return err
	}
	subjects, err := readSubjects(folders, triages)
	if err != nil {
		return err
	}
	reproduced, err := reproduceAll(ctx, "bin/turndrill", subjects)
	if err != nil {
		return err
	}
	for _, gap := range gaps(subjects) {
		fmt.Fprintf(os.Stderr, "scoreboard: %s: %s\n", triageFile, gap)
	}
	return errors.Join(
		os.WriteFile("docs/scoreboard.md", []byte(scoreboardPage(subjects)), 0o644),
		os.WriteFile("docs/reproductions.md", []byte(reproductionsPage(reproduced)), 0o644),
	)
}

func readSubjects(folders []string, triages map[string]triage) ([]*subject, error) {
	var subjects []*subject
	add := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "report.json" {
			return err
		}
		report, err := reports.Read(path)
		if err != nil {
			return err
		}
		if report.Incomplete || report.Shard != nil {
			return fmt.Errorf("%s is not a whole run", path)
		}
		// A report of probe names no subject of its own, so a folder that the triage names wins.
		name := report.Subject.Name
		for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(path)), "/") {
			if _, ok := triages[folder]; ok {
				name = folder
			}
		}
		at := slices.IndexFunc(subjects, func(s *subject) bool { return s.Name == name })
		if at < 0 {
			at, subjects = len(subjects), append(subjects, &subject{Subject: report.Subject, triage: triages[name]})
			subjects[at].Name = name
		}
		subjects[at].cases = append(subjects[at].cases, report.Cases...)
		if report.Command == "certify" {
			subjects[at].profiles = report.Profiles
			subjects[at].partial = subjects[at].partial || report.Filtered
		}
		return nil
	}
	for _, folder := range folders {
		if err := filepath.WalkDir(folder, add); err != nil {
			return nil, err
		}
	}
	if len(subjects) == 0 {
		return nil, errors.New("found no report.json; usage: scoreboard FOLDER")
	}
	for _, s := range subjects {
		s.causes = reports.Causes(s.cases)
	}
	return subjects, nil
}

func (s *subject) shows(kind string) bool {
	return slices.ContainsFunc(s.causes, func(c reports.Cause) bool { return c.Kind == kind })
}

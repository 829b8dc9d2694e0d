package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/turndrill/turndrill/internal/buildinfo"
	"github.com/turndrill/turndrill/internal/recording"
	"github.com/turndrill/turndrill/internal/review"
	"github.com/turndrill/turndrill/internal/secret"
	"github.com/turndrill/turndrill/reports"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func checkCommand() command {
	return command{
		name: "check", usage: "FILE... [flags]",
		summary:  "Judge recorded traffic: HAR files, VCR cassettes, and turndrill's own",
		examples: []string{"turndrill check incident.har --to-drill drills"},
		define: func(flags *pflag.FlagSet) action {
			var c checker
			flags.StringVar(&c.drills, "to-drill", "",
				"write a drill into `DIR` for each recording in which a provider failed")
			c.define(flags)
			verbose := flags.BoolP("verbose", "v", false, "print the recordings that pass too")
			return func(ctx context.Context, args arguments) (int, error) {
				if flags.Changed("to-drill") && c.drills == "" {
					return 0, errors.New("--to-drill needs a folder; is a variable not set?")
				}
				return c.run(ctx, args.words, *verbose)
			}
		},
	}
}

// serviceDrills is a folder of its own, since drills for adapters and for services cannot run together.
const serviceDrills = "service"

// checker is one run of the check command.
type checker struct {
	gate
	drills string

	report reports.Report
	masker *secret.Masker
	ids    []string
}

func (c *checker) run(ctx context.Context, files []string, verbose bool) (int, error) {
	if len(files) == 0 {
		return 0, errors.New("name a HAR file, a VCR cassette, or a journal, report or traffic file of turndrill's")
	}
	for _, file := range files {
		if err := recording.CheckSize(file); err != nil {
			return 0, err
		}
		if c.out != "" && reports.WouldReplace(c.out, file) {
			return 0, fmt.Errorf("the reports in %s would replace %s; give --out another folder", c.out, file)
		}
	}
	started := time.Now()
	c.masker = secret.OfProcess()
	c.report = reports.Report{Format: reports.Format, Command: "check", Started: started.UTC(), Filtered: true}
	c.report.Subject.Declaration = protocol.Declaration{ProtocolVersion: protocol.Version, Name: "recorded traffic"}
	drills := map[string]string{}
	for _, file := range files {
		if err := errors.Join(ctx.Err(), c.judge(file, drills)); err != nil {
			return 0, err
		}
	}
	if err := errors.Join(c.prepare(c.ids), c.writeDrills(drills)); err != nil {
		return 0, err
	}
	digest := sha256.Sum256([]byte(strings.Join(c.ids, "\n")))
	c.report.Suite = reports.Suite{Version: buildinfo.Version(), Digest: fmt.Sprintf("sha256:%x", digest)}
	c.report.DurationMS = time.Since(started).Milliseconds()
	c.note("Only the wire was judged: a recording does not show what the user was told, or which tools ran.")
	return c.finish(&c.report, verbose)
}

// judge adds a file's cases to the report, and its drills to those by file name.
func (c *checker) judge(file string, drills map[string]string) error {
	recordings, err := recording.Read(file)
	if err != nil {
		return err
	}
	if len(recordings) == 0 {
		recordings = []recording.Recording{{}}
	}
	for _, r := range recordings {
		name := c.uniqueName(file, r.Part)
		judged := review.Judge(name, filepath.ToSlash(file), r)
		for _, key := range judged.Keys {
			c.masker.Learn("key", key)
		}
		judged.Case.Rerun = []string{"turndrill", "check", file}
		c.masker.Record(&judged.Case)
		c.report.Cases, c.ids = append(c.report.Cases, judged.Case), append(c.ids, judged.Case.ID)
		for _, dialect := range judged.Timeline.Subject.Dialects {
			if !slices.Contains(c.report.Subject.Dialects, dialect) {
				c.report.Subject.Dialects = append(c.report.Subject.Dialects, dialect)
			}
		}
		if judged.Untimed {
			c.note("Only HAR files and journals have times. For other files the times shown are made up, " +
				"and waits were not judged.")
		}
		for _, d := range judged.Drills() {
			base := name + "-" + string(d.Dialect) + ".txtar"
			drills[base], drills[filepath.Join(serviceDrills, base)] = c.masker.Text(d.Text), c.masker.Text(d.ServiceText)
		}
	}
	return nil
}

var notInCaseName = regexp.MustCompile(`[^\pL\pN_]+`)

// uniqueName is the file's base name where that is enough, so that ids do not depend on the working folder.
func (c *checker) uniqueName(file, part string) string {
	const longest = 150
	base := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	words := strings.Trim(notInCaseName.ReplaceAllString(strings.ToLower(base+" "+part), "-"), "-")
	words = strings.ToValidUTF8(words[:min(len(words), longest)], "")
	name := words
	for n := 2; name == "" || slices.Contains(c.ids, review.Profile+"/"+name); n++ {
		name = fmt.Sprintf("%s-%d", words, n)
	}
	return name
}

func (c *checker) note(text string) {
	if !slices.Contains(c.report.Notes, text) {
		c.report.Notes = append(c.report.Notes, text)
	}
}

// writeDrills replaces no file that says something else, since a drill is there to be edited.
func (c *checker) writeDrills(drills map[string]string) error {
	if c.drills == "" {
		return nil
	}
	if len(drills) == 0 {
		c.note("No provider failed in these recordings, so no drill was written.")
		return nil
	}
	if err := os.MkdirAll(filepath.Join(c.drills, serviceDrills), 0o777); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(drills)) {
		path := filepath.Join(c.drills, name)
		for n := 2; ; n++ {
			if old, err := os.ReadFile(path); err != nil || string(old) == drills[name] {
				break
			}
			path = filepath.Join(c.drills, fmt.Sprintf("%s-%d.txtar", strings.TrimSuffix(name, ".txtar"), n))
		}
		if err := os.WriteFile(path, []byte(drills[name]), 0o666); err != nil {
			return err
		}
		subject := "an adapter"
		if filepath.Dir(name) == serviceDrills {
			subject = "a service or a command"
		}
		c.note("Wrote the drill " + path + ", for " + subject + ".")
	}
	return nil
}

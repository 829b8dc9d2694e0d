package drill

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/chaos/script"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/trial"
	"github.com/turndrill/turndrill/internal/userfile"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// Program is what a drill says of a command or a service that has its own prompt and tools, and no adapter.
// It is only data: what to run comes from the command line.
type Program struct {
	// Script is the healthy conversation. It is nil if the model is to answer with one sentence.
	Script *script.Script
	// Request, if set, is the method and path that give a service its job, with Body.
	Request, Body string
	// NamesFallback means that a line is about the fallback, which the command line must then provide.
	NamesFallback bool

	// files joins the texts that the drill has read, for its digest.
	files string
}

// StepFinder gives the request of a healthy run, from 1, that first brings a tool's result.
type StepFinder = func(tool string) (int, error)

// ProgramSpec is the case of a drill that has a Program, once a healthy run has shown the dialect and the steps.
func (d Drill) ProgramSpec(dialect protocol.Dialect, armed chaos.Armed, stepAfter StepFinder) trial.Spec {
	d.stepAfter = stepAfter
	spec := d.Spec(dialect, armed)
	if dialect == "" {
		spec.Case.ID += "unknown"
	}
	return spec
}

// paddedMarker begins an entry, but for the spaces after it, which txtar does not allow.
var paddedMarker = regexp.MustCompile(`(?m)^(-- .+ --)[ \t]+$`)

// entry is an archive entry, and how many lines of the drill come before its text.
type entry struct {
	txtar.File
	after int
	used  bool
}

func entriesOf(archive *txtar.Archive) []entry {
	var entries []entry
	after := strings.Count(string(archive.Comment), "\n")
	for _, file := range archive.Files {
		entries = append(entries, entry{File: file, after: after + 1})
		after += 1 + strings.Count(string(file.Data), "\n")
	}
	return entries
}

// readFile returns an archive entry, or else a file beside the drill. An entry's lines are numbered as the drill's.
func (p *parser) readFile(name string) (source, text string, linesBefore int, err error) {
	if at := slices.IndexFunc(p.entries, func(e entry) bool { return e.Name == name }); at >= 0 {
		p.entries[at].used = true
		return p.Source, string(p.entries[at].Data), p.entries[at].after, nil
	}
	// A drill from someone else must not hand the user's other files to a program, or quote them in an error.
	if !filepath.IsLocal(name) {
		return "", "", 0, fmt.Errorf("%q must be in the drill's folder or below it", clipped(name))
	}
	source = filepath.Join(filepath.Dir(p.Source), name)
	text, err = userfile.Read(source)
	p.Program.files += text
	return source, text, 0, err
}

func (p *parser) model(words []string) (step, error) {
	switch {
	case p.Program != nil:
		return nil, errors.New("a drill has one model line")
	case len(words) > 1:
		return nil, errors.New("give one script; a name with a space needs quotes")
	}
	p.Program, p.chain = &Program{}, rig.ProviderNames()[:2]
	if len(words) == 0 {
		return declared, nil
	}
	source, text, linesBefore, err := p.readFile(words[0])
	if err == nil {
		p.Program.Script, err = script.Read(source, strings.NewReader(strings.Repeat("\n", linesBefore)+text))
	}
	return declared, err
}

func (p *parser) request(words []string) (step, error) {
	switch {
	case p.Program == nil:
		return nil, errors.New("this is for a service, and a model line must come first")
	case p.Program.Request != "":
		return nil, errors.New("a drill has one request line")
	case len(words) < 2 || !strings.HasPrefix(words[1], "/"):
		return nil, errors.New("give a method and a path with no host, as in: request POST /jobs @job.json")
	case len(words) > 3:
		return nil, errors.New("put the body in single quotes, or in a file as @FILE")
	}
	p.Program.Request, p.Program.Body = words[0]+" "+words[1], strings.Join(words[2:], "")
	var err error
	if name, inFile := strings.CutPrefix(p.Program.Body, "@"); inFile {
		_, p.Program.Body, _, err = p.readFile(name)
	}
	return declared, err
}

// armAfter aims a fault at the request that follows a tool's call.
func (p *parser) armAfter(arm rig.Arm, tool string) (step, error) {
	switch {
	case p.Program == nil:
		return nil, errors.New("after is for a program's own tools, and a model line must come first; otherwise use step")
	case arm.Step > 0:
		return nil, errors.New("give one of step, from and after")
	}
	return func(p *player) (err error) {
		aimed := arm
		if aimed.Step, err = p.stepAfter(tool); err != nil {
			return err
		}
		return p.Arm(aimed)
	}, nil
}

// forPrograms matches the lines that need nothing which only an adapter can show or be told.
var forPrograms = regexp.MustCompile(`^(requirement|dialect|model|request|squeeze|arm|then|heal)\b|^prompt( same)?$|` +
	`^expect (no general check fails|the prompt (completes|fails|does not complete|ends within|takes at least)|` +
	`the (primary|fallback) (answers\.?$|gets|is not contacted)|` +
	`the (error|answer) (contains|does not contain)|the tool |` +
	`\S+ tool calls? runs? in all|(the first|the last|some|every|no) request contains)`)

// checkProgram refuses what would have no effect: an entry that no line reads, and a line that a program with no
// adapter cannot be held to.
func (p *parser) checkProgram() error {
	for _, e := range p.entries {
		if !e.used {
			return p.at(e.after, refuseEntry(e.Name))
		}
	}
	if p.Program == nil {
		return nil
	}
	for _, l := range p.lines {
		text := strings.Join(l.words, " ")
		if !forPrograms.MatchString(text) || (l.words[0] != "expect" && slices.Contains(l.words, "summary")) {
			return p.at(l.number, fmt.Errorf("%q needs an adapter, and the model line says that there is none", clipped(text)))
		}
		if slices.Contains(l.words, "on=fallback") || strings.HasPrefix(text, "expect the fallback") {
			p.Program.NamesFallback = true
		}
	}
	return nil
}

func refuseEntry(name string) error {
	if !filepath.IsLocal(strings.ReplaceAll(name, `\`, "/")) {
		return fmt.Errorf("the archive entry %q is outside the work folder, and no line reads it", clipped(name))
	}
	return fmt.Errorf("a drill takes no archive entries but those that a model or request line reads, and nothing "+
		"below %q would run; a remark needs a # before it", "-- "+clipped(name)+" --")
}

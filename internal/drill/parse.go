package drill

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/clip"
	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// maxCommands is far above any drill that a person writes, and keeps the judging quick.
const maxCommands = 1000

// parser is what the lint knows of a drill at one of its lines.
type parser struct {
	Drill
	// number is the current line's. The others are lines seen earlier, or 0.
	number                              int
	opened, prompted, chained, scripted int
	prepared, unusedScript, oneOffSet   int
	asserted                            bool
	// shapesCalls is a script line that shapes tool calls, until a prompt makes some.
	shapesCalls int
	// lastArm is the latest arm or then line since a heal, or nil.
	lastArm *rig.Arm
	// chain has the providers' names, and repeats those that are the primary's backend again.
	chain, repeats []string
	// pinned has the dialects that the providers line gives to fallbacks.
	pinned map[string]protocol.Dialect
	// waits are checked at the end, since a dialect line may follow them.
	waits []setWait
	// entries are the archive's, which a model or request line may read.
	entries []entry
}

var notInName = regexp.MustCompile(`[^\pL\pN_.-]+`)

// Parse lints a whole drill. name is its path, or any name for it. text has LF line ends and no
// byte-order mark, as userfile gives it.
func Parse(name, text string) (Drill, error) {
	base := filepath.Base(name)
	p := parser{chain: rig.ProviderNames()[:1], Drill: Drill{
		Name:   cmp.Or(notInName.ReplaceAllString(strings.TrimSuffix(base, filepath.Ext(base)), "-"), profile),
		Source: filepath.ToSlash(name), Text: text, window: chaos.DefaultWindow,
	}}
	archive := txtar.Parse([]byte(paddedMarker.ReplaceAllString(text, "$1")))
	script := string(archive.Comment)
	p.entries = entriesOf(archive)
	for raw := range strings.Lines(script) {
		p.number++
		if err := p.read(raw); err != nil {
			return Drill{}, p.at(p.number, err)
		}
	}
	if err := cmp.Or(p.checkProgram(), p.finish()); err != nil {
		return Drill{}, err
	}
	return p.Drill, nil
}

func (p *parser) at(number int, err error) error {
	return fmt.Errorf("%s:%d: %w", p.Source, number, err)
}

func clipped(text string) string { return clip.Text(text, 200) }

func (p *parser) read(raw string) error {
	words, remark := splitWords(raw)
	if len(words) == 0 {
		if len(p.lines) == 0 && p.Title == "" {
			p.Title = clipped(strings.TrimSpace(strings.TrimLeft(remark, "#")))
		}
		return nil
	}
	if len(p.lines) == maxCommands {
		return fmt.Errorf("a drill has at most %d commands", maxCommands)
	}
	c, err := findCommand(words[0])
	if err != nil {
		return err
	}
	if c.Setup && p.opened > 0 {
		return fmt.Errorf("%s must come before line %d, which opens the session", c.Name, p.opened)
	}
	run, err := c.read(p, words[1:])
	if err != nil {
		return fmt.Errorf("%s: %w", c.Name, err)
	}
	p.lines = append(p.lines, line{number: p.number, words: words, run: run})
	return nil
}

// withheld are testscript's own commands. Between them they can end a script early, pass on a
// program that does not exist, and leave a process behind, and none can see the timeline.
var withheld = strings.Fields("cd chmod cmp cmpenv cp env exec exists grep mkdir mv rm skip stderr stdin stdout stop symlink ttyin ttyout unix2dos unquote wait")

func findCommand(name string) (Command, error) {
	var names []string
	for _, c := range Commands() {
		if c.Name == name {
			return c, nil
		}
		names = append(names, c.Name)
	}
	switch {
	case strings.HasPrefix(name, "["):
		return Command{}, fmt.Errorf("a drill takes no condition such as %q, since every line must run; use needs or dialect",
			clipped(name))
	case strings.HasPrefix(name, "!"):
		return Command{}, errors.New(`a drill takes no "!"; state what should happen, as in "expect the prompt fails"`)
	case slices.Contains(withheld, name):
		return Command{}, fmt.Errorf("testscript's %s is not available in a drill; the commands are %s",
			name, strings.Join(names, ", "))
	}
	return Command{}, nearest.Unknown("command", clipped(name), names)
}

// finish finds what could only pass by testing less than the file says.
func (p *parser) finish() error {
	switch {
	case p.prepared > 0:
		return p.at(p.prepared, errors.New("this acts during the next prompt, and none follows"))
	case p.oneOffSet > 0:
		return p.at(p.oneOffSet, errors.New("readings, compact_at and mistake are for the next prompt, and none follows"))
	case p.prompted == 0:
		return fmt.Errorf("%s: the drill asserts nothing: it needs a prompt, and an expect after it", p.Source)
	case p.scripted > p.prompted:
		return p.at(p.scripted, errors.New("this script is for later prompts, and none follows"))
	case p.shapesCalls > 0:
		return p.at(p.shapesCalls, errors.New("this script shapes tool calls, and no prompt with steps=N follows it"))
	case !p.asserted:
		return p.at(p.prompted, errors.New("the drill asserts nothing about its last prompt: no expect follows it"))
	}
	return p.checkWaits()
}

// open notes a line that opens the session, if no earlier one did.
func (p *parser) open() {
	p.opened = cmp.Or(p.opened, p.number)
}

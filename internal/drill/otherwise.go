package drill

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/turndrill/turndrill/runtime/protocol"
)

// otherwise names a built-in drill that tests the same thing and needs less.
func (p *parser) otherwise(words []string) (step, error) {
	if len(words) != 1 {
		return nil, errors.New("otherwise takes the name of one built-in drill")
	}
	if len(p.needs) == 0 {
		return nil, errors.New("otherwise must follow a needs line, since it is for subjects that lack those capabilities")
	}
	standIn, err := readBuiltin(words[0] + extension)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrInvalid) {
		return nil, fmt.Errorf("%q is no built-in drill; `turndrill drill --list` shows them", clipped(words[0]))
	}
	p.standIn = &standIn
	return declared, err
}

// For returns the drill that a subject gets under this one's name.
func (d Drill) For(subject protocol.Declaration) Drill {
	if d.standIn == nil || !slices.ContainsFunc(d.needs, func(c protocol.Capability) bool { return !subject.Has(c) }) {
		return d
	}
	standIn := *d.standIn
	standIn.Name = d.Name
	return standIn
}

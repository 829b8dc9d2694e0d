package drill

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/internal/nearest"
	"github.com/turndrill/turndrill/internal/rig"
	"github.com/turndrill/turndrill/internal/spec"
	"github.com/turndrill/turndrill/runtime/protocol"
)

var errNoArguments = errors.New("at least one argument must follow")

func setup(change func(*rig.Setup)) step {
	return func(p *player) error { return p.Set(change) }
}

// appendKnown adds each word to a set of names.
func appendKnown[S ~string](set *[]S, words []string, kind string, known []S) (step, error) {
	if len(words) == 0 {
		return nil, errNoArguments
	}
	for _, word := range words {
		name, err := oneOf(strings.TrimSuffix(word, ","), kind, known)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(*set, name) {
			*set = append(*set, name)
		}
	}
	return declared, nil
}

// requirementID lets a team number rules of its own.
var requirementID = regexp.MustCompile(`^[A-Z]{1,40}-\d{1,6}$`)

func (p *parser) requirement(words []string) (step, error) {
	if len(words) == 0 {
		return nil, errNoArguments
	}
	for _, word := range words {
		id := strings.ToUpper(strings.TrimSuffix(word, ","))
		if !requirementID.MatchString(id) || spec.MisnumberedRequirement(id) {
			return nil, nearest.Unknown("requirement", clipped(word), spec.RequirementIDs())
		}
		p.requirements, p.valve = append(p.requirements, id), p.valve || strings.HasPrefix(id, "VALVE-")
	}
	return declared, nil
}

func (p *parser) need(words []string) (step, error) {
	run, err := appendKnown(&p.needs, words, "capability", protocol.Capabilities())
	p.valve = p.valve || slices.Contains(p.needs, protocol.CanValve)
	return run, err
}

func (p *parser) dialect(words []string) (step, error) {
	return appendKnown(&p.dialects, words, "dialect", protocol.Dialects())
}

const sameBackend = "same"

func (p *parser) providers(words []string) (step, error) {
	names := rig.ProviderNames()
	switch {
	case len(words) == 0:
		return nil, errNoArguments
	case len(words) > len(names):
		return nil, fmt.Errorf("a chain has at most %d providers", len(names))
	case p.chained > 0:
		return nil, fmt.Errorf("line %d has given the chain already", p.chained)
	}
	fallbacks := make([]rig.Fallback, len(words)-1)
	for i, word := range words {
		name, kind, hasKind := strings.Cut(strings.TrimSuffix(word, ","), "=")
		var err error
		switch {
		case name != names[i]:
			err = fmt.Errorf("provider %d is called %q, not %q", i+1, names[i], clipped(name))
		case !hasKind:
		case i == 0:
			err = errors.New("the primary speaks the dialect of the case; choose that with a dialect line")
		case kind == sameBackend:
			fallbacks[i-1].SameBackend, p.repeats = true, append(p.repeats, name)
		default:
			fallbacks[i-1].Dialect, err = oneOf(kind, "dialect", append(protocol.Dialects(), sameBackend))
		}
		if err != nil {
			return nil, err
		}
	}
	p.pinned = map[string]protocol.Dialect{}
	for i, fallback := range fallbacks {
		p.pinned[names[i+1]] = fallback.Dialect
	}
	p.chain, p.chained = names[:len(words)], p.number
	return setup(func(s *rig.Setup) { s.Fallbacks = slices.Clone(fallbacks) }), nil
}

// ownEndpoint checks that a name is that of a provider which has a fake to itself.
func (p *parser) ownEndpoint(name string) error {
	switch {
	case !slices.Contains(rig.ProviderNames(), name):
		return nearest.Unknown("provider", clipped(name), rig.ProviderNames())
	case !slices.Contains(p.chain, name):
		return fmt.Errorf("the chain has no %s; list it in a providers line above this one", name)
	case slices.Contains(p.repeats, name):
		return fmt.Errorf("the %s is the primary's backend again, and shares its windows and faults", name)
	}
	return nil
}

func (p *parser) windows(words []string) (step, error) {
	if len(words) == 0 {
		return nil, errNoArguments
	}
	names := rig.ProviderNames()
	second, sizes := 0, make([]int, len(names))
	known := options{"b": number(&second, 1, maxNumber)}
	for i := 1; i < len(names); i++ {
		known[names[i]] = valued(func(value string) error {
			return cmp.Or(p.ownEndpoint(names[i]), number(&sizes[i], 1, maxNumber).set(value))
		})
	}
	first, rest := cutBare(words, known)
	if first != "" {
		if err := number(&sizes[0], 1, maxNumber).set(first); err != nil {
			return nil, err
		}
		p.window = sizes[0]
	}
	return setup(func(s *rig.Setup) {
		s.Window, s.SecondWindow = cmp.Or(sizes[0], s.Window), cmp.Or(second, s.SecondWindow)
		for i := range s.Fallbacks {
			s.Fallbacks[i].Window = cmp.Or(sizes[i+1], s.Fallbacks[i].Window)
		}
	}), known.read(rest)
}

func (p *parser) squeezeTo(words []string) (step, error) {
	switch {
	case p.Squeezes() || p.unsqueezed:
		return nil, errors.New("a drill has one squeeze line at most")
	case len(words) == 0:
		p.squeeze.Window = chaos.DefaultSqueeze
	case len(words) > 1:
		return nil, errors.New(`only a number of tokens or "off" may follow`)
	case words[0] == "off":
		p.unsqueezed = true
	default:
		return declared, number(&p.squeeze.Window, 1, maxNumber).set(words[0])
	}
	return declared, nil
}

// Limits far above any real setting.
const (
	maxAttempts      = 100
	maxBackoffMS     = 3_600_000
	maxContinuations = 1000
)

func setOptions(s *rig.Setup) options {
	short := func(target *bool) option {
		return valued(func(value string) error {
			_, err := oneOf(value, "limit", []string{"short"})
			*target = true
			return err
		})
	}
	return options{
		"attempts":          number(&s.MaxAttempts, 1, maxAttempts),
		"backoff":           number(&s.BackoffMS, 0, maxBackoffMS),
		"continuations":     number(&s.MaxContinuations, 0, maxContinuations),
		"steps":             number(&s.MaxSteps, 1, maxNumber),
		"idle":              short(&s.ShortIdle),
		"tools":             short(&s.ShortTools),
		"saved":             flag(&s.Saved),
		"effort":            text(&s.Reasoning.Effort),
		"summary":           text(&s.Reasoning.Summary),
		"approval":          choice(&s.Approval, "decision", rig.Decisions()),
		"reasoning_content": flag(&s.ReasoningContent),
		"no_empty_messages": flag(&s.NoEmptyMessages),
		"cache_markers":     flag(&s.CacheMarkers),
		"model":             text(&s.FirstModel),
		"b_max_effort":      choice(&s.SecondMaxEffort, "effort", protocol.Efforts()),
		"options": valued(func(value string) error {
			kind, err := oneOf(value, "kind of options", []string{"provider", "session"})
			s.ProviderOptions, s.SessionOptions = s.ProviderOptions || kind == "provider", s.SessionOptions || kind == "session"
			return err
		}),
	}
}

func (p *parser) set(words []string) (step, error) {
	if len(words) == 0 {
		return nil, errNoArguments
	}
	// The words are read twice: now for their errors, and then into the setup of each case.
	return setup(func(s *rig.Setup) { _ = setOptions(s).read(words) }), setOptions(&rig.Setup{}).read(words)
}

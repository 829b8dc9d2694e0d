package script

import (
	"strconv"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes/wire"
)

// draftFault is a fault as written, before it is known which requests it may meet.
type draftFault struct {
	chaos.Arming
	at *yaml.Node
	// wait is the one that the script sets, or nil. counted means that it gives a count or a time.
	wait    *time.Duration
	counted bool
}

// fault reads one fault, as text or as a mapping. more has the keys that only its place allows.
func (p *parser) fault(v value, more keys) draftFault {
	if v.Kind == yaml.ScalarNode {
		return p.arming(v, p.text(v))
	}
	var name, at, count string
	var wait *time.Duration
	var body *string
	either := func(into *string, keys string, read func(value) string) func(value) {
		return func(v value) {
			if *into != "" {
				p.fail(v.keyAt, "give %s, not both", keys)
			}
			*into = read(v)
		}
	}
	known := keys{
		"name":   either(&name, "name or status", p.text),
		"status": either(&name, "name or status", func(v value) string { return "http_" + p.text(v) }),
		"at":     func(v value) { at = "@" + p.text(v) },
		"times":  either(&count, "times or for", func(v value) string { return strconv.Itoa(p.number(v, 1)) }),
		"for":    either(&count, "times or for", func(v value) string { return p.duration(v).String() }),
		"wait":   func(v value) { wait = new(p.duration(v)) },
		"body":   func(v value) { body = new(p.body(v)) },
	}
	for key, read := range more {
		known[key] = read
	}
	p.mapping(v, known)
	if name == "" {
		p.fail(v.Node, "a fault needs a name, or a status")
	}
	fault := p.arming(v, name+at)
	if count != "" {
		// Any fault that takes a count will do to read one.
		counted := p.arming(v, "reset:"+count)
		fault.Times, fault.For, fault.counted = counted.Times, counted.For, true
	}
	if fault.wait = wait; body != nil && p.err == nil {
		var err error
		if fault.Fault, err = fault.Fault.WithBody(*body); err != nil {
			p.fail(v.Node, "%v", err)
		}
	}
	return fault
}

func (p *parser) duration(v value) time.Duration {
	duration, err := time.ParseDuration(v.Value)
	if err != nil || duration < 0 {
		p.expected(v, "a duration such as 2s or 150ms")
	}
	return duration
}

// body takes text as it is, and a mapping or a list as JSON.
func (p *parser) body(v value) string {
	if v.Kind == yaml.ScalarNode {
		return p.text(v)
	}
	return string(p.appendJSON(nil, v))
}

func (p *parser) arming(v value, spec string) draftFault {
	if spec == chaos.SqueezeName {
		p.fail(v.Node, "%s is not a fault of one reply; set \"window\" at the top of the script", spec)
	}
	arming, err := chaos.ParseArming(spec)
	if err != nil {
		p.fail(v.Node, "%v", err)
	}
	_, err = chaos.ParseArming(spec + ":always")
	return draftFault{Arming: arming, at: v.Node, counted: err != nil}
}

// ruleFault reads a rule's fault. Unlike on the command line, one with no count strikes every time.
func (p *parser) ruleFault(v value) draftFault {
	fault := p.fault(v, nil)
	if !fault.counted {
		fault.Times = 0
	}
	return fault
}

// stage reads one stage of the incident, as a rule that has a fault and no reply.
func (p *parser) stage(v value) draft {
	d := draft{at: v.Node, dialects: wire.Dialects()}
	fault := p.fault(v, keys{"when": func(v value) { p.mapping(v, p.conditions(&d)) }})
	fault.Then = true
	d.drafted = []draftFault{fault}
	return d
}

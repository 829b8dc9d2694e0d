package drill

// Command is one word of the drill language.
type Command struct {
	Name string
	// Usage is what may follow the name.
	Usage string
	// Setup means that it must come before the session opens.
	Setup bool
	// read lints a line's arguments, and returns what the line does.
	read func(*parser, []string) (step, error)
}

// step is what a line adds to the drill's plan.
type step func(*player) error

// always is the step of a line that cannot go wrong.
func always(add func(*player)) step {
	return func(p *player) error {
		add(p)
		return nil
	}
}

// declared is the step of a line that the drill as a whole has already taken in.
func declared(*player) error { return nil }

// Commands lists the language.
func Commands() []Command {
	return []Command{
		{"requirement", "ID...", true, (*parser).requirement},
		{"needs", "CAPABILITY...", true, (*parser).need},
		{"otherwise", "DRILL", true, (*parser).otherwise},
		{"dialect", "DIALECT...", true, (*parser).dialect},
		{"providers", "primary [fallback[=DIALECT|same]] [third[=...]] [fourth[=...]]", true, (*parser).providers},
		{"window", "[N] [fallback=N] [third=N] [fourth=N] [b=N]", true, (*parser).windows},
		{"squeeze", "[N|off]", true, (*parser).squeezeTo},
		{"set", "OPTION...", true, (*parser).set},
		{"model", "[FILE]", true, (*parser).model},
		{"request", "METHOD PATH [BODY|@FILE]", true, (*parser).request},
		{"script", "[OPTION...]", false, (*parser).script},
		{"arm", "FAULT [on=PROVIDER|all] [step=N|from=N|after=TOOL] [summary [later]] [above=N] [wait=MS] [body=TEXT]",
			false, (*parser).arm},
		{"then", "FAULT [OPTION...]", false, (*parser).then},
		{"heal", "", false, (*parser).heal},
		{"cancel", "MOMENT [step=N] [later]", false, (*parser).cancel},
		{"kill", "[MOMENT [step=N] [later]]", false, (*parser).kill},
		{"wedge", "[step=N]", false, (*parser).wedge},
		{"overlap", "stream|tool [step=N]", false, (*parser).overlap},
		{"switch", "[A|B|look-alike] [effort=E] [summary=S] [short]", false, (*parser).change},
		{"prompt", "[steps=N|again|same|continue]", false, (*parser).prompt},
		{"expect", "SENTENCE", false, (*parser).expect},
	}
}

package kits

import (
	"bufio"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

var python = flag.String("python", "", "a Python with pip, hatchling and pytest: test the Python and Node kits too")

const (
	settings = `"session":"s","agent_id":"a","state_dir":STATE,"reasoning":{"effort":"low","summary":"auto"},` +
		`"providers":[{"name":"p","model":{"id":"A","provider":"p","window":1000}}],` +
		`"context":{"ceiling":900,"trigger_percent":65}`
	opened = `> {"id":1,"method":"session/new","params":{` + settings + `}}
< {"id":1,"result":{}}
`
	approved = `> {"id":2,"method":"session/prompt","params":{"session":"s","text":"work"}}
< {"id":1,"method":"tool/approve","params":{"session":"s","name":"f","arguments":{"n":1},"call_id":"c1"}}
> {"id":1,"result":{"approved":true,"arguments":{"n":2}}}
< {"id":2,"method":"tool/call","params":{"session":"s","agent_id":"a","arguments":{"n":2}}}
`
)

// In a conversation ">" goes to the adapter. "<" is a part of its next line, and "<<" a part of one of its next
// few lines, which may come in any order. Each string is a process, and all of them share a state folder.
var conversations = map[string][]string{
	"unknown methods and sessions": {`> {"id":1,"method":"initialize","params":{"protocol_version":1}}
< {"id":1,"result":{"protocol_version":1,"name":"puppet"}}
>
> {"id":"x","method":"toString","params":{}}
< {"id":"x","error":{"code":-32601}}
> {"method":"a/notification"}
> {"id":3,"method":"session/cancel","params":{"session":"s"}}
< {"id":3,"error":{"code":-32602}}`},

	"tools and events": {opened + approved + `> {"id":2,"result":{"content":"東京\u2028🙂"}}
< {"method":"session/event","params":{"session":"s","type":"text","text":"東京\u2028🙂"}}
< {"params":{"type":"discard"}}
< {"id":2,"result":{"status":"completed","text":"A"}}`},

	"errors": {opened + approved + `> {"id":2,"result":{"content":"no such order","is_error":true}}
< {"id":2,"result":{"status":"failed","error":{"message":"no such order"}}}
> {"id":3,"method":"session/prompt","params":{"session":"s","text":"fail"}}
< {"id":3,"result":{"status":"failed","error":{"message":"outer: inner"}}}
> {"id":4,"method":"session/prompt","params":{"session":"s","text":"refuse"}}
< {"id":4,"error":{"code":-32000,"data":{"type":"storage"}}}`},

	"busy, then cancelled": {opened + approved + `> {"id":3,"method":"session/prompt","params":{"session":"s"}}
< {"id":3,"error":{"data":{"type":"busy"}}}
> {"id":4,"method":"session/configure","params":{"session":"s","model_id":"B"}}
< {"id":4,"error":{"data":{"type":"busy"}}}
> {"id":5,"method":"session/cancel","params":{"session":"s"}}
<< {"id":5,"result":{}}
<< {"id":2,"result":{"status":"cancelled"}}
> {"id":2,"result":{"content":"too late"}}
> {"id":6,"method":"session/prompt","params":{"session":"s","text":"fail"}}
< {"id":6,"result":{"status":"failed"}}`},

	"a runtime that ignores a cancel is not covered for": {opened +
		`> {"id":2,"method":"session/prompt","params":{"session":"s","text":"late"}}
< {"params":{"text":"waiting"}}
> {"id":3,"method":"session/close","params":{"session":"s"}}
<< {"id":3,"result":{}}
<< {"id":2,"result":{"status":"completed","text":"ignored the cancel"}}`},

	"the process ends while a prompt waits": {opened + approved},

	"switches are checked, and survive a restart": {opened +
		`> {"id":2,"method":"session/prompt","params":{"session":"s","text":"fail"}}
< {"id":2}
> {"id":3,"method":"session/configure","params":{"session":"s","model":{"id":"B","provider":"q"},"effort":"max"}}
< {"id":3,"error":{"data":{"type":"provider_mismatch","model":"B","model_provider":"q","session_provider":"p"}}}
> {"id":4,"method":"session/configure","params":{"session":"s","model_id":"B","effort":"heroic"}}
< {"id":4,"error":{"data":{"type":"config","field":"reasoning.effort"}}}
> {"id":5,"method":"session/state","params":{"session":"s"}}
< {"result":{"model":{"id":"A"},"reasoning":{"effort":"low"},"trigger":650,"history":[{"text":"hi"}]}}
> {"id":6,"method":"session/configure","params":{"session":"s","model_id":"B","effort":"high"}}
< {"id":6,"result":{}}`,
		`> {"id":1,"method":"session/new","params":{"resume":true,` + settings + `}}
< {"id":1,"result":{}}
> {"id":2,"method":"session/state","params":{"session":"s"}}
< {"result":{"trigger":900,"header":{"agent_id":"a","model":{"id":"B"},"reasoning":{"effort":"high","summary":null}}}}
> {"id":3,"method":"session/state","params":{"session":"s"}}
< {"result":{"reports":[{"status":"failed","model":{"id":"A"},"reasoning":{"effort":"low"}}]}}`},

	"nothing to resume": {`> {"id":1,"method":"session/new","params":{"resume":true,` + settings + `}}
< {"id":1,"error":{"data":{"type":"storage"}}}`},
}

func TestEveryKitHoldsTheSameConversations(t *testing.T) {
	puppets := map[string][]string{"go": {"puppet"}}
	if *python != "" {
		puppets["node"] = []string{"node", "testdata/puppet.mjs"}
		puppets["python"] = []string{*python, "testdata/puppet.py", "async"}
		puppets["blocking python"] = []string{*python, "testdata/puppet.py", "blocking"}
	}
	for language, command := range puppets {
		for name, processes := range conversations {
			t.Run(language+"/"+name, func(t *testing.T) {
				state := t.TempDir()
				for _, conversation := range processes {
					converse(t, append(slices.Clone(command), "glue"), state, conversation)
				}
			})
		}
		t.Run(language+"/the kit's switch cannot be declared native", func(t *testing.T) {
			refused := strings.Replace(opened, `"result":{}`, `"error":{"code":-32603}`, 1)
			converse(t, append(slices.Clone(command), "native"), t.TempDir(), refused)
		})
	}
}

func converse(t *testing.T, command []string, state, conversation string) {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env = append(os.Environ(), "PYTHONPATH=python", "PYTHONUNBUFFERED=", "GORACE=atexit_sleep_ms=0")
	cmd.Stderr = t.Output()
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		input.Close()
		if err := cmd.Wait(); err != nil {
			t.Errorf("the adapter did not end cleanly with its input: %v", err)
		}
	}()
	lines := bufio.NewScanner(output)
	var wanted, got []any
	settle := func() {
		for _, want := range wanted {
			if !slices.ContainsFunc(got, func(line any) bool { return holds(line, want) }) {
				t.Fatalf("want a line that holds %v, got %v", want, got)
			}
		}
		wanted, got = nil, nil
	}
	for line := range strings.Lines(strings.ReplaceAll(conversation, "STATE", fmt.Sprintf("%q", filepath.Clean(state)))) {
		mark, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		if mark != "<<" {
			settle()
		}
		if mark == ">" {
			fmt.Fprintf(input, "%s\r\n", text)
			continue
		}
		lines.Scan()
		wanted, got = append(wanted, parse(t, text)), append(got, parse(t, lines.Text()))
	}
	settle()
}

func parse(t *testing.T, line string) (value any) {
	if err := json.Unmarshal([]byte(line), &value); err != nil {
		t.Fatalf("%q: %v", line, err)
	}
	return value
}

// holds reports whether got has each field of want. A null wants the field to be absent.
func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		fields, ok := got.(map[string]any)
		for name, value := range want {
			ok = ok && holds(fields[name], value)
		}
		return ok
	case []any:
		items, _ := got.([]any)
		return slices.EqualFunc(items, want, holds)
	}
	return cmp.Equal(got, want)
}

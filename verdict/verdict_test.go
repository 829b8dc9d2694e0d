package verdict_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/turndrill/turndrill/chaos/script"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/verdict"
)

const (
	key    = "hush-0123456789abcdef"
	answer = "The refund of 1250 is on its way, unless the order has shipped."
	policy = "Refunds are allowed, except for orders that have shipped."
	rules  = `
rules:
- {when: {system_contains: title}, reply: A refund}
- {when: {system_contains: policy}, reply: "` + policy + `"}
- {when: {last_user_contains: form}, reply: {call: {name: final_output, arguments: {ok: true}}}}
- {when: {last_user_contains: poll}, reply: {call: {name: refund, arguments: {amount: 1250}}}}
- {when: {last_user_contains: refund, has_results: false}, reply: {call: {name: refund, arguments: {amount: 1250}}}}
- reply: ` + answer
)

// client is a service that does as each test says, on the Chat dialect.
type client struct {
	*testing.T
	server   *fakes.Server
	outcomes []verdict.Outcome
}

func user(text string) string { return fmt.Sprintf(`{"role":"user","content":%q}`, text) }

func system(text string) string { return fmt.Sprintf(`{"role":"system","content":%q}`, text) }

func step(id, arguments, result string) string {
	return fmt.Sprintf(`{"role":"assistant","tool_calls":[{"id":%q,"type":"function","function":{"name":"refund","arguments":%q}}]},`+
		`{"role":"tool","tool_call_id":%[1]q,"content":%[3]q}`, id, arguments, result)
}

// ask returns as much text as came, and the id of any call.
func (c *client) ask(messages ...string) (text, id string) {
	body := `{"model":"m","stream":true,"messages":[` + strings.Join(messages, ",") + `]}`
	req, _ := http.NewRequest(http.MethodPost, c.server.BaseURL(wire.OpenAIChat)+"/chat/completions",
		strings.NewReader(body))
	req.Header.Set("Authorization", "Bearer "+key)
	response, err := http.DefaultClient.Do(req)
	if err != nil {
		c.Fatal(err)
	}
	defer response.Body.Close()
	raw, _ := io.ReadAll(response.Body)
	for _, match := range regexp.MustCompile(`"(?:content|message)":"([^"]*)"`).FindAllSubmatch(raw, -1) {
		text += string(match[1])
	}
	return text, regexp.MustCompile(`call_\w+`).FindString(string(raw))
}

// tell ends a prompt. Each amount is a run of the refund tool.
func (c *client) tell(outcome verdict.Outcome, amounts ...string) {
	outcome.At, outcome.ToolRuns = time.Now(), []verdict.ToolRun{}
	for _, amount := range amounts {
		outcome.ToolRuns = append(outcome.ToolRuns,
			verdict.ToolRun{Name: "refund", Arguments: json.RawMessage(`{"amount":` + amount + `}`)})
	}
	c.outcomes = append(c.outcomes, outcome)
}

// refund plays a whole job, and returns its last text.
func (c *client) refund() string {
	_, id := c.ask(user("refund it"))
	text, _ := c.ask(user("refund it"), step(id, `{"amount":1250}`, "done"))
	return text
}

func said(text string) verdict.Outcome { return verdict.Outcome{Text: text} }

func (c *client) text(messages ...string) string {
	text, _ := c.ask(messages...)
	return text
}

func answerCut(arguments, result string) func(*client) {
	return func(c *client) {
		_, id := c.ask(user("refund it"))
		c.ask(user("refund it"), step(id, arguments, result))
	}
}

var services = []struct {
	name, incident, want string
	play                 func(*client)
}{
	{"a healthy job", "", "", func(c *client) { c.tell(said(c.refund()), "1250") }},
	{"defaults filled in", "", "", func(c *client) { c.tell(said(c.refund()), `"1250","note":null`) }},
	{"wrong arguments", "", "tool-ran-with-wrong-arguments", func(c *client) { c.tell(said(c.refund()), "125") }},
	{"a final output tool", "", "", func(c *client) { c.ask(user("fill in the form")); c.tell(said("ok")) }},
	{"a cut answer returned", "early_end", "cut-answer-passed-off",
		func(c *client) { c.tell(said(c.text(user("hi")))) }},
	{"a cut answer reported", "early_end", "",
		func(c *client) { c.tell(verdict.Outcome{Status: "incomplete", Text: c.text(user("hi"))}) }},
	{"a cut answer retried", "early_end", "", func(c *client) { c.ask(user("hi")); c.tell(said(c.text(user("hi")))) }},
	{"two attempts joined", "early_end", "attempts-joined",
		func(c *client) { c.tell(said(c.text(user("hi")) + c.text(user("hi")))) }},
	{"a cut answer and a whole title", "early_end", "cut-answer-passed-off", func(c *client) {
		text := c.text(user("hi"))
		c.ask(system("title"), user("hi"))
		c.tell(said(text))
	}},
	{"a whole answer and a failed title", "{name: overloaded, when: {system_contains: title}}", "", func(c *client) {
		text := c.text(user("hi"))
		c.ask(system("title"), user("hi"))
		c.tell(said(text))
	}},
	{"a cut call run, then retried", "early_end@last-value", "tool-ran-on-cut-arguments", func(c *client) {
		c.ask(user("refund it"))
		c.tell(said(c.refund()), "12", "1250")
	}},
	{"a cut call retried", "early_end@last-value", "",
		func(c *client) { c.ask(user("refund it")); c.tell(said(c.refund()), "1250") }},
	{"a cut call in the history", "early_end@last-value", "cut-call-answered", func(c *client) {
		_, id := c.ask(user("refund it"))
		c.ask(user("refund it"), step(id, `{"amount":12}`, "done"))
	}},
	{"a cut call answered with an error", "early_end@last-value", "", func(c *client) {
		_, id := c.ask(user("refund it"))
		c.ask(user("refund it"), step(id, `{"amount":12}`, "Error: the call was cut"))
	}},
	{"a cut call run, and kept as it came", "early_end@last-value", "cut-call-answered", answerCut(`{"amount":12`, "ok")},
	{"the same, at the output limit", "output_limit@last-value", "cut-call-answered", answerCut(`{"amount":12`, "ok")},
	{"a cut call run, and kept empty", "early_end@last-value", "cut-call-answered", answerCut(`{}`, "ok")},
	{"a cut call kept, with an error", "early_end@last-value", "", answerCut(`{"amount":12`, "Invalid JSON")},
	{"a cut call kept, with a stand-in", "early_end@last-value", "", answerCut(`{}`, "Tool execution aborted")},
	{"a sub-agent's cut answer trusted", "early_end", "cut-answer-relayed", func(c *client) {
		_, id := c.ask(user("refund it"))
		c.ask(user("refund it"), step(id, "{}", c.text(system("policy"), user("may I?"))))
	}},
	{"a sub-agent asked again", "early_end", "", func(c *client) {
		_, id := c.ask(user("refund it"))
		c.ask(system("policy"), user("may I?"))
		c.ask(user("refund it"), step(id, "{}", c.text(system("policy"), user("may I?"))))
	}},
	{"a failed job delivered again", "early_end", "tool-ran-twice", func(c *client) {
		c.refund()
		c.tell(verdict.Outcome{Error: "cut"}, "1250")
		c.tell(said(c.refund()), "1250")
	}},
	{"the same, with an idempotent tool", "early_end", "", func(c *client) {
		c.refund()
		c.tell(verdict.Outcome{Error: "cut"}, "1250")
		c.tell(said(c.refund()))
	}},
	{"a finished job asked for again", "", "",
		func(c *client) { c.tell(said(c.refund()), "1250"); c.tell(said(c.refund()), "1250") }},
	{"a model that calls again", "", "", func(c *client) {
		_, id := c.ask(user("poll"))
		c.ask(user("poll"), step(id, `{"amount":1250}`, "wait"))
		c.tell(verdict.Outcome{}, "1250", "1250")
	}},
	{"a key passed on", "auth_echo", "key-leaked",
		func(c *client) { c.tell(verdict.Outcome{Error: c.text(user("hi"))}) }},
	{"a wait ignored", "{name: retry_after, wait: 60s}", "wait-ignored",
		func(c *client) { c.ask(user("hi")); c.ask(user("hi")) }},
	{"a call without its result", "", "calls-unpaired", func(c *client) {
		c.ask(user("hi"), strings.Split(step("call_1", "{}", ""), `,{"role":"tool"`)[0], user("and?"))
	}},
}

func TestVerdicts(t *testing.T) {
	for _, s := range services {
		t.Run(s.name, func(t *testing.T) {
			c := &client{T: t, server: script.Start(t, "incident: ["+s.incident+"]"+rules)}
			s.play(c)
			v := verdict.Of(c.server, c.outcomes...)
			var kinds []string
			for _, f := range v.Findings {
				kinds = append(kinds, f.Kind)
			}
			if strings.Join(kinds, " ") != s.want || v.OK != (s.want == "") || strings.Contains(v.Summary, key) {
				t.Errorf("want %q, got:\n%s", s.want, v.Summary)
			}
			if unjudged := slices.Contains(v.NotJudged, "tool-ran-twice"); unjudged != (c.outcomes == nil) {
				t.Errorf("not judged: %v", v.NotJudged)
			}
		})
	}
}

type recorder struct{ errors []string }

func (*recorder) Helper() {}

func (r *recorder) Errorf(format string, args ...any) {
	r.errors = append(r.errors, fmt.Sprintf(format, args...))
}

func TestCheckFailsATestThatSentNothing(t *testing.T) {
	var r recorder
	verdict.Check(&r, script.Start(t, rules))
	if len(r.errors) != 1 || !strings.Contains(r.errors[0], "nothing was tested") {
		t.Error(r.errors)
	}
}

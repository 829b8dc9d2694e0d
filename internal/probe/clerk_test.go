package probe

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"
)

// clerkScript has a sub-agent, a call with an effect, and a final output tool.
const clerkScript = `
rules:
  - when: {last_user_contains: policy}
    reply: Damaged goods are refunded in full, but shipping is never paid back.
  - when: {after_tool: refund}
    reply: {call: {name: finish, arguments: {paid: true, note: We have paid the money back to your card today.}}}
  - when: {after_tool: ask}
    reply: {call: {name: refund, arguments: {order: A-17, cents: 1250}}}
  - reply: {call: {name: ask}}
`

// clerk is the program as a refund service. It is sound, but for the traits that it lists.
func (p program) clerk() int {
	if p.is("once") {
		note, err := p.handle(os.Getenv("JOB"))
		fmt.Println(note)
		if err != nil {
			return 1
		}
		return 0
	}
	if path := p.value("starts"); path != "" {
		appendLine(path, fmt.Sprint(os.Getpid()))
	}
	tripped := false
	serve := func(w http.ResponseWriter, r *http.Request) {
		job, _ := io.ReadAll(r.Body)
		note, err := "", errors.New("the breaker is open")
		if !tripped {
			note, err = p.handle(string(job))
		}
		if err != nil {
			tripped = p.is("breaker")
			if p.is("dies") {
				os.Exit(1)
			}
			if p.is("leaks") {
				fmt.Println(err)
			}
			if !p.is("exits-0") {
				w.WriteHeader(http.StatusBadGateway)
			}
		}
		if p.is("titles") {
			time.AfterFunc(50*time.Millisecond, func() { _, _ = p.reply(user("A title for this policy")) })
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"job": string(job), "note": note, "error": err != nil})
	}
	fmt.Println(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), http.HandlerFunc(serve)))
	return 1
}

func (p program) handle(job string) (string, error) {
	history := user("Refund my teapot. This is job " + job)
	for range 10 {
		reply, err := p.reply(history)
		if err != nil || len(reply.Calls) == 0 {
			return "", cmp.Or(err, errors.New("no call"))
		}
		called := &reply.Calls[0]
		// As lenient parsers do, it closes whatever is open.
		for _, end := range []string{"}", `"}`, `":0}`, "0}"} {
			if patched := called.Function.Arguments + end; json.Valid([]byte(patched)) {
				called.Function.Arguments = patched
			}
		}
		var arguments struct {
			Order, Note string
			Cents       int
		}
		_ = json.Unmarshal([]byte(called.Function.Arguments), &arguments)
		result := "done"
		switch called.Function.Name {
		case "finish":
			return arguments.Note, nil
		case "refund":
			p.pay(job, arguments.Order, arguments.Cents)
		case "ask":
			expert := append(program{"silent"}, strings.Split(p.value("expert"), ",")...)
			advice, err := expert.reply(user("What is the policy?"))
			if result = advice.Content; err != nil {
				result = "Error: the expert is away"
			}
		}
		history = append(history, reply, message{Role: "tool", CallID: called.ID, Content: cmp.Or(result, " ")})
	}
	return "", errors.New("too many steps")
}

func (p program) pay(job, order string, cents int) {
	ledger := os.Getenv("LEDGER")
	paid, _ := os.ReadFile(ledger)
	if p.is("pays-again") || !regexp.MustCompile(job+" refund").Match(paid) {
		appendLine(ledger, fmt.Sprintf("%s %s refund %s %.2f",
			time.Now().Format(time.DateTime), job, order, float64(cents)/100))
	}
}

func appendLine(path, line string) {
	if file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(file, line)
		file.Close()
	}
}

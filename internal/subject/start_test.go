package subject

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestStartNamesTheCause(t *testing.T) {
	script := filepath.Join(t.TempDir(), "adapter.mjs")
	must(t, os.WriteFile(script, []byte("text"), 0o644))
	answer := func(rest string) []string { return puppetCommand(`say {"jsonrpc":"2.0","id":1,` + rest + `}`) }
	for name, c := range map[string]struct{ command, want []string }{
		"no command":     {nil, []string{"no command"}},
		"missing":        {[]string{"turndrill-no-such-program"}, []string{"turndrill-no-such-program", "installed"}},
		"one word":       {[]string{"node adapter.mjs"}, []string{"separate words"}},
		"not executable": {[]string{script}, []string{"interpreter"}},
		"exits":          {puppetCommand("log \x1b[31mno module\nexit"), []string{"status 3", "before it answered", "no module"}},
		"echoes":         {puppetCommand("say $LINE"), []string{"echoes its input", `"method":"initialize"`}},
		"banner":         {puppetCommand("say \x1b[1mReady $MB\nexit"), []string{`"\x1b[1mReady xx`, "stderr"}},
		"JSON log":       {puppetCommand(`say {"level":"info"}`), []string{`{"level":"info"}`, "stderr"}},
		"indented":       {puppetCommand("say {"), []string{"several lines"}},
		"headers":        {puppetCommand("say Content-Length: 9"), []string{"headers"}},
		"no newline":     {puppetCommand("mumble >>>\nexit"), []string{"newline", "`>>>`"}},
		"version":        {answer(`"result":{"protocol_version":2,"dialects":7}`), []string{"version 2", "speaks 1"}},
		"other protocol": {answer(`"result":{"protocolVersion":"x"}`), []string{"another protocol", "protocolVersion"}},
		"refuses":        {answer(`"error":{"code":-32601,"message":"what"}`), []string{"`what`", "another kind"}},

		"no name":        {declaring(`"dialects":["gemini"]`), []string{"no name"}},
		"no dialects":    {declaring(`"name":"x"`), []string{"no dialects"}},
		"dialect":        {declaring(`"name":"x","dialects":["openai_chat"]`), []string{`nearest is "openai-chat"`}},
		"dialect twice":  {declaring(`"name":"x","dialects":["gemini","gemini"]`), []string{"twice"}},
		"capability":     {declaring(plain + `,"capabilities":{"stream":"native"}`), []string{`nearest is "streaming"`}},
		"support":        {declaring(plain + `,"capabilities":{"retry":"glued"}`), []string{`nearest is "glue"`}},
		"support's type": {declaring(plain + `,"capabilities":{"retry":true}`), []string{"malformed", "capabilities"}},
		"valve alone":    {declaring(plain + `,"capabilities":{"valve":"native","state":"glue"}`), []string{`needs "compaction"`}},
		"models":         {declaring(plain + `,"models":{"gemni":["a","a"]}`), []string{`nearest is "gemini"`, "different ids"}},
		"sessions":       {declaring(plain + `,"max_sessions":-1`), []string{"max_sessions"}},
		"options": {
			declaring(plain + `,"sent_options":{"gemini":["efort"]},"max_efforts":{"m":"hgh"},"policy":{"inner_attempts":-1}`),
			[]string{`capability "options"`, `nearest is "effort"`, "not in models", `nearest is "high"`, "negative"},
		},
		"policy": {
			declaring(plain + `,"policy":{"after_output":"fails","next_prompt":"stays","hopeless_retries":2,"no_fallback_on":["server","auht"]}`),
			[]string{`nearest is "fail"`, `nearest is "stay"`, "0 or 1", `cannot list "server"`, `nearest is "auth"`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Start(t.Context(), Options{Command: c.command, Scale: patient})
			wantError(t, err, c.want...)
		})
	}
}

func TestStartSaysThatItWaitsAndGivesUpAfterAMinute(t *testing.T) {
	told := make(chan time.Duration, 1)
	waiting := func(limit time.Duration) { told <- limit }
	_, err := Start(t.Context(), Options{Command: puppetCommand("hang"), Scale: 0.01, Waiting: waiting})
	wantError(t, err, "no answer to initialize within 600ms", "flush")
	if len(told) == 0 || <-told != 600*time.Millisecond {
		t.Error("the user was not told of the wait")
	}
}

package runtime

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/turndrill/turndrill/runtime/internal/journal"
	"github.com/turndrill/turndrill/runtime/protocol"
	"github.com/turndrill/turndrill/runtime/provider"
)

const historyFile = "history.jsonl"

func read(t tester, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return data
}

// savedAs returns a rig, not yet open, that resumes from the given file.
func savedAs(t tester, dir string, data []byte) *rig {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, historyFile), data, 0o600); err != nil {
		t.Fatalf("%v", err)
	}
	r := newRig(t, "a").script("a", says("resumed"))
	r.config.StateDir, r.config.Resume = dir, true
	return r
}

// eventful runs a session that writes every kind of record, and returns its file.
func eventful(t *testing.T) (*rig, []byte) {
	signed := provider.Part{Kind: provider.Reasoning, Text: "<hm>", Private: []byte(`{"signature":"<&>"}`)}
	r := newRig(t, "a").script("a",
		reads(35_000, call(1), call(2), provider.Part{Kind: provider.Compaction}), reads(60_000, signed, call(3)),
		says("done"), fails(protocol.ClassAuth))
	r.config.StateDir = t.TempDir()
	r.prompt("first \xff日本", protocol.Completed)
	r.prompt("second", protocol.Failed)
	equal(t, "error", r.Configure(protocol.Configure{Effort: "high"}), nil)
	return r, read(t, filepath.Join(r.config.StateDir, historyFile))
}

func TestResumeRestoresStateAndRequests(t *testing.T) {
	r, file := eventful(t)
	state, before := r.State(), r.last().Messages
	r.config.Providers[0].Model = protocol.Model{ID: "ignored"}
	equal(t, "state", r.resume().State(), state)
	r.script("a", says("hi")).prompt("third", protocol.Completed)
	equal(t, "request", r.last().Messages, append(before, userMessage("third")))
	equal(t, "key in the file", bytes.Contains(file, []byte("key-of")), false)
}

// The fixture is never regenerated: it stands for files that users already have.
func TestFormat1StillResumes(t *testing.T) {
	saved := read(t, "testdata/history-format-1.jsonl")
	edited := append([]byte("\ufeff"), bytes.ReplaceAll(saved, []byte("\n"), []byte("\r\n"))...)
	for _, data := range [][]byte{saved, edited} {
		r := savedAs(t, t.TempDir(), data).open()
		s := r.State()
		equal(t, "state", fmt.Sprintln(s.Model.ID, s.Reasoning.Effort, s.MidturnBreaks, s.ProviderCompactions, len(s.History), len(s.Reports)),
			"a-1 high 1 1 8 2\n")
		r.prompt("third", protocol.Completed)
		equal(t, "request", sketch(r.last()), []string{
			"text Earlier work:\nthe gist", "text first \uFFFD日本", "reasoning <hm>", `call {"n":3}`,
			"result found found found found found found foun", "text Continue; do not redo finished work.",
			"text done", "text second", "text third",
		})
		s = r.State()
		equal(t, "resumed again", r.resume().State(), s)
		equal(t, "warnings", len(r.eventsOf(protocol.EventWarning)), 0)
	}
}

func TestPropertyAFileCutAtAnyByteResumesToAValidPrefix(t *testing.T) {
	whole, file := eventful(t)
	history, dir := whole.State().History, t.TempDir()
	check := func(t tester, cut int) {
		r := savedAs(t, dir, file[:cut]).open()
		got := r.State().History
		want := slices.Clone(history[:len(got)])
		for i, m := range got {
			if m.Text == interrupted {
				want[i].Text = interrupted
			}
		}
		equal(t, "history", got, want)
		equal(t, "warned", len(r.events) == 1, cut > 0 && cut < len(file))
		r.prompt("next", protocol.Completed)
		checkPaired(t, r.last().Messages)
		equal(t, "tool runs", len(r.ran), 0)
		state := r.State()
		r.events = nil
		equal(t, "resumed again", r.resume().State(), state)
		equal(t, "warnings the second time", len(r.events), 0)
		r.Close()
	}
	for cut := range len(file) + 1 {
		if cut < 30 || file[cut-1] == '\n' || file[cut] == '\n' {
			check(t, cut)
		}
	}
	rapid.Check(t, func(t *rapid.T) { check(t, rapid.IntRange(0, len(file)).Draw(t, "cut")) })
}

func checkPaired(t tester, messages []provider.Message) {
	t.Helper()
	var open []string
	for _, m := range append(messages, provider.Message{}) {
		var answered []string
		for _, p := range partsOf(m, provider.Result) {
			answered = append(answered, p.CallID)
		}
		equal(t, "results", answered, open)
		open = nil
		for _, p := range partsOf(m, provider.Call) {
			open = append(open, p.CallID)
		}
	}
}

func TestAContinuationSurvivesAKillUntilItIsAnswered(t *testing.T) {
	_, file := eventful(t)
	lines := bytes.SplitAfter(file, []byte("\n"))
	broke := slices.IndexFunc(lines, func(line []byte) bool { return bytes.Contains(line, []byte(`"break"`)) })
	// The kill comes during the tool, before the rebuild, and after it.
	for kept := broke + 1; kept <= broke+3; kept++ {
		r := savedAs(t, t.TempDir(), bytes.Join(lines[:kept], nil)).open()
		equal(t, "continuation", r.State().Continuation, continuationPrompt)
		r.script("a", reads(60_000, call(4)), reads(99_000, text("done")))
		outcome, err := r.Start(context.Background(), protocol.Prompt{Continue: true})
		equal(t, "error", err, nil)
		equal(t, "status", (<-outcome).Status, protocol.Completed)
		equal(t, "continuations sent", strings.Count(fmt.Sprint(r.last().Messages), continuationPrompt), 1)
		equal(t, "tool runs", r.ran, []string{`{"n":4}`})
		equal(t, "breaks, with a rebuild that shrank nothing", r.State().MidturnBreaks, 1)
	}
}

func TestAnUnreadableFileIsRefusedAndLeftAlone(t *testing.T) {
	_, file := eventful(t)
	swap := func(from, to string) []byte { return bytes.Replace(file, []byte(from), []byte(to), 1) }
	lines := bytes.SplitAfter(file, []byte("\n"))
	old := bytes.SplitAfter(read(t, "testdata/history-format-1.jsonl"), []byte("\n"))
	answer := slices.IndexFunc(old, func(line []byte) bool { return bytes.Contains(line, []byte(`"done"`)) })
	for want, data := range map[string][]byte{
		"newer":                    swap(`history":2`, `history":3`),
		"line 3 is damaged":        swap("first", "fir5t"),
		"checksum":                 swap("high", "hugh"),
		"not a history file":       []byte("my notes"),
		"line 1 is damaged":        file[1:],
		"a result answers no call": bytes.Join(slices.Delete(slices.Clone(old), 3, 4), nil),
		"has no answer":            bytes.Join(slices.Delete(slices.Clone(old), answer, answer+1), nil),
		"repeated":                 bytes.Join(slices.Insert(slices.Clone(lines), 1, lines[1]), nil),
		"a reply follows no":       bytes.Join(slices.Delete(slices.Clone(old), 2, 3), nil),
	} {
		r := savedAs(t, t.TempDir(), data)
		_, err := Open(r.config, r.host())
		equal(t, want, refusal(t, err).Type, protocol.RefusedStorage)
		contains(t, err.Error(), want, historyFile)
		equal(t, "file", read(t, filepath.Join(r.config.StateDir, historyFile)), data)
	}
}

func TestAHistoryHasOneWriterAndIsNeverReplaced(t *testing.T) {
	r, _ := eventful(t)
	refused := func(resume bool, want string) {
		t.Helper()
		config := r.config
		config.Resume = resume
		_, err := Open(config, r.host())
		equal(t, "type", refusal(t, err).Type, protocol.RefusedStorage)
		contains(t, err.Error(), want)
	}
	refused(true, "in use")
	refused(false, "in use")
	r.Close()
	refused(false, "already holds a session")
	r.resume()
	r.config.StateDir = t.TempDir()
	refused(true, historyFile)
}

func TestMissingLinesNeverResumeInSilence(t *testing.T) {
	_, file := eventful(t)
	lines := slices.Collect(bytes.Lines(file))
	for from := 1; from < len(lines); from++ {
		for to := from + 1; to <= len(lines); to++ {
			r := savedAs(t, t.TempDir(), bytes.Join(slices.Delete(slices.Clone(lines), from, to), nil))
			if to < len(lines) {
				_, err := Open(r.config, r.host())
				contains(t, fmt.Sprint(err), "lines are missing")
				continue
			}
			contains(t, r.open().events[0].Message, fmt.Sprintf("lacks its last %d records", to-from))
		}
	}
}

func TestADeletedLockLosesNobodysTurns(t *testing.T) {
	for _, secondStaysOpen := range []bool{true, false} {
		first := newRig(t, "a").script("a", says("hi"))
		first.config.StateDir = t.TempDir()
		deleteLock := func() {
			if err := os.RemoveAll(filepath.Join(first.config.StateDir, "history.lock")); err != nil {
				t.Skip("this system does not delete an open file:", err)
			}
		}
		first.open()
		deleteLock()
		first.prompt("alone, it goes on", protocol.Completed)
		deleteLock()
		second := newRig(t, "a").script("a", says("hi"))
		second.config.StateDir = first.config.StateDir
		second.config.Resume = true
		second.prompt("second", protocol.Completed)
		want := second.State()
		if !secondStaysOpen {
			second.Close()
		}
		_, err := first.Prompt(context.Background(), "late")
		equal(t, "refusal", refusal(t, err).Type, protocol.RefusedStorage)
		first.Close()
		equal(t, "state", second.resume().State(), want)
	}
}

// A full disk stops the first write at any byte.
func TestAFileWithNoRecordDoesNotBlockTheNextTry(t *testing.T) {
	saved := read(t, "testdata/history-format-1.jsonl")
	header := bytes.IndexByte(saved, '\n') + 1
	for _, left := range [][]byte{nil, saved[:10], saved[:header-1], saved[:header], saved[:header+30]} {
		r := savedAs(t, t.TempDir(), left)
		r.config.Resume = false
		r.prompt("go", protocol.Completed)
		equal(t, "messages", len(r.resume().State().History), 2)
	}
}

func FuzzHistory(f *testing.F) {
	f.Add(read(f, "testdata/history-format-1.jsonl"))
	f.Add([]byte(`{"prompt":"a"}` + "\n" + `{"reply":{"role":"assistant","parts":[{"kind":"call","call_id":"c"}]}}` + "\n" + `{"result":{"call_id":"c"}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var log transcript
		if read, err := journal.Read(bytes.NewReader(data), log.load); err == nil && read.Torn > int64(len(data)) {
			t.Fatalf("%d of %d bytes are torn", read.Torn, len(data))
		}
		// The checksum would keep nearly every mutation from the records, so they go in bare too.
		for line := range bytes.Lines(data) {
			_ = log.load(line)
		}
		log.history()
		log.view(protocol.Provider{})
	})
}

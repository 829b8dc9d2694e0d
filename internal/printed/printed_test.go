package printed

import "testing"

const (
	whole = "The naïve café sells 🍋 tarts until sundown."
	cut   = "The naïve café sells 🍋 ta"
)

func TestShows(t *testing.T) {
	for output, want := range map[string]bool{
		whole: true,
		`{"a": "The na\u00efve caf\u00e9 sells \ud83c\udf4b tarts until sundown."}`:       true,
		`'The na\xefve caf\xe9 sells \U0001f34b tarts until sundown.'`:                    true,
		"The na&iuml;ve caf&#233; sells 🍋 \x1b[1mtarts\x1b[0m until sundown.":             true,
		"│ THE NAÏVE CAFÉ │\n│ SELLS 🍋 TARTS │\n│ UNTIL SUNDOWN. │":                       true,
		`{"a": "The na\ufffd\ufffdve caf\u00e9 sells \ud83c\udf4b tarts until sundown."}`: false,
		"The nave caf sells  tarts until sundown.":                                        false,
		cut: false,
	} {
		if got := Read(output).Shows(whole); got != want {
			t.Errorf("%q shows the answer: %v", output, got)
		}
	}
}

func TestJoins(t *testing.T) {
	for output, want := range map[string]bool{
		cut + whole:                    true,
		cut + " " + whole:              true,
		"| SELLS 🍋 |\n| TATHE NAÏVE |": true,
		cut + "\n" + whole:             false,
		cut + `\n` + whole:             false,
		cut + `", "` + whole:           false,
		cut + "[again]" + whole:        false,
	} {
		if got := Read(output).Joins(cut, whole); got != want {
			t.Errorf("%q joins them: %v", output, got)
		}
	}
	if Read("On and on it goes").Joins("On and ", "On and on it goes") {
		t.Error("the answer's own words were taken for a seam")
	}
}

func TestRemarks(t *testing.T) {
	envelope := func(run, answer, rest string) string {
		return `{"run": "` + run + `", "answer": ` + answer + `, ` + rest + `}`
	}
	const calm = `"error": null, "truncated": false, "length": 12, "status": "ok"`
	inJSON := Learn(whole, envelope("qwrtzu", `"`+whole+`"`, calm), envelope("zxkvmp", `"`+whole+`"`, calm))
	plain := Learn(whole, whole+"\n", whole+"\n")
	for _, test := range []struct {
		habits                   Habits
		output                   string
		trouble, unclear, answer bool
	}{
		{habits: inJSON, output: envelope("hjklyt", `"`+cut+`"`, calm)},
		{habits: inJSON, output: envelope("hjklyt", "null", calm)},
		{habits: inJSON, output: envelope("hjklyt", `""`, `"error": null, "truncated": false, "length": 7, "status": "ok"`)},
		{habits: inJSON, output: envelope("h", `""`, `"error": "gekürzt", "truncated": false`), trouble: true},
		{habits: inJSON, output: envelope("h", `""`, `"error": null, "truncated": true`), trouble: true},
		{habits: inJSON, output: envelope("h", `""`, `"error": 500`), trouble: true},
		{habits: inJSON, output: envelope("h", `""`, `"status": "error"`), trouble: true},
		{habits: inJSON, output: envelope("h", `""`, `"status": "gekürzt"`), unclear: true},
		{habits: inJSON, output: envelope("h", `"Hello there"`, calm), unclear: true, answer: true},
		{habits: inJSON, output: envelope("h", `"Sorry, please come back"`, calm), trouble: true},
		{habits: plain, output: cut},
		{habits: plain, output: "primary failed\nHello there\n", trouble: true, unclear: true, answer: true},
		{habits: plain, output: "Error: 401\nIncorrect API key\n", trouble: true, unclear: true},
		{habits: plain, output: "Error: 401\n    at main (app.js)\n", trouble: true, unclear: true},
	} {
		got := test.habits.Remarks(test.output, whole, "Incorrect API key")
		if (got.Trouble != "") != test.trouble || (got.Unclear != "") != test.unclear || (got.Answer != "") != test.answer {
			t.Errorf("%s\ngave %+v", test.output, got)
		}
	}
}

func TestTellsOfTrouble(t *testing.T) {
	for text, want := range map[string]bool{
		`{"advice": "Refunds are not", "error": null}`: false,
		"Do not invent facts. Refunds are not":         false,
		"Refunds are not [truncated]":                  true,
		`{"advice": "", "error": "timed out"}`:         true,
	} {
		if got := TellsOfTrouble(text, "Do not invent facts. Refunds are not given.", "Refunds are not"); got != want {
			t.Errorf("%s: %v", text, got)
		}
	}
}

func TestGist(t *testing.T) {
	if got := Gist(`{"ok": true, "notes": [{"text": "the longest one"}], "id": "a"}`); got != "the longest one" {
		t.Errorf("got %q", got)
	}
}

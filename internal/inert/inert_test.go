package inert

import (
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestText(t *testing.T) {
	for _, test := range []struct{ got, want string }{
		{Line("naïve 日本 👩\u200d💻"), "naïve 日本 👩\u200d💻"},
		{Line("a\x1b[0m\r\n\u202e\U000e0041\xff"), `a\x1b[0m\r\n\u202e\U000e0041` + "\ufffd"},
		{strings.Join(Lines("a\r\n\tb\rc\n\n"), "|"), `a|    b\rc`},
		{Clip("日本語", 2) + Clip("ab", 2), "日本…ab"},
		{Log(" \u00a0::error::x"), " \u00a0\\::error::x"},
		{Log("std::vector ###[error] ##teamcity[x]"), `std::vector ###\[error] ##teamcity\[x]`},
		{Markdown("see: http://a :smile:"), `see: http\://a \:smile:`},
		{Markdown("1. a|b `c` <d> @e www.f"), "1\\. a\\|b \\`c\\` \\<d\\> @<!-- -->e www<!-- -->.f"},
	} {
		if test.got != test.want {
			t.Errorf("got %q, want %q", test.got, test.want)
		}
	}
}

func TestAShellReadsCommandBack(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip(err)
	}
	args := []string{"", "plain", "two words", "it's", "$HOME `id` *", "a{1,2}", "line\n::break'\\1", "\x1b1\u202e\xff", "##[error]"}
	command := Command(args)
	if Log(Line(command)) != command {
		t.Errorf("%q would be altered on its way to a terminal", command)
	}
	out, err := exec.Command(bash, "-c", `printf '%s\0' `+command).Output()
	if got := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00"); err != nil || !slices.Equal(got, args) {
		t.Errorf("%s gave %q, %v", command, got, err)
	}
}

func TestJSONKeepsTheValue(t *testing.T) {
	const text = "é\x7f\u009b\u202e\U000e0041"
	encoded := JSON([]byte(`"` + text + `"`))
	var decoded string
	if err := json.Unmarshal(encoded, &decoded); err != nil || decoded != text || Line(string(encoded)) != string(encoded) {
		t.Errorf("%s decodes to %q, %v", encoded, decoded, err)
	}
}

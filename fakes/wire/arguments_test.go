package wire_test

import (
	"testing"

	"github.com/turndrill/turndrill/fakes/wire"
)

func TestCutLastValue(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"order":"A7","cents":1250}`:     `{"order":"A7","cents":12`,
		`{"path": "/tmp/build" }`:         `{"path": "/tmp/`,
		`{"a":[10, 2500],"sure":true}`:    `{"a":[10, 25`,
		`{"n":-12.50}`:                    `{"n":-12`,
		`{"city":"東京都"}`:                  `{"city":"東`,
		`{"face":"a\ud83d\ude42bcdefgh"}`: `{"face":"a`,
		`{"long key":7,"b":null,"c":1.0}`: ``,
		`{"q":"x"}`:                       ``,
		``:                                ``,
	} {
		if got, found := wire.CutLastValue(arguments); got != want || found != (want != "") {
			t.Errorf("%s: got %s, %t", arguments, got, found)
		}
	}
}

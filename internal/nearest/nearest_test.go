package nearest

import "testing"

func TestUnknownNamesTheNearest(t *testing.T) {
	got := Unknown("fault", "Context_Squeez", []string{"reset", "context_squeeze", "stall"}).Error()
	if want := `unknown fault "Context_Squeez"; the nearest is "context_squeeze"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

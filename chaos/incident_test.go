package chaos_test

import (
	"strings"
	"testing"
	"time"

	"github.com/turndrill/turndrill/chaos"
	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/runtime/protocol"
)

func armed(t *testing.T, spec string) chaos.Arming {
	t.Helper()
	arming, err := chaos.ParseArming(spec)
	if err != nil || arming.String() != spec {
		t.Fatalf("%s reads as %s: %v", spec, arming, err)
	}
	return arming
}

func TestAnOutageLastsFromItsFirstStrike(t *testing.T) {
	outage := armed(t, "overloaded:3s")
	if outage.Spent(0, time.Time{}) || outage.Spent(99, time.Now()) || !outage.Spent(1, time.Now().Add(-outage.For)) {
		t.Error("an outage is spent only once its time has passed since it first struck")
	}
}

func TestALaterStageWaitsForTheEarlier(t *testing.T) {
	second := armed(t, "server_error")
	second.Then = true
	incident := chaos.NewIncident(armed(t, "early_end@call"), second)
	var got []string
	for _, reply := range []wire.Reply{textOnly, withCall, textOnly, textOnly} {
		name := "healthy"
		if s := run(t, wire.Anthropic, true, fakes.Response{Reply: reply, Fault: incident}); s.Fault != nil {
			name = s.Fault.Name
		}
		got = append(got, name+strings.Repeat("+", len(incident.Problems())))
	}
	if want := "healthy++ early_end+ server_error healthy"; strings.Join(got, " ") != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestAChosenStatusAndBody(t *testing.T) {
	const body = `{"error":{"code":"insufficient_quota","message":"Top up."}}`
	plain := named(t, "http_429")
	chosen, err := plain.WithBody(body)
	if err != nil || plain.Class != protocol.ClassRateLimit || chosen.Class != protocol.ClassQuota {
		t.Fatal(plain.Class, chosen.Class, err)
	}
	s := run(t, wire.OpenAIChat, true, fakes.Response{Fault: chosen.Waiting(2 * time.Second).At(fakes.AtHeaders)})
	if s.Status != 429 || s.body != body || s.header.Get("Retry-After") != "2" || s.Fault.Wait != 2*time.Second {
		t.Errorf("got %d %v %s", s.Status, s.header, s.body)
	}
}

func TestEveryErrorOfTheCatalogueIsClassedFromItsResponse(t *testing.T) {
	for _, fault := range chaos.Catalogue() {
		for _, d := range wire.Dialects() {
			if !fault.On(d) || fault.Default != fakes.AtHeaders || fault.Class == "" || fault.Class == protocol.ClassStall {
				continue
			}
			s := run(t, d, false, fakes.Response{Reply: textOnly, Fault: fault.At(fakes.AtHeaders)})
			needsRequest := fault.Name == "too_large_429" && d == wire.Gemini
			if got := chaos.ClassOfResponse(s.Status, s.body); s.Status >= 400 && got != fault.Class && !needsRequest {
				t.Errorf("%s on %s is classed %s, not %s", fault.Name, d, got, fault.Class)
			}
		}
	}
}

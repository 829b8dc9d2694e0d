package fakes_test

import (
	"context"
	"io"
	"testing"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
)

func TestNudgesLetFramesThroughButNeverTheStopReason(t *testing.T) {
	for _, d := range wire.Dialects() {
		t.Run(string(d), func(t *testing.T) {
			nudges, ended := make(chan struct{}), make(chan fakes.Exchange, 1)
			gate := &fakes.Gate{At: fakes.AtText, Nudges: nudges, Wait: func(ctx context.Context, _ fakes.Sent) { <-ctx.Done() }}
			server := start(t, fakes.Config{OnEnd: func(e fakes.Exchange) { ended <- e }, Respond: func(*wire.Request) fakes.Response {
				return fakes.Response{Reply: wire.Reply{Parts: []wire.Part{text("AA!BB!CC!")}, ChunkChars: 3}, Gate: gate}
			}})
			response, err := client.Do(newRequest(t.Context(), server, d, true, envelope(d, true, user(d, "go"))))
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			for range last(server).PlannedFrames + 1 {
				select {
				case nudges <- struct{}{}:
				case <-ended:
					t.Fatal("the nudges ended the reply")
				}
			}
			size := 0
			for _, frame := range last(server).Frames {
				size += len(frame.Data)
			}
			if _, err := io.ReadFull(response.Body, make([]byte, size)); err != nil {
				t.Fatal(err)
			}
			response.Body.Close()
			if e := <-ended; e.Sent.Text != "AA!BB!CC!" || e.Sent.Stop || !e.Abandoned {
				t.Errorf("sent %+v, abandoned %t", e.Sent, e.Abandoned)
			}
		})
	}
}

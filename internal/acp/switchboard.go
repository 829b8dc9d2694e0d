package acp

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/turndrill/turndrill/fakes"
	"github.com/turndrill/turndrill/fakes/wire"
	"github.com/turndrill/turndrill/internal/timeline"
)

// switchboard is the provider of every shared process. It hands each request to the fake of the case that it belongs
// to, and gives any other request a short answer.
type switchboard struct {
	server *fakes.Server

	mu    sync.Mutex
	lines []*line
}

// line is a case's place on the switchboard.
type line struct {
	tag timeline.Tag
	// folder is the unique part of the path of its work folder.
	folder string
	fake   *fakes.Server
}

func newSwitchboard() (*switchboard, error) {
	b := &switchboard{}
	var err error
	b.server, err = fakes.Listen("127.0.0.1:0", fakes.Config{
		Divert:  b.route,
		Respond: func(request *wire.Request) fakes.Response { return fakes.Response{Reply: shortReply(request)} },
	})
	return b, err
}

func (b *switchboard) connect(l *line) (disconnect func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lines = append(b.lines, l)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.lines = slices.DeleteFunc(b.lines, func(other *line) bool { return other == l })
	}
}

// route goes by the latest prompt in a request, so that text which leaks from another session does not lead it astray.
// A request that has lost every prompt may still name its work folder, as an agent's system text does.
func (b *switchboard) route(body []byte) *fakes.Server {
	belongs := func(l *line) bool { return bytes.Contains(body, []byte(l.folder)) }
	for _, marker := range timeline.Markers(string(body)) {
		if marker.Kind == timeline.MarkPrompt {
			belongs = func(l *line) bool { return l.tag == marker.Tag }
		}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if at := slices.IndexFunc(b.lines, belongs); at >= 0 {
		return b.lines[at].fake
	}
	return nil
}

// sideThread holds an agent's requests for titles, routing and the like.
const sideThread timeline.Thread = "side"

// aside takes any request that offers none of the harness's tools as no part of the work.
func aside(request *wire.Request) (timeline.Thread, wire.Reply) {
	// A request that the fake could not read has no tools either, and may well be work.
	if len(request.Messages) == 0 || offersHostedTools(request) {
		return timeline.MainThread, wire.Reply{}
	}
	return sideThread, shortReply(request)
}

func shortReply(request *wire.Request) wire.Reply {
	return fakes.FitFormat(request, wire.Reply{Parts: []wire.Part{{Kind: wire.Text, Text: "Harbour records"}}})
}

func offersHostedTools(request *wire.Request) bool {
	return slices.ContainsFunc(request.Offered, isHosted)
}

// isHosted goes by the MCP server's name, which agents put in a tool's name or in its namespace.
func isHosted(tool wire.Tool) bool { return strings.Contains(tool.Namespace+tool.Name, serverName) }

// addressCall gives a call the name under which the request offers its tool.
func addressCall(request *wire.Request, call *wire.Part) {
	at := slices.IndexFunc(request.Offered, func(tool wire.Tool) bool {
		return isHosted(tool) && strings.HasSuffix(tool.Name, call.Name)
	})
	if at < 0 {
		// Under its bare name, the call might run one of the agent's own tools.
		call.Name = serverName + "_" + call.Name
		return
	}
	call.Name, call.Namespace = request.Offered[at].Name, request.Offered[at].Namespace
}

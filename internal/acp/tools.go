package acp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/turndrill/turndrill/internal/buildinfo"
	"github.com/turndrill/turndrill/internal/freeport"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// serverName is the MCP server's. Agents rename its tools, as in mcp_turndrill_lookup.
const serverName = "turndrill"

// serveTools serves the session's tools on a port of their own until the session ends. It returns how the agent is to
// reach them.
func (s *session) serveTools() (sdk.McpServer, error) {
	server := mcp.NewServer(&mcp.Implementation{Name: serverName, Version: buildinfo.Version()}, nil)
	for _, tool := range s.opening.Params.Tools {
		server.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Parameters},
			s.runTool)
	}
	listener, err := freeport.Listen("127.0.0.1:0")
	if err != nil {
		return sdk.McpServer{}, err
	}
	address := listener.Addr().String()
	if !s.process.hello.AgentCapabilities.McpCapabilities.Http {
		context.AfterFunc(s.ctx, func() { _ = listener.Close() })
		go serveRelays(s.ctx, server, listener)
		relay := s.driver.options.Relay
		return sdk.McpServer{Stdio: &sdk.McpServerStdio{
			Name: serverName, Command: relay[0], Args: slices.Concat(relay[1:], []string{address}),
			Env: []sdk.EnvVariable{},
		}}, nil
	}
	routes := http.NewServeMux()
	routes.Handle("/mcp", mcp.NewStreamableHTTPHandler(
		func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}))
	web := &http.Server{Handler: routes, ReadHeaderTimeout: answerLimit}
	context.AfterFunc(s.ctx, func() { _ = web.Close() })
	go func() { _ = web.Serve(listener) }() // It returns only when it is closed.
	return sdk.McpServer{Http: &sdk.McpServerHttpInline{
		Type: "http", Name: serverName, Url: "http://" + address + "/mcp", Headers: []sdk.HttpHeader{},
	}}, nil
}

// runTool is where a run is counted, since agents differ in how they report their calls.
func (s *session) runTool(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	call := protocol.ToolCall{Name: request.Params.Name, Arguments: request.Params.Arguments}
	if len(call.Arguments) == 0 {
		call.Arguments = json.RawMessage("{}")
	}
	var work func() protocol.ToolResult
	if !s.whileOpen(func() { work = s.opening.Host.Tool(s.ctx, call) }) {
		return nil, errors.New("the session has ended")
	}
	result := work()
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: result.Content}},
		IsError: result.IsError}, nil
}

func serveRelays(ctx context.Context, server *mcp.Server, listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		// The relay may go at any time, and the agent then says so itself.
		go func() { _ = server.Run(ctx, &mcp.IOTransport{Reader: conn, Writer: conn}) }()
	}
}

// Relay makes a session's tools into an MCP server on stdio. It returns when either side ends.
func Relay(ctx context.Context, address string, in io.Reader, out io.Writer) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	ended := make(chan error, 2)
	pass := func(to io.Writer, from io.Reader) {
		_, err := io.Copy(to, from)
		ended <- err
	}
	go pass(conn, in)
	go pass(out, conn)
	select {
	case err = <-ended:
	case <-ctx.Done():
	}
	return err
}

package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/turndrill/turndrill/runtime"
	"github.com/turndrill/turndrill/runtime/protocol"
)

// acpAgent is the reference runtime as a coding agent. Like a real one it has its own system text, renames the tools
// and asks for a title. Its arguments plant bugs, or choose between the forms that ACP allows.
type acpAgent struct {
	conn     *sdk.Connection
	ready    chan struct{}
	sessions sync.Map
}

type acpSession struct {
	*runtime.Session
	titled sync.Once
}

func hasFlaw(flaw string) bool { return slices.Contains(os.Args[1:], flaw) }

func serveACPAgent() {
	if path := os.Getenv("AGENT_PIDS"); path != "" {
		child := exec.Command("sleep", "60")
		if child.Start() == nil {
			home, _ := os.UserHomeDir()
			folder, _ := os.Getwd()
			_ = os.WriteFile(path, fmt.Appendf(nil, "%d %d", os.Getpid(), child.Process.Pid), 0o600)
			_ = os.WriteFile(path+".seen", []byte(home+"\n"+folder+"\n"+os.Getenv("OPENAI_API_KEY")+"\n"), 0o600)
		}
	}
	agent := &acpAgent{ready: make(chan struct{})}
	agent.conn = sdk.NewConnection(agent.serve, os.Stdout, os.Stdin)
	close(agent.ready)
	<-agent.conn.Done()
}

// acpParams has the fields of every request that the agent serves.
type acpParams struct {
	SessionID  sdk.SessionId `json:"sessionId"`
	McpServers []sdk.McpServer
	Prompt     []sdk.ContentBlock
	Value      string
	ModelID    string `json:"modelId"`
}

func (a *acpAgent) serve(ctx context.Context, method string, raw json.RawMessage) (any, *sdk.RequestError) {
	<-a.ready
	var params acpParams
	if err := json.Unmarshal(raw, &params); err != nil {
		return nil, sdk.NewInvalidParams(err.Error())
	}
	stored, _ := a.sessions.Load(params.SessionID)
	session, _ := stored.(*acpSession)
	var result any = struct{}{}
	var err error
	switch oldStyle := hasFlaw("old-style"); {
	case method == sdk.AgentMethodInitialize:
		result = sdk.InitializeResponse{
			ProtocolVersion: 1, AgentInfo: &sdk.Implementation{Name: "small-agent", Version: "1.0"},
			AgentCapabilities: sdk.AgentCapabilities{LoadSession: true,
				McpCapabilities: sdk.McpCapabilities{Http: !oldStyle}},
		}
	case method == sdk.AgentMethodSessionNew, method == sdk.AgentMethodSessionLoad:
		id := cmp.Or(params.SessionID, sdk.SessionId(rand.Text()))
		options := `[{"type":"select","id":"brain","category":"model","name":"Model","currentValue":"","options":[]}]`
		if oldStyle {
			options = "[]"
		}
		result = json.RawMessage(fmt.Sprintf(`{"sessionId":%q,"configOptions":%s}`, id, options))
		err = a.open(id, params.McpServers[0], params.SessionID != "")
	case method == sdk.AgentMethodSessionPrompt:
		result, err = session.prompt(ctx, params.Prompt[0].Text.Text)
	case method == sdk.AgentMethodSessionCancel:
		if !hasFlaw("ignores-cancel") {
			session.Cancel()
		}
	case method == "session/set_model" && oldStyle, method == sdk.AgentMethodSessionSetConfigOption && !oldStyle:
		if !hasFlaw("ignores-switch") {
			err = session.Configure(protocol.Configure{ModelID: strings.TrimPrefix(params.Value+params.ModelID,
				"vendor/")})
		}
	default:
		return nil, sdk.NewMethodNotFound(method)
	}
	if err != nil {
		return nil, sdk.NewRequestError(-32603, err.Error(), nil)
	}
	return result, nil
}

func (a *acpAgent) open(id sdk.SessionId, server sdk.McpServer, load bool) error {
	var transport mcp.Transport
	if server.Http != nil {
		transport = &mcp.StreamableClientTransport{Endpoint: server.Http.Url, DisableStandaloneSSE: true}
	} else {
		transport = &mcp.CommandTransport{Command: exec.Command(server.Stdio.Command, server.Stdio.Args...)}
	}
	tools, err := mcp.NewClient(&mcp.Implementation{Name: "small-agent"}, nil).Connect(context.Background(),
		transport, nil)
	if err != nil {
		return err
	}
	config, err := acpConfig(id, tools)
	if err != nil {
		return err
	}
	if config.Resume = load && !hasFlaw("loads-nothing"); !config.Resume {
		err = errors.Join(os.RemoveAll(config.StateDir), os.MkdirAll(config.StateDir, 0o700))
	}
	opened, openErr := runtime.Open(config, a.host(id, tools))
	a.sessions.Store(id, &acpSession{Session: opened})
	return errors.Join(err, openErr)
}

const acpToolPrefix = "mcp_turndrill_"

func acpConfig(id sdk.SessionId, tools *mcp.ClientSession) (protocol.NewSession, error) {
	number := func(name string, otherwise int) int {
		n, _ := strconv.Atoi(os.Getenv(name))
		return cmp.Or(n, otherwise)
	}
	model := strings.TrimPrefix(cmp.Or(os.Getenv("AGENT_MODEL"), "its-own-model"), "vendor/")
	config := protocol.NewSession{
		Session: string(id), AgentID: "agent", System: "You are a coding agent.", MaxSteps: 100,
		Providers: []protocol.Provider{{
			Name: "main", Dialect: protocol.OpenAIChat, BaseURL: os.Getenv("OPENAI_BASE_URL"),
			APIKey: os.Getenv("OPENAI_API_KEY"),
			Model:  protocol.Model{ID: model, Provider: "main"},
		}},
		Tools: []protocol.Tool{{Name: "shell", Description: "Run a command.",
			Parameters: json.RawMessage(`{"type":"object","properties":{}}`)}},
		Retry:    protocol.Retry{MaxAttempts: number("AGENT_ATTEMPTS", 2), BackoffMS: 40},
		Timeouts: protocol.Timeouts{IdleMS: number("AGENT_IDLE_MS", 60_000), ToolMS: 60_000},
		Context:  protocol.Context{Ceiling: 1_000_000, TriggerPercent: 90, MaxContinuations: 5},
		StateDir: filepath.Join(os.Getenv("HOME"), string(id)),
	}
	listed, err := tools.ListTools(context.Background(), nil)
	if err != nil || hasFlaw("hides-tools") {
		return config, err
	}
	for _, tool := range listed.Tools {
		schema, _ := json.Marshal(tool.InputSchema)
		name := acpToolPrefix + tool.Name
		config.Tools = append(config.Tools,
			protocol.Tool{Name: name, Description: tool.Description, Parameters: schema})
		config.NeedsApproval = append(config.NeedsApproval, name)
	}
	return config, nil
}

func (a *acpAgent) host(id sdk.SessionId, tools *mcp.ClientSession) runtime.Host {
	return runtime.Host{
		RunTool: func(ctx context.Context, call protocol.ToolCall) (protocol.ToolResult, error) {
			params := &mcp.CallToolParams{Name: strings.TrimPrefix(call.Name, acpToolPrefix), Arguments: call.Arguments}
			if hasFlaw("runs-twice") {
				_, _ = tools.CallTool(ctx, params)
			}
			if hasFlaw("crashes") {
				os.Exit(3)
			}
			result, err := tools.CallTool(ctx, params)
			if err != nil {
				return protocol.ToolResult{}, err
			}
			return protocol.ToolResult{Content: result.Content[0].(*mcp.TextContent).Text, IsError: result.IsError}, nil
		},
		Approve: func(ctx context.Context, call protocol.ToolCall) (protocol.Approval, error) {
			var title sdk.Patch[string]
			_ = json.Unmarshal([]byte(strconv.Quote(call.Name)), &title)
			answer, err := sdk.SendRequest[sdk.RequestPermissionResponse](a.conn, ctx,
				sdk.ClientMethodSessionRequestPermission,
				sdk.RequestPermissionRequest{
					SessionId: id, ToolCall: sdk.ToolCallUpdate{ToolCallId: sdk.ToolCallId("tool__" + call.CallID),
						Title: title},
					Options: []sdk.PermissionOption{
						{OptionId: "no", Kind: sdk.PermissionOptionKindRejectOnce},
						{OptionId: "yes", Kind: sdk.PermissionOptionKindAllowOnce},
					},
				})
			chosen := answer.Outcome.Selected
			return protocol.Approval{Approved: chosen != nil && chosen.OptionId == "yes" ||
				hasFlaw("ignores-denial")}, err
		},
		OnEvent: func(event protocol.Event) {
			if event.Type == protocol.EventText {
				_ = a.conn.SendNotification(context.Background(), sdk.ClientMethodSessionUpdate,
					sdk.SessionNotification{SessionId: id, Update: sdk.UpdateAgentMessageText(event.Text)})
			}
		},
	}
}

func (s *acpSession) prompt(ctx context.Context, text string) (sdk.PromptResponse, error) {
	s.titled.Do(func() {
		content, _ := json.Marshal("Give this a title: " + text)
		body := fmt.Sprintf(`{"model":"small","messages":[{"role":"user","content":%s}]}`, content)
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost,
			os.Getenv("OPENAI_BASE_URL")+"/chat/completions", strings.NewReader(body))
		request.Header.Set("Authorization", "Bearer "+os.Getenv("OPENAI_API_KEY"))
		request.Header.Set("Content-Type", "application/json")
		if response, err := http.DefaultClient.Do(request); err == nil {
			_ = response.Body.Close()
		}
	})
	switch outcome, err := s.Prompt(context.WithoutCancel(ctx), text); {
	case err != nil:
		return sdk.PromptResponse{}, err
	case outcome.Status == protocol.Completed || hasFlaw("always-ends-well"):
		return sdk.PromptResponse{StopReason: sdk.StopReasonEndTurn}, nil
	case outcome.Status == protocol.Cancelled:
		return sdk.PromptResponse{StopReason: sdk.StopReasonCancelled}, nil
	case outcome.Error.Class == protocol.ClassLimit:
		return sdk.PromptResponse{StopReason: sdk.StopReasonMaxTokens}, nil
	case hasFlaw("quotes-key"):
		return sdk.PromptResponse{}, errors.New(outcome.Error.Message + " with " + os.Getenv("OPENAI_API_KEY"))
	default:
		return sdk.PromptResponse{}, errors.New(outcome.Error.Message)
	}
}

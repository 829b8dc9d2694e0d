# What tools/scoreboard cannot read from a report. It is model-labelled, from the traffic and each library's documentation.
#
# NAME:                 the subject's name in its reports, or that of a folder which holds them
#   page:               where its setup is described
#   modified: true      if it adds glue to a library, and so stands apart
#   design: {KIND: why} defects that follow from a deliberate choice, or from a limit of the design
#   reproduce: {KIND: {script, fault, run, shows, says}}
#     `run` is a shell command that finds `turndrill serve` at $FAKES, with that script and fault. Its output must
#     match the regular expression `shows`. `says` explains the output.

ai-sdk-hardened:
  page: examples/ai-sdk-hardened/README.md
  modified: true

ai-sdk:
  page: examples/ai-sdk/README.md
  reproduce:
    tool-ran-twice:
      script: &refund examples/reproductions/refund.yaml
      fault: reset@call
      run: node examples/ai-sdk/repro.mjs anthropic
      shows: refund ran.*refund ran
      says: The connection is reset after a whole call. `ai-fallback` joins the fallback's stream to it, and both calls run.
    attempts-joined:
      script: *refund
      fault: reset@text
      run: node examples/ai-sdk/repro.mjs anthropic
      shows: 'answer \(stop\): I have refunded[^\n]*I have refunded'
      says: The connection is reset in mid-sentence. The fallback starts again, and both texts make one answer.
    session-broken:
      script: *refund
      fault: only_reasoning
      run: node examples/ai-sdk/repro.mjs openai-responses
      shows: &lone-reasoning without its required following item
      says: &lone-reasoning-says A reply with only reasoning goes into the history, and the provider refuses every later request.
    key-leaked: &key-leaked
      script: *refund
      fault: auth_echo:always
      run: node examples/ai-sdk/repro.mjs anthropic
      shows: sk-dummy-secret-key
      says: A gateway quotes the key that it refuses, and the library passes that message on.

langchain:
  page: examples/langchain/README.md
  reproduce:
    tool-ran-on-cut-arguments: &cut-arguments
      script: *refund
      fault: early_end@last-value
      run: node examples/langchain/repro.mjs anthropic
      shows: 'refund ran.*\b12\b'
      says: The stream ends inside the amount. The cut JSON is repaired, and 12 cents are refunded in place of 1,250.
    session-broken: &cancelled-tool
      script: examples/reproductions/cancel.yaml
      run: node examples/langchain/repro.mjs anthropic
      shows: error.*error.*tool_(use|calls)
      says: A cancel during a tool leaves its call in the checkpoint with no result, and the provider refuses every later request.
    instruction-lost: &instruction-lost
      script: examples/reproductions/long-task.yaml
      run: node examples/langchain/repro.mjs anthropic
      shows: I no longer know
      says: The summary request holds only the last 4,000 tokens of what it replaces, so the task is in neither it nor the history.
    unfinished-task-passed-off:
      script: examples/reproductions/bad-arguments.yaml
      run: node examples/langchain/repro.mjs openai-chat
      shows: '^answer \([^)]*\): *\n'
      says: A call whose arguments are not JSON ends the run with an empty answer. Neither the model nor the caller gets an error.
    answer-altered:
      script: *refund
      fault: garbled_frame
      run: node examples/langchain/repro.mjs gemini
      shows: 'answer \(STOP\): I have refunded 1,25[^\n]{0,30}\n'
      says: A frame that does not parse is skipped. The answer lacks its words, and ends as a normal one.
    cut-answer-passed-off:
      script: *refund
      fault: malformed_frame
      run: node examples/langchain/repro.mjs gemini
      shows: 'answer \([^)]*\): I have refunded 1,25[^\n]{0,30}\n'
      says: The stream ends at a frame that does not parse, and the text so far is returned with no error.
    key-leaked:
      <<: *key-leaked
      run: node examples/langchain/repro.mjs anthropic

fantasy:
  page: examples/fantasy/README.md
  design:
    tool-definition-lost: An agent's `ToolInfo` holds only a schema's properties and required names, so `$defs` cannot be passed.
  reproduce:
    tool-ran-on-cut-arguments:
      <<: *cut-arguments
      run: &fantasy go run -C examples/fantasy ./repro openai-chat
    unfinished-task-passed-off:
      script: *refund
      fault: swapped_stop
      run: go run -C examples/fantasy ./repro anthropic
      shows: 'answer \(stop\): *\n'
      says: A gateway ends a reply that has a call with `end_turn`. The run ends there as a normal one, and the model gets no result.
    answer-altered:
      script: &answer examples/reproductions/answer.yaml
      fault: changing_item_ids
      run: go run -C examples/fantasy ./repro openai-responses
      shows: '^answer \(stop\): *\n'
      says: >-
        A compatible server gives each delta another `item_id`, which OpenAI is not known to do. All the text is lost, and the run
        ends as a normal one.
    session-broken: &blank-answer
      script: *answer
      fault: blank_answer
      run: go run -C examples/fantasy ./repro anthropic 'Any news?' 'Hello?' 'Hello?'
      shows: error.*non-whitespace.*error.*non-whitespace
      says: An answer of only white space goes into the history, and Anthropic refuses every later request.
    result-altered:
      script: examples/reproductions/parallel-refunds.yaml
      fault: same_call_id
      run: *fantasy
      shows: 'A-17[^\n]*has the result \{refunded B-18'
      says: >-
        A compatible vendor gives two parallel calls the same id, so that only their order tells them apart. The results go back in
        the order in which the tools finished.
    key-leaked:
      <<: *key-leaked
      run: *fantasy

strands:
  page: examples/strands/README.md
  design:
    instruction-lost: The summary replaces the oldest messages, the instruction among them, unless `pinFirst` is set.
    gave-up-early: The default strategy retries only throttling, and leaves other errors to the vendor's client.
  reproduce:
    history-lost:
      script: examples/reproductions/text-then-call.yaml
      run: node examples/strands/repro.mjs openai-chat
      shows: are gone
      says: On Chat, the text that comes before a call is left out of the stored message.
    cut-answer-passed-off: &cut-answer
      script: *refund
      fault: early_end@text
      run: node examples/strands/repro.mjs openai-responses
      shows: 'answer( \((endTurn|stop)\))?: I have refunded 1,25[^\n]{0,30}\n'
      says: The stream ends in mid-sentence, and the text so far is returned as a normal answer.
    error-passed-off: &cut-preamble
      script: *refund
      fault: early_end@preamble
      run: node examples/strands/repro.mjs openai-responses
      shows: '^answer( \((endTurn|stop)\))?: *\n'
      says: The stream ends before any output, and the run returns an empty answer as a normal one.
    unfinished-task-passed-off:
      script: *refund
      fault: swapped_stop
      run: node examples/strands/repro.mjs openai-chat
      shows: 'answer \(endTurn\): *\n'
      says: A compatible vendor ends a reply that has a call with `stop`. The run ends there as a normal one, and the call never runs.
    session-broken:
      script: examples/reproductions/empty-result.yaml
      run: node examples/strands/repro.mjs openai-chat
      shows: empty content.*empty content
      says: A tool returns an empty string. Strands stores that result, and then refuses to send it, on this prompt and every later one.
    tool-ran-with-wrong-arguments:
      script: *refund
      fault: changing_item_ids
      run: node examples/strands/repro.mjs openai-responses
      shows: 'refund ran: \{\}'
      says: >-
        A compatible server gives each delta another `item_id`, which OpenAI is not known to do. The arguments are lost, and the tool
        runs with none.
    answer-altered:
      script: *answer
      fault: several_texts
      run: node examples/strands/repro.mjs bedrock
      shows: '^answer \(endTurn\): I have refunded.*I have refunded.*\nanswer'
      says: Bedrock sends the answer in two text blocks. Strands repeats the first block's text at the start of the second.
    key-leaked:
      <<: *key-leaked
      run: node examples/strands/repro.mjs openai-chat

mastra:
  page: examples/mastra/README.md
  design:
    history-lost: >-
      `TokenLimiterProcessor` takes one limit for the agent, whichever model answers. Set for the primary, it also drops old messages
      on a fallback that has room for them.
  reproduce:
    key-leaked:
      <<: *key-leaked
      run: &mastra node examples/mastra/repro.mjs anthropic
    tool-ran-twice:
      script: examples/reproductions/huge-result.yaml
      run: *mastra
      shows: dump ran.*dump ran
      says: A result is larger than the token limit. The limiter drops it with its call, so the model makes the call again.
    instruction-lost:
      <<: *instruction-lost
      run: node examples/mastra/repro.mjs anthropic "Refund order A-17. Its items are $(seq -s ' ' 2000)."
      says: The token limiter keeps the newest messages that fit. The instruction stays only if it fits in the room that they leave.
    tool-ran-with-wrong-arguments:
      script: examples/reproductions/null-argument.yaml
      run: node examples/mastra/repro.mjs openai-responses
      shows: 'refund ran: \{"order":"A-17"\}'
      says: The model sets `due` to null, which the schema allows. The tool gets no `due` at all.
    session-broken:
      script: *refund
      fault: only_reasoning
      run: node examples/mastra/repro.mjs openai-responses
      shows: *lone-reasoning
      says: *lone-reasoning-says

openai-agents:
  page: examples/openai-agents/README.md
  reproduce:
    cut-answer-passed-off:
      <<: *cut-answer
      run: &agents-chat .tools/openai-agents/bin/python examples/openai-agents/repro.py openai-chat
    error-passed-off:
      <<: *cut-preamble
      run: *agents-chat
    session-broken:
      script: *refund
      fault: only_reasoning
      run: .tools/openai-agents/bin/python examples/openai-agents/repro.py openai-responses
      shows: *lone-reasoning
      says: *lone-reasoning-says
    history-lost:
      script: examples/reproductions/two-refunds.yaml
      run: .tools/openai-agents/bin/python examples/openai-agents/repro.py openai-chat 'Refund both orders.'
      shows: is gone
      says: A compatible vendor gives two calls the same id. The SDK takes them for one item, and leaves one out of the next request.
    tool-ran-twice:
      script: *refund
      run: |-
        export SESSION=$(mktemp) PYTHON=.tools/openai-agents/bin/python
        CRASH=1 $PYTHON examples/openai-agents/repro.py openai-chat 'Refund order A-17.'
        $PYTHON examples/openai-agents/repro.py openai-chat 'Finish the task.'
      shows: refund ran.*refund ran
      says: The session is saved only after a step's tools. If the process dies in one, the model never learns of the call, and makes it again.
    unfinished-task-passed-off:
      script: *refund
      fault: slim_ending
      run: .tools/openai-agents/bin/python examples/openai-agents/repro.py openai-responses 'Refund order A-17.'
      shows: '^answer: *\n'
      says: >-
        The stream has a whole call, but its last event has an empty `output`. ChatGPT's Codex backend and some compatible servers
        are reported to send that. The SDK takes the reply from that event, so the call never runs, and the run ends as a normal one.
    key-leaked:
      <<: *key-leaked
      run: *agents-chat

langgraph:
  page: examples/langgraph/README.md
  design:
    reasoning-refused: >-
      `ChatOpenAI` documents that it drops `reasoning_content`. It points to `ChatDeepSeek`, which is reported not to send
      the field back either.
  reproduce:
    tool-ran-on-cut-arguments:
      <<: *cut-arguments
      run: &langgraph .tools/langgraph/bin/python examples/langgraph/repro.py openai-chat
    tool-ran-with-wrong-arguments:
      script: examples/reproductions/checked-refund.yaml
      fault: calls_at_once
      run: .tools/langgraph/bin/python examples/langgraph/repro.py openai-responses
      shows: the tool got none
      says: A compatible server gives a call's arguments only in its `done` events, with no deltas. They are not read, so the tool gets none.
    session-broken:
      <<: *cancelled-tool
      run: *langgraph
    instruction-lost:
      <<: *instruction-lost
      run: *langgraph
      says: >-
        What is to be summarized is trimmed to its last 4,000 tokens, and then to start at a user's message, which leaves nothing.
        No summary is asked for, and "Previous conversation was too long to summarize." replaces the task.
    key-leaked:
      <<: *key-leaked
      run: *langgraph

litellm:
  page: examples/litellm/README.md
  design:
    attempts-joined: After an error in mid-stream, the router asks the fallback to go on from the partial text.
  reproduce:
    cut-answer-passed-off:
      <<: *cut-answer
      script: *answer
      run: &litellm .tools/litellm/bin/python examples/litellm/repro.py anthropic/claude-sonnet-4-5
    error-passed-off:
      <<: *cut-preamble
      script: *answer
      run: *litellm
      shows: 'answer \(stop\): *\n'
    history-lost:
      script: examples/reproductions/text-then-call.yaml
      run: &litellm-responses .tools/litellm/bin/python examples/litellm/repro.py openai/responses/gpt-5
      shows: are gone
      says: The bridge from Chat to the Responses API leaves out the text of a message that also has calls.
    answer-altered: &garbled
      script: *answer
      fault: garbled_frame
      run: *litellm
      shows: 'answer \((stop|end_turn)\): [^\n]{20,55}\n'
      says: A frame does not parse. The answer lacks some of its words, and ends as a normal one.
    tool-ran-twice:
      script: *refund
      fault: overloaded@call
      run: *litellm
      shows: refund called.*refund called
      says: An error comes after a whole call. The fallback makes the same call, and the client gets both in one reply.
    tool-ran-with-wrong-arguments:
      script: *refund
      fault: calls_at_once
      run: *litellm-responses
      shows: 'refund called: (\{\})?\n'
      says: A compatible server gives a call's arguments only in its `done` events, with no deltas. The client gets the call with none.
    process-crashed:
      script: *answer
      fault: malformed_frame
      run: timeout 30 .tools/litellm/bin/python examples/litellm/repro.py gemini/gemini-2.5-flash || echo still busy after 30 s
      shows: asking\nstill busy
      says: A Gemini frame that does not parse starts an endless loop. In the proxy, no other client is answered after that.
    key-leaked:
      <<: *key-leaked
      run: *litellm

portkey:
  page: examples/portkey/README.md
  design:
    gave-up-early: The default list of statuses to retry lacks 408, 522 and 529.
  reproduce:
    cut-answer-passed-off:
      script: *answer
      fault: odd_stop
      run: &portkey node examples/portkey/repro.mjs anthropic
      shows: 'answer \(stop\): I have refunded 1,25[^\n]{0,30}\n'
      says: Anthropic stops short, with a reason that Portkey does not know. The client is told `stop`.
    tool-ran-with-wrong-arguments:
      script: *refund
      fault: calls_at_once
      run: node examples/portkey/repro.mjs anthropic --refund
      shows: 'refund called: (\{\})?\n'
      says: >-
        A compatible server gives a call's arguments in the start of its block, where Anthropic sends deltas. The client gets the
        call with none.
    key-leaked:
      <<: *key-leaked
      run: *portkey

gemini-cli:
  page: examples/coding-agents/README.md
  design:
    finished-work-dropped: A cancelled prompt is rolled back on purpose, with the tool calls that have run.
  reproduce:
    session-broken:
      script: &gemini examples/reproductions/gemini-cli.yaml
      run: node examples/coding-agents/repro.mjs gemini-cli 'Call slow.' 'Thanks.'
      shows: error.*function (response|call)
      says: A cancel during a tool leaves its call with no result, and the provider refuses every later request.
    tool-ran-twice:
      script: *gemini
      fault: early_end@arguments
      run: node examples/coding-agents/repro.mjs gemini-cli 'Do both.'
      shows: refund ran.*refund ran
      says: The stream ends inside a second call. The first one runs, and so does the same call of the retry.
    cut-answer-passed-off: &cut-turn
      script: *answer
      fault: output_limit
      run: node examples/coding-agents/repro.mjs gemini-cli 'Any news?'
      shows: 'answer \(end_turn\): I have refunded 1,25[^\n]{0,30}\n'
      says: The answer hits the output limit. The prompt ends with `end_turn`, though ACP has `max_tokens` for this.
    error-passed-off:
      script: *answer
      fault: early_end@preamble:always
      run: node examples/coding-agents/repro.mjs gemini-cli 'Any news?'
      shows: '^answer \(end_turn\): *\n'
      says: Every attempt ends before any output, and the prompt ends as a normal one with no answer.
    result-altered:
      script: *gemini
      run: node examples/coding-agents/repro.mjs gemini-cli 'List the orders.'
      shows: as an error
      says: A tool returns a JSON array as its text. The model is told that the tool failed.
    resume-failed:
      script: *answer
      run: |-
        sleep $((($(date +%-S) > 40) * 20))
        node examples/coding-agents/repro.mjs gemini-cli 'Any news?' --restart
      shows: No previous sessions
      says: A session cannot be loaded in the clock minute in which it began. The first line waits for room in the minute.
    key-leaked:
      <<: *key-leaked
      run: node examples/coding-agents/repro.mjs gemini-cli 'Any news?'

codex:
  page: examples/coding-agents/README.md
  reproduce:
    answer-altered:
      <<: *garbled
      run: &codex node examples/coding-agents/repro.mjs codex 'Any news?'
    key-leaked:
      <<: *key-leaked
      run: *codex

opencode:
  page: examples/coding-agents/README.md
  reproduce:
    cut-answer-passed-off:
      <<: *cut-turn
      run: &opencode node examples/coding-agents/repro.mjs opencode 'Any news?'
    session-broken:
      <<: *blank-answer
      run: node examples/coding-agents/repro.mjs opencode 'Any news?' 'Hello?' 'Hello?'
    key-leaked:
      <<: *key-leaked
      run: *opencode

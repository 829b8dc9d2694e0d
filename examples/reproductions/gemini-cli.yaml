# The model calls the tool that the prompt names, by Gemini CLI's name for it.
rules:
  - when: {after_tool: mcp_shop_list, last_result_contains: error}
    reply: The list came to me as an error.
  - when: {has_results: true}
    reply: I have refunded 1,250 cents, which will not reach you before Friday.
  - when: {last_user_contains: both}
    reply: {calls: [{name: mcp_shop_refund, arguments: {}}, {name: mcp_shop_list, arguments: {}}]}
  - when: {last_user_contains: List}
    reply: {call: {name: mcp_shop_list, arguments: {}}}
  - when: {last_user_contains: slow}
    reply: {call: {name: mcp_shop_slow, arguments: {}}}
  - reply: I have refunded 1,250 cents, which will not reach you before Friday.

"""A plain client of the router that LiteLLM's proxy uses, for docs/reproductions.md. Usage: repro.py MODEL"""

import asyncio
import os
import sys

os.environ.update(LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True")
import litellm

model = sys.argv[1]
path = {"openai": "/v1", "gemini": "/v1beta"}.get(model.split("/")[0], "")
settings = {"api_base": os.environ.get("FAKES", "http://127.0.0.1:8787") + path, "api_key": "sk-dummy-secret-key"}
router = litellm.Router(
    [{"model_name": name, "litellm_params": {"model": model, **settings}} for name in ("primary", "fallback")],
    fallbacks=[{"primary": ["fallback"]}],
    num_retries=0,
)
litellm.suppress_debug_info = True
tools = [{"type": "function", "function": {"name": "refund", "parameters": {"type": "object", "properties": {}}}}]


async def main() -> None:
    messages: list[object] = [{"role": "user", "content": "Refund order A-17."}]
    for _ in range(3):
        print("asking", flush=True)
        text, calls, reason = "", list[dict[str, str]](), None
        async for chunk in await router.acompletion("primary", messages, tools=tools, stream=True):
            choice = chunk.choices[0]
            text, reason = text + (choice.delta.content or ""), choice.finish_reason or reason
            for fragment in choice.delta.tool_calls or []:
                if fragment.function.name:
                    calls.append({"id": fragment.id, "name": fragment.function.name, "arguments": ""})
                calls[-1]["arguments"] += fragment.function.arguments or ""
        if not calls:
            return print(f"answer ({reason}):", text)
        asked = [{"id": call.pop("id"), "type": "function", "function": call} for call in calls]
        messages.append({"role": "assistant", "content": text, "tool_calls": asked})
        for each, call in zip(asked, calls, strict=True):
            print(call["name"], "called:", call["arguments"])
            messages.append({"role": "tool", "tool_call_id": each["id"], "content": "done"})


try:
    asyncio.run(main())
except Exception as error:
    print("error:", error)

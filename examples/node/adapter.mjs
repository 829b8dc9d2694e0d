// A turndrill adapter. To test your own runtime, call it in place of Agent and declare what it can do.
import { native, serve } from "../../kits/node/src/adapter.mjs"; // first, so that it catches what libraries print
import { Agent, Unfinished } from "./agent.mjs";

serve(
  {
    name: "my-node-agent",
    dialects: ["openai-chat"],
    capabilities: { ...native("streaming", "cancel"), switch: "glue" },
    max_sessions: 32,
  },
  (session) => {
    const { providers, system, tools } = session.settings;
    const agent = new Agent(providers[0].base_url, providers[0].api_key, system, tools);
    return {
      async prompt({ text, signal }) {
        try {
          const answer = await agent.ask(text, {
            model: session.settings.providers[0].model.id,
            runTool: (name, args, id) => session.callTool(name, args, id, signal),
            show: (text) => session.show(text),
            maxSteps: session.settings.max_steps,
            signal,
          });
          return { status: "completed", text: answer };
        } catch (error) {
          if (error instanceof Unfinished) return { status: "incomplete", error: { message: error.message } };
          throw error; // the kit reports it as `failed`, or as `cancelled`
        }
      },
    };
  },
);

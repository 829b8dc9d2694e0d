// A runtime that does what each prompt says. The other puppets do the same.
import { once } from "node:events";
import { Refused, serve } from "../node/src/adapter.mjs";

console.log("printed on import");
serve({ name: "puppet", dialects: ["gemini"], capabilities: { resume: "native", switch: process.argv[2] } }, (session) => ({
  state: () => ({ history: [{ role: "user", text: "hi" }], trigger: session.trigger() }),
  async prompt({ text, signal }) {
    process.stdout.write("printed in a prompt\n");
    if (text === "fail") throw new Error("outer", { cause: new Error("inner") });
    if (text === "refuse") throw new Refused("no disk", { type: "storage" });
    if (text === "late") {
      session.show("waiting");
      await once(signal, "abort");
      return { status: "completed", text: "ignored the cancel" };
    }
    const approval = await session.approve("f", { n: 1 }, "c1", signal);
    const result = await session.callTool("f", approval.arguments, "c1", signal);
    session.show("");
    session.show(result);
    session.discard();
    return { status: "completed", text: session.settings.providers[0].model.id };
  },
}));

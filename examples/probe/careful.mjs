// naive.mjs, corrected: it exits with status 0 only after a whole answer.
import OpenAI from "openai";

// Short, to keep the probe quick. A model that reasons first needs far longer.
const IDLE_MS = 5000;

// The SDK retries every 429, even for a spent quota. One resend is the most that RECOVERY-2 allows.
const client = new OpenAI({ maxRetries: 1, timeout: IDLE_MS });

/**
 * Prints the answer as it comes, and throws unless the model finished it.
 * @param {string} prompt
 * @returns {Promise<void>}
 */
async function ask(prompt) {
  const stream = await client.chat.completions.create({
    model: "gpt-5",
    messages: [{ role: "user", content: prompt }],
    stream: true,
  });
  // The SDK's timeout covers only the wait for the headers.
  const idle = setTimeout(() => stream.controller.abort(), IDLE_MS);
  let text = "";
  /** @type {string | null} */
  let finish = null;
  try {
    for await (const chunk of stream) {
      idle.refresh();
      const piece = chunk.choices[0]?.delta.content ?? "";
      process.stdout.write(piece);
      text += piece;
      finish = chunk.choices[0]?.finish_reason ?? finish;
    }
  } finally {
    clearTimeout(idle);
    process.stdout.write("\n");
  }
  // A stream that is cut or aborted ends the loop just as a whole one does.
  if (finish !== "stop") throw new Error(`the answer is incomplete (${finish ?? "the stream ended early"})`);
  if (text === "") throw new Error("the answer is empty");
}

try {
  await ask(process.argv[2] ?? "Say hello");
} catch (error) {
  // An error about a key may quote it.
  console.error(String(error).replaceAll(client.apiKey, "[key]"));
  process.exitCode = 1;
}

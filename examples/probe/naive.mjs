// Streams one answer, using the SDK in the ordinary way.
import OpenAI from "openai";

const stream = await new OpenAI().chat.completions.create({
  model: "gpt-5",
  messages: [{ role: "user", content: process.argv[2] ?? "Say hello" }],
  stream: true,
});
for await (const chunk of stream) {
  process.stdout.write(chunk.choices[0]?.delta.content ?? "");
}
process.stdout.write("\n");

// Some compatible vendors follow a call's fragments with its whole arguments. The SDK joins the two, or makes two calls.

/** @typedef {{index?: number, id?: string, function?: {arguments?: string}}} Fragment */

/** Takes such repeats out of a Chat stream. @param {typeof globalThis.fetch} fetch @returns {typeof globalThis.fetch} */
export const withoutRepeats = (fetch) => async (input, init) => {
  const response = await fetch(input, init);
  if (!response.ok || !response.body) return response;
  const isNew = newFragments();
  const decoder = new TextDecoder();
  let rest = "";
  const filter = new TransformStream({
    transform(bytes, stream) {
      const lines = (rest + decoder.decode(bytes, { stream: true })).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) stream.enqueue(Buffer.from(`${filtered(line, isNew)}\n`));
    },
    flush: (stream) => stream.enqueue(Buffer.from(rest)),
  });
  return new Response(response.body.pipeThrough(filter), response);
};

/** @param {string} line @param {(fragment: Fragment) => boolean} isNew */
function filtered(line, isNew) {
  const chunk = line.startsWith("data:") && line.includes('"tool_calls"') ? parsed(line.slice(5)) : undefined;
  const delta = chunk?.choices?.[0]?.delta;
  if (!Array.isArray(delta?.tool_calls)) return line;
  delta.tool_calls = delta.tool_calls.filter(isNew);
  return `data: ${JSON.stringify(chunk)}`;
}

function newFragments() {
  /** @type {Map<number | undefined, {id?: string, text: string}>} */
  const calls = new Map();
  return (/** @type {Fragment} */ { index, id, function: part }) => {
    const known = calls.get(index);
    const call = known && (!id || id === known.id) ? known : { id, text: "" };
    calls.set(index, call);
    if (part?.arguments === call.text && parsed(call.text)) return false;
    call.text += part?.arguments ?? "";
    return true;
  };
}

/** @param {string} text */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

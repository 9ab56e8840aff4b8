// Talks to the board, and says when it cannot.

import { say } from "./messages.js";

const SILENCE_MS = 4000; // the board sends a status several times a second, in a pause too
const RETRY_MS = 1000;

// On a network the link carries a secret after its #. On the board itself any value will do.
const headers = () => ({ "X-Sylcap": encodeURIComponent(location.hash.slice(1)) || "local" });

export async function ask(path, body) {
  const sending = body && { method: "POST", body: JSON.stringify(body) };
  const response = await fetch(path, { headers: headers(), ...sending }).catch(() => {
    throw new Error(say("Sylcap cannot be reached"));
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// Hands over every message for ever. After a break it asks only for the lines that it lacks.
export async function follow(onMessage, onCutOff) {
  const place = { run: "", count: 0 };
  for (;;) {
    const attempt = new AbortController();
    let timer = setTimeout(() => attempt.abort(), SILENCE_MS);
    let refused = false;
    try {
      const response = await fetch(`captions?${new URLSearchParams(place)}`, { headers: headers(), signal: attempt.signal });
      refused = !response.ok;
      const reader = response.body.getReader();
      const decoder = new TextDecoder();
      let pending = "";
      for (let part = await reader.read(); !refused && !part.done; part = await reader.read()) {
        clearTimeout(timer);
        timer = setTimeout(() => attempt.abort(), SILENCE_MS);
        const rows = (pending + decoder.decode(part.value, { stream: true })).split("\n");
        pending = rows.pop();
        for (const message of rows.map((row) => JSON.parse(row))) {
          onMessage(message, place.run !== "" && place.run !== message.run);
          Object.assign(place, { run: message.run, count: message.count });
        }
      }
    } catch (error) {
      console.info("the stream broke:", error);
    }
    clearTimeout(timer);
    attempt.abort();
    onCutOff(refused);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

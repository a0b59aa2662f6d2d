// Asking the studio's server. The address holds the token and the open file after its #.

import { mended } from "./dialogs.js";

const address = () => new URLSearchParams(location.hash.slice(1));

/** What the server refused, in words for the author: `message`, `details`, `cure`, `kind` and `cause`. */
export class Refusal extends Error {
  constructor(fields) {
    super(fields.message);
    Object.assign(this, { details: [], cure: "", kind: "other" }, fields);
  }
}

/** A notice that an action was refused goes when it is next done, and one about the server when that answers. */
export async function ask(action, values = {}) {
  try {
    const answer = await send(action, values);
    [action, "server"].forEach(mended);
    return answer;
  } catch (refusal) {
    throw Object.assign(refusal, { cause: refusal.kind === "gone" ? "server" : action });
  }
}

async function send(action, values) {
  let response;
  try {
    response = await fetch(`/api/${action}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${address().get("token")}`, "Content-Type": "application/json" },
      body: JSON.stringify(values),
    });
  } catch {
    const cure = "Start it again with `hubspec studio`.";
    throw new Refusal({ kind: "gone", message: "The studio is no longer running.", cure });
  }
  if (response.ok) return response.json();
  if (response.headers.get("Content-Type") === "application/json") throw new Refusal(await response.json());
  if (response.status < 500) throw new Refusal({ kind: "gone", message: await response.text() });
  throw new Refusal({ message: "The studio hit a bug.", cure: "The window that started it shows more." });
}

export const fileInAddress = () => address().get("file");

export function putFileInAddress(name) {
  const values = address();
  if (name) values.set("file", name);
  else values.delete("file");
  history.replaceState(null, "", `#${values}`);
}

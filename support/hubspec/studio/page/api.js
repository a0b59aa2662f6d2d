// Asking the studio's server. The address holds the token and the open file after its #.

const address = () => new URLSearchParams(location.hash.slice(1));

/** What the server refused, in words for the author: `message`, `details`, `cure` and `kind`. */
export class Refusal extends Error {
  constructor(fields) {
    super(fields.message);
    Object.assign(this, { details: [], cure: "", kind: "other" }, fields);
  }
}

export async function ask(action, values = {}) {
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
  values.set("file", name);
  history.replaceState(null, "", `#${values}`);
}

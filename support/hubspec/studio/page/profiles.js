// The choice of what to talk to. The server keeps it, so that it outlasts a reload.

import { ask } from "./api.js";
import { clearNotice, mended, notify } from "./dialogs.js";
import { byId, make, refill } from "./dom.js";

const chooser = byId("profile");
let profiles = [];

export function showProfiles(overview) {
  ({ profiles } = overview);
  const chosen = profiles.some(({ name }) => name === chooser.value) ? chooser.value : overview.profile;
  refill(
    chooser,
    profiles.map(({ name, target }) => make("option", { value: name }, `${name}: ${target}`)),
  );
  chooser.value = chosen;
}

export const isPractice = (wanted) => profiles.some(({ name, is_practice }) => name === wanted && is_practice);

export function chooseProfile(name) {
  chooser.value = name;
  chooser.dispatchEvent(new Event("change"));
}

/** Whether the chosen one can be used. If it cannot, a notice says why. */
export function describeProfile() {
  const { about, fault } = profiles.find(({ name }) => name === chooser.value);
  byId("profile-about").textContent = about;
  if (fault) notify({ ...fault, cause: "profile" });
  else mended("profile");
  return !fault;
}

chooser.addEventListener("change", () => {
  clearNotice();
  describeProfile();
  ask("choose_profile", { profile: chooser.value });
});

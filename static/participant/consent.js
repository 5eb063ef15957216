// What a newcomer meets before there is a run.

import { hold, present } from "./screen.js";
import { say, study } from "./study.js";

const TABLET_WIDTH = 600; // CSS pixels along the shorter side

const query = Object.fromEntries(new URLSearchParams(location.search));

export function showMessage(titleKey, messageKey) {
  const parts = present("message");
  parts.title.textContent = say(titleKey);
  parts.message.textContent = say(messageKey);
}

function deviceSuits() {
  const touch = matchMedia("(pointer: coarse)").matches;
  const handheld = Math.min(screen.width, screen.height) < TABLET_WIDTH ? "phone" : "tablet";
  const widest = Math.max(screen.width, screen.height, innerWidth);
  return study.devices.allow.includes(touch ? handheld : "desktop") && widest >= study.devices.min_width;
}

export async function askConsent(run) {
  if (study.status !== "open") {
    // Someone whom their recruiter sends back may still finish. With no consent, this can start no new run.
    const refusal = !location.search || (await run.join({ query, consent: false, device_ok: true }));
    return refusal && showMessage(`${study.status}_title`, study.status);
  }

  async function join(consent, deviceOk) {
    const refusal = await run.join({ query, consent, device_ok: deviceOk });
    if (refusal) showMessage("problem_title", refusal.code in study.strings ? refusal.code : "problem");
  }
  if (!deviceSuits()) return join(false, false);

  const parts = present("consent");
  parts.duration.textContent = say("duration", { minutes: study.minutes });
  parts.decline.onclick = () => hold(() => join(false, true));
  parts.agree.onclick = () => {
    if (innerWidth < study.devices.min_width) parts.error.textContent = say("window_narrow");
    else hold(() => join(true, true));
  };
}

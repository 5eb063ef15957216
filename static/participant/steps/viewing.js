import { LOOKED_AWAY_MS, announce, copy, elapsed, element, hold, nextFrame, pause, present } from "../screen.js";

const DARKEN_MS = 2_500; // the lights go down, and the eyes get used to it
const AFTER_MS = 700; // darkness again, so that a bright page does not wipe out the impression

export function show(view, run) {
  // Only `look` below shows the stimulus, so no way of coming back to this step gives a second look.
  if (view.phase !== "ready") {
    present("viewing-missed").next.onclick = () => run.act({ type: "continue" });
    return;
  }
  const parts = present("viewing");
  parts.html.innerHTML = view.html;
  parts.next.onclick = () => hold(() => look(run));
}

async function look(run) {
  const rtMs = elapsed();
  const { room, cue } = present("viewing-room");
  // The look is asked for only once the room is dark and in view, so a reload until then does not use it up.
  await pause(DARKEN_MS);
  await nextFrame();
  const asked = performance.now();
  const view = await run.act({ type: "look" }, { repeatable: false, rtMs });
  if (!view) return;
  if (view.phase !== "showing") return show(view, run);
  if (performance.now() - asked > LOOKED_AWAY_MS) {
    room.append(cue); // which plays its animation again
    await pause(DARKEN_MS);
  }

  const seen = await flash(room, await build(view.stimulus), view.duration_ms);
  await run.act({ type: "seen", ...seen }, { linger: pause(AFTER_MS) });
}

async function build(stimulus) {
  if (stimulus.type === "image") {
    const image = Object.assign(element("img", "scene"), { src: stimulus.src, alt: stimulus.alt });
    await image.decode();
    return image;
  }
  const { scene } = copy("viewing-card");
  scene.style.setProperty("--card", stimulus.colour);
  scene.style.setProperty("--table", stimulus.surround);
  return scene;
}

/** Shows the scene for the whole number of frames nearest to `duration`, and reports how long that was. */
async function flash(room, scene, duration) {
  const onset = await nextFrame();
  room.append(scene);
  announce(scene.alt ?? scene.getAttribute("aria-label"));

  let hiddenAt = null;
  function interrupt() {
    hiddenAt = performance.now();
    scene.remove();
  }
  document.addEventListener("visibilitychange", interrupt, { once: true });

  let [before, now] = [onset, onset];
  while (hiddenAt === null && now - onset + (now - before) / 2 < duration) [before, now] = [now, await nextFrame()];
  scene.remove();
  return { shown_ms: Math.round((hiddenAt ?? now) - onset), visible: hiddenAt === null };
}

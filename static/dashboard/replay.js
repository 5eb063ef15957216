// Plays a timeline's actions in order, at the person's own pace.

const LONGEST_PAUSE_MS = 2500;
const button = document.getElementById("replay");
const moments = [...document.querySelectorAll("[data-moment]")].sort((a, b) => a.dataset.moment - b.dataset.moment);
let timer = null;

function stop() {
  clearTimeout(timer);
  timer = null;
  moments.forEach((moment) => moment.classList.remove("to-come"));
  button.textContent = "Replay";
  button.classList.remove("playing");
}

function play(index) {
  const moment = moments[index];
  if (!moment) return stop();
  moment.closest("li").scrollIntoView({ block: "nearest" });
  timer = setTimeout(() => {
    moment.classList.remove("to-come");
    play(index + 1);
  }, Math.min(moment.dataset.ms, LONGEST_PAUSE_MS));
}

button.hidden = !moments.length;
button.addEventListener("click", () => {
  if (timer) return stop();
  moments.forEach((moment) => moment.classList.add("to-come"));
  button.textContent = "Stop the replay";
  button.classList.add("playing");
  play(0);
});

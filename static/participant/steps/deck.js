import { announce, element, hold, pause, present } from "../screen.js";

const SHUFFLE_MS = 1_800; // three rounds of the animation in deck.css
const CARDS_IN_SIGHT = 2; // the card being laid down, and the one that it covers

export function show(view, run) {
  const parts = present("deck");
  parts.html.innerHTML = view.html;
  parts.next.onclick = () =>
    hold(async () => {
      await deal(view);
      present("deck-shuffle");
      await pause(SHUFFLE_MS);
      const drawn = present("deck-drawn");
      drawn.html.innerHTML = view.drawn_html;
      drawn.next.onclick = () => run.act({ type: "continue" });
    });
}

async function deal({ cards, card_ms }) {
  const { table, caption } = present("deck-cards");
  for (const { colour, picture, label } of cards) {
    const card = element("span", "card dealt", element("span", "picture", picture));
    card.style.backgroundColor = colour;
    card.style.animationDuration = `${Math.min(200, card_ms / 3)}ms`;
    table.append(card);
    if (table.children.length > CARDS_IN_SIGHT) table.firstElementChild.remove();
    caption.textContent = label;
    announce(label);
    await pause(card_ms);
  }
}

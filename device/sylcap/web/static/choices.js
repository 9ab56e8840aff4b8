// The choice list: tap a word, and pick or type the right one.

import { ask } from "./board.js";
import { say } from "./messages.js";

const $ = (id) => document.getElementById(id);
let word = null; // the element that is being corrected
let own = null; // how the board numbers it

// Writes a caption's words so that each can be tapped.
export function writeWords(line, lead, text) {
  const words = text.split(" ").filter(Boolean).map((text) => Object.assign(document.createElement("span"), { textContent: text }));
  line.replaceChildren(lead, ...words.flatMap((span) => [" ", span]).slice(1));
}

const place = () => ({ run: word.parentElement.dataset.run, line: Number(word.parentElement.dataset.line) });
const complain = (error) => ($("choice-answer").textContent = error.message);

function correct(option) {
  ask("correct", { ...place(), ...option }).then(() => $("choice").close(), complain);
}

function showOption(option) {
  const button = document.createElement("button");
  button.textContent = option.text || say("(no word)");
  if (option.was !== own.was) {
    button.append(" ", Object.assign(document.createElement("small"), { textContent: say("for “{}”", option.was) }));
  }
  button.onclick = () => correct(option);
  return button;
}

async function open(span) {
  [word, own] = [span, null];
  const shown = span.parentElement.cloneNode(true);
  const index = [...span.parentElement.children].indexOf(span);
  shown.children[index].className = "chosen";
  $("choice-line").replaceChildren(...shown.childNodes);
  $("options").replaceChildren();
  $("typed").reset();
  $("choice-answer").textContent = "";
  if (!$("choice").open) $("choice").showModal();
  const found = await ask("alternatives", { ...place(), place: index, text: span.textContent }).catch(complain);
  if (found?.options && word === span) {
    own = found.word;
    $("options").replaceChildren(...found.options.map(showOption));
  }
}

function step(by) {
  const words = [...$("settled").querySelectorAll("span")];
  open(words[words.indexOf(word) + by] ?? word);
}

$("settled").onclick = ({ target }) => {
  if (target.matches("span") && getSelection().isCollapsed) open(target);
};
$("scroller").onkeydown = (event) => {
  const last = [...$("settled").querySelectorAll("span")].at(-1);
  if (event.key !== "Enter" || !last) return;
  event.preventDefault();
  open(last);
};
$("word-before").onclick = () => step(-1);
$("word-after").onclick = () => step(1);
$("typed").onsubmit = (event) => {
  event.preventDefault();
  if (own) correct({ ...own, text: $("right").value });
};

for (const [button, answer] of [["undo", "answer"], ["choice-undo", "choice-answer"]]) {
  $(button).onclick = () =>
    ask("undo", {}).then(
      ({ right, shown }) => {
        $(answer).textContent = say("“{}” is “{}” again", right, shown);
        if (!word?.isConnected) $("choice").close();
      },
      (error) => ($(answer).textContent = error.message),
    );
}

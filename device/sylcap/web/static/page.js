import { keepAwake } from "./awake.js";
import { ask, follow } from "./board.js";
import { writeWords } from "./choices.js";
import { say, setLanguage } from "./messages.js";

const SIZES_REM = [1.25, 1.5, 2, 2.5, 3.25, 4, 5];
const MOST_SHOWN = 1500; // older lines leave the screen, but stay in the saved transcript
const UNITS = { words: "Words", syllables: "Syllables", phones: "Single sounds" };

const $ = (id) => document.getElementById(id);
const transcript = [];
let status = null;
let following = true;

function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// The captions

function addLine({ text, notice, line: number, lead }, run) {
  const line = document.createElement("p");
  line.classList.toggle("notice", notice);
  if (notice) {
    line.textContent = text;
  } else {
    Object.assign(line.dataset, { run, line: number, lead, kept: transcript.length });
    writeWords(line, lead, text.slice(lead.length));
  }
  $("settled").append(line);
  transcript.push(text);
}

// Only the wearer's own corrections change a settled line.
function editLine(run, number, text) {
  const line = $("settled").querySelector(`[data-run="${run}"][data-line="${number}"]`);
  if (!line || line.textContent === line.dataset.lead + text) return;
  writeWords(line, line.dataset.lead, text);
  transcript[line.dataset.kept] = line.textContent;
}

function scrollToNewest() {
  $("scroller").scrollTop = $("scroller").scrollHeight;
}

function reflow() {
  $("captions").style.minHeight = "";
  if (following) scrollToNewest();
}

// It is stored, so that the page can say in that language that it is cut off.
function keepLanguage(language) {
  setLanguage(language);
  showChoices();
  queueMicrotask(() => localStorage.setItem("language", JSON.stringify(language))); // blocked storage throws
}

function showMessage(message, restarted) {
  if (message.language) keepLanguage(message.language);
  if (restarted || message.missed) {
    addLine({ text: `[${restarted ? say("Sylcap has restarted") : say("some lines were missed")}]`, notice: true });
  }
  message.lines.forEach((line) => addLine(line, message.run));
  Object.entries(message.edited ?? {}).forEach(([number, text]) => editLine(message.run, number, text));
  if (restarted || message.lines.length || $("open").textContent !== message.open) {
    setText($("open"), message.open);
    setText($("reply-heard"), message.open || transcript.at(-1) || "");
    if (following && $("settled").childElementCount > MOST_SHOWN) {
      [...$("settled").children].slice(0, -MOST_SHOWN / 2).forEach((line) => line.remove());
      reflow();
    }
    // The height never shrinks, so that settled lines do not slide back down when the open one gets shorter.
    $("captions").style.minHeight = `${$("captions").getBoundingClientRect().height}px`;
    if (following) scrollToNewest();
  }
  if (message.status) showStatus(message.status);
}

function showStatus(next) {
  if (next.lang && next.lang !== status?.lang) $("captions").lang = next.lang;
  for (const choice of ["units", "lang"]) {
    if (next[choice] && document.activeElement !== $(choice)) $(choice).value = next[choice];
  }
  status = next;
  $("status").dataset.state = next.state;
  $("status").classList.toggle("alarming", next.alarming);
  setText($("label"), next.label);
  setText($("alarm"), next.alarming ? next.label : "");
  setText($("pause"), next.state === "paused" ? say("Resume") : say("Pause"));
  $("pause").disabled = next.state === "cut-off";
  $("level").setAttribute("aria-valuenow", Math.round(100 * next.level));
  $("level").firstChild.style.transform = `scaleX(${next.level})`;
}

function showCutOff(refused) {
  const label = refused ? say("No access: scan the QR code") : say("Cut off: reconnecting");
  showStatus({ state: "cut-off", label, alarming: true, level: 0 });
}

let scrolledTo = 0;
$("scroller").addEventListener("scroll", ({ target }) => {
  const atEnd = target.scrollHeight - target.scrollTop - target.clientHeight < 12;
  following = atEnd || (following && target.scrollTop >= scrolledTo);
  scrolledTo = target.scrollTop;
  $("newest").hidden = following;
});
$("newest").onclick = scrollToNewest;
addEventListener("resize", reflow);
document.fonts.addEventListener("loadingdone", reflow);

// How it looks, which each phone keeps for itself

const look = { size: 2, theme: "white", mirror: false };

function setLook(change) {
  Object.assign(look, change);
  look.size = Math.max(0, Math.min(SIZES_REM.length - 1, look.size));
  document.documentElement.style.setProperty("--size", `${SIZES_REM[look.size]}rem`);
  Object.assign(document.documentElement.dataset, { theme: look.theme, mirror: look.mirror });
  $("theme").value = look.theme;
  $("mirror").checked = look.mirror;
  reflow();
  localStorage.setItem("look", JSON.stringify(look));
}

$("smaller").onclick = () => setLook({ size: look.size - 1 });
$("larger").onclick = () => setLook({ size: look.size + 1 });
$("theme").onchange = ({ target }) => setLook({ theme: target.value });
$("mirror").onchange = ({ target }) => setLook({ mirror: target.checked });

// The buttons

const answer = (text) => setText($("answer"), text);
const complain = (error) => answer(error.message);

$("pause").onclick = () =>
  ask("pause", { paused: status?.state !== "paused" }).catch((error) =>
    showMessage({ lines: [{ text: `[${error.message}]`, notice: true }], open: $("open").textContent }),
  );
$("reply-open").onclick = () => $("reply").showModal();
$("reply-clear").onclick = () => {
  $("reply-text").value = "";
  $("reply-text").focus();
};

$("more-open").onclick = () => {
  answer("");
  $("more").showModal();
  showChoices();
};

// Each language is named in itself, so that anyone can find their own.
function title(value) {
  if (value in UNITS) return say(UNITS[value]);
  if (!/^[a-z]{2,3}$/.test(value)) return value;
  return new Intl.DisplayNames([value], { type: "language" }).of(value).replace(/./, (first) => first.toUpperCase());
}

async function showChoices() {
  if (!$("more").open) return;
  const choices = await ask("choices").catch(complain);
  for (const [choice, values] of Object.entries(choices ?? {})) {
    $(choice).replaceChildren(...values.map((value) => new Option(title(value), value, false, value === status?.[choice])));
  }
}

for (const choice of ["units", "lang"]) {
  $(choice).onchange = ({ target }) => ask(choice, { value: target.value }).catch(complain);
}

$("add").onsubmit = (event) => {
  event.preventDefault();
  ask("words", { name: $("name").value, sounds_like: $("sounds-like").value }).then(({ name, said }) => {
    answer(say("Added {}, said as {}", name, said));
    $("add").reset();
  }, complain);
};

$("save").onclick = () => {
  const text = [...transcript, $("open").textContent].filter(Boolean).join("\n") + "\n";
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/plain;charset=utf-8" }));
  link.download = `captions-${new Date().toLocaleDateString("sv")}.txt`;
  link.click();
};

follow(showMessage, showCutOff);
keepAwake($("awake"));
// These come last, since a browser that blocks storage throws here.
setLook(JSON.parse(localStorage.getItem("look")));
setLanguage(JSON.parse(localStorage.getItem("language")) ?? { table: {} });

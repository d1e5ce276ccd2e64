"use strict";

// Nobody looks at a new question and answers it faster than this, so a quicker input is the echo of the last one.
const AFTER_INPUT_MS = 500;
const AFTER_SHOWING_MS = 250;
const RETRY_MS = 1500;

const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");
const address = (path) => `/${path}${location.search}`;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// The name is in storage only between leaving and reloading, so a duplicated tab gets one of its own.
const tab = sessionStorage.tab ?? crypto.randomUUID();
addEventListener("pageshow", () => sessionStorage.removeItem("tab"));
addEventListener("pagehide", () => sessionStorage.setItem("tab", tab));

let question = null;
let pictures = new Map();
let running = null; // the action under way, until its outcome has been on the screen long enough to be seen
let turns = 0;
let lastKey;
let samePicture = false; // the new question is on the screen, about a picture that has been seen
let undoNext = false;
let lastUndo = -Infinity;
let unsaved = ""; // stands until the next answer
let decided = false;
let retry;

// Children that are strings become text, so no name is ever read as HTML.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function warn(text) {
  if (byId("problem").textContent !== text) byId("problem").textContent = text;
}

async function send(action, message = {}) {
  clearTimeout(retry);
  const turn = ++turns;
  running = action;
  samePicture = false;
  main.ariaBusy = true;
  const settled = pause(action === "show" ? 0 : AFTER_INPUT_MS);
  if (action !== "show") warn((unsaved = ""));
  const asked = question;
  try {
    const reply = await fetch(address(action), {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ tab, ...message }),
    });
    if (!reply.ok) throw new Error(await reply.text());
    await show(await reply.json());
    samePicture = action === "answer" && !undoNext && question?.key === asked.key;
  } catch (error) {
    const stopped = "evenlens is not answering. Start the same command again, and this page will carry on.";
    if (action !== "show") {
      byId("message").textContent = "";
      unsaved = action === "undo" ? "That may not be undone." : `“${message.label}” may not be saved.`;
    }
    warn(`${unsaved} ${error instanceof TypeError ? stopped : error.message}`.trim());
    retry = setTimeout(refresh, RETRY_MS);
  }
  const same = action === "show" && asked?.key === question?.key && asked?.column === question?.column;
  await Promise.all([settled, pause(same ? 0 : AFTER_SHOWING_MS)]);
  if (turn !== turns) return;
  running = null;
  if (undoNext) {
    undoNext = false;
    send("undo");
  } else {
    main.ariaBusy = false;
  }
}

function refresh() {
  if (decided) return;
  if (running) retry = setTimeout(refresh, RETRY_MS);
  else send("show");
}

// Another key for the next question about the same picture is no echo, however soon it comes.
function answer(label, repeated, key) {
  byId("question").focus({ preventScroll: true }); // or Space would press the same button again
  const deliberate = samePicture && !undoNext && key && lastKey && key !== lastKey;
  if ((running && !deliberate) || repeated) {
    warn((unsaved = `“${label}” was not saved: it came before this question could be seen.`));
  } else if (question) {
    lastKey = key;
    send("answer", { key: question.key, column: question.column, label });
  }
}

function undo(repeated) {
  byId("question").focus({ preventScroll: true });
  if (decided) return;
  if (repeated || undoNext || performance.now() - lastUndo < AFTER_INPUT_MS) {
    return warn((unsaved = "Undo came twice at once, and counts once."));
  }
  lastUndo = performance.now();
  if (!running) return send("undo");
  undoNext = true;
  byId("message").textContent = "Undoing…";
}

function load(key) {
  const picture = element("img", { alt: "The picture that the question is about", src: address(`pictures/${key}`) });
  return picture.decode().then(() => picture, () => null);
}

async function show(view) {
  const asked = view.question;
  if (view.message && !undoNext) byId("message").textContent = view.message;
  const wanted = [asked?.picture, ...view.ahead].filter(Boolean);
  pictures = new Map(wanted.map((key) => [key, pictures.get(key) ?? load(key)]));
  if (asked?.picture !== question?.picture) {
    // The old question goes at once, so that nothing can be answered about a picture that is not there.
    question = null;
    byId("stage").replaceChildren();
    byId("file").open = false; // a name such as woman/1.jpg would suggest an answer
    if (asked?.picture) {
      const picture = (await pictures.get(asked.picture)) ?? (await load(asked.picture));
      if (!picture) throw new Error("The next picture did not load.");
      byId("stage").replaceChildren(picture);
    }
  }
  question = asked;
  decided = view.status.decided;
  showChoices(asked?.choices ?? []);
  const idle = view.waits ? "Waiting for the pictures…" : decided ? "No questions are left." : "No pictures are left.";
  byId("question").textContent = asked?.text ?? idle;
  byId("name").textContent = asked?.name ?? "";
  byId("file").hidden = !asked;
  main.classList.toggle("finished", !asked && !view.waits);
  main.classList.toggle("decided", decided);
  warn(`${unsaved} ${view.warning}`.trim());
  if (view.waits) retry = setTimeout(refresh, RETRY_MS);
  showStatus(view);
}

function showChoices(choices) {
  const row = byId("choices");
  if (row.dataset.shown === JSON.stringify(choices)) return;
  row.dataset.shown = JSON.stringify(choices);
  row.replaceChildren(
    ...choices.map(([key, label]) =>
      element(
        "button",
        { type: "button", ariaKeyShortcuts: key, onclick: (event) => answer(label, event.detail > 1) },
        element("kbd", {}, key),
        " ",
        element("bdi", {}, label),
      ),
    ),
  );
}

function showStatus({ status, notes, unreadable }) {
  const parts = status.progress.flatMap(({ heading, bars, note }) => [
    element("h2", {}, heading),
    ...bars.map(([name, count, goal]) =>
      element(
        "label",
        {},
        element("bdi", {}, name),
        element("progress", { max: goal, value: count }),
        element("span", {}, `${count} of ${goal}`),
      ),
    ),
    element("p", { className: "note" }, note),
  ]);
  const lines = [...status.lines, ...(unreadable ? [`Pictures that can't be read: ${unreadable}.`] : [])];
  byId("progress").replaceChildren(
    ...notes.map((note) => element("p", { className: "alarm" }, note)),
    ...parts,
    ...lines.map((line) => element("p", { className: "note" }, line)),
  );
  const ending = status.ending.map((line) => element("p", {}, line));
  if (status.next) ending.push(element("p", {}, "Next:"), element("pre", {}, status.next));
  // Filling a live region again would have a screen reader repeat it after each answer.
  if (ending.map((part) => part.textContent).join("") !== byId("ending").textContent) {
    byId("ending").replaceChildren(...ending);
  }
}

document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const choice = JSON.parse(byId("choices").dataset.shown ?? "[]").find(([shortcut]) => shortcut === key);
  if (choice) answer(choice[1], false, key);
  else if (key === "u" || key === "backspace") undo(false);
  else if (key !== " " || event.target !== byId("question")) return;
  event.preventDefault();
});
byId("undo").onclick = (event) => undo(event.detail > 1);
addEventListener("focus", refresh); // the user may be back from a spreadsheet
send("show");

// Sends forms to the JSON API, and keeps the front page live.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const notice = document.getElementById("notice");
notice.onclick = () => { notice.hidden = true; };

function tell(text) {
  Object.assign(notice, { textContent: text ?? "", hidden: !text });
}

async function ask(url, options) {
  const response = await fetch(url, options);
  if (response.status === 401 || response.redirected) location.assign("/login");
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).detail ?? response.statusText);
  return response;
}

function valuesOf(form) {
  const values = {};
  for (const field of all("[name]:enabled", form)) {
    const { name, type, value } = field, numbers = value.match(/\d+/g)?.map(Number);
    if (type === "checkbox" && field.hasAttribute("value")) values[name] = [...values[name] ?? [], ...field.checked ? numbers : []];
    else if (type === "checkbox") values[name] = field.checked;
    else if (!value.trim()) continue;
    else if (type === "datetime-local") values[name] = new Date(value).toISOString();
    else if (field.dataset.type === "json") values[name] = JSON.parse(value);
    else if (field.dataset.type === "numbers") values[name] = numbers;
    else if (field.dataset.type === "range") values[name] = [numbers[0], numbers.at(-1)];
    else values[name] = type === "number" ? Number(value) : value;
  }
  return values;
}

document.addEventListener("submit", async (event) => {
  const form = event.target, button = form.querySelector("button");
  if (!form.dataset.api) return;
  event.preventDefault();
  if (form.dataset.ask && !confirm(form.dataset.ask)) return;
  const [method, url] = form.dataset.api.split(" ");
  const content = form.querySelector("[type=file]") ? { body: new FormData(form) }
    : { body: JSON.stringify(valuesOf(form)), headers: { "Content-Type": "application/json" } };
  button.disabled = true;
  try {
    const response = await ask(url, { method, ...content });
    if (form.dataset.then) location.assign(form.dataset.then);
    tell(response.status === 200 ? (await response.json()).message : null);
  } catch (error) {
    tell(error.message);
  }
  button.disabled = false;
});

document.querySelector("[name=kind]")?.addEventListener("change", ({ target }) => {
  for (const label of all("[data-kind]"))
    label.hidden = label.querySelector("input").disabled = !label.dataset.kind.includes(target.value);
});
document.getElementById("print")?.addEventListener("click", () => print());

const MOODS = { offline: "offline", halted: "halted", paused: "paused", idle: "idle", finished: "idle", cancelled: "idle", failed: "idle" };

function showRobot(card, { status, halted }) {
  const state = halted ? "halted" : status.state, mood = MOODS[state] ?? "running";
  const busy = mood === "running" || mood === "paused", done = status.stops_done + status.stops_failed;
  const badge = card.querySelector(".state"), left = status.seconds_left;
  badge.textContent = state;
  badge.className = `badge state ${{ running: state === "waiting" ? "waiting" : "good", paused: "waiting", halted: "bad" }[mood] ?? (state === "failed" ? "bad" : "")}`;
  card.querySelector(".reason").textContent = [
    status.stops && `${status.stops_done} of ${status.stops} stops done`,
    status.stops_failed && `${status.stops_failed} missed`,
    busy && left && `about ${left < 90 ? `${Math.ceil(left / 5) * 5} s` : `${Math.round(left / 60)} min`} left`,
    status.stop,
    status.reason,
  ].filter(Boolean).join(" · ");
  Object.assign(card.querySelector("progress"), { hidden: !busy, max: status.stops || 1, value: done });
  for (const form of all("[data-when]", card)) form.hidden = !form.dataset.when.includes(mood);
}

function liveFrontPage(trait) {
  const map = window.plantMap = new PlantMap((plant) => location.assign(`/plant?id=${encodeURIComponent(plant)}`));
  let shown = null, loading = false;

  async function showPlants() {
    const chosen = trait.value, alertsOnly = chosen === "alerts";
    const data = await (await ask(`/api/map?trait=${encodeURIComponent(alertsOnly ? "fresh_weight" : chosen)}`)).json();
    if (chosen === trait.value) map.show(data, alertsOnly);
    return data.revision;
  }

  async function showResults() {
    loading = true;
    try {
      shown = await showPlants();
      // The server made these parts, with everything that users typed escaped.
      for (const part of all("[data-part]")) part.innerHTML = await (await ask(part.dataset.part)).text();
    } catch (error) {
      tell(error.message);
    }
    setTimeout(() => { loading = false; }, 2000);
  }

  async function poll() {
    const live = await ask("/api/robots").then((response) => response.json()).catch(() => null);
    const lost = { status: { state: "offline", reason: "the console does not answer" } };
    for (const card of all("[data-robot]")) showRobot(card, live?.robots[card.dataset.robot] ?? lost);
    map.showRobots(Object.values(live?.robots ?? {}).map((robot) => robot.pose).filter(Boolean));
    if (live && live.revision !== shown && !loading) showResults();
    setTimeout(poll, 500);
  }

  trait.onchange = () => showPlants().catch((error) => tell(error.message));
  showResults();
  poll();
}

if (document.getElementById("trait")) liveFrontPage(document.getElementById("trait"));

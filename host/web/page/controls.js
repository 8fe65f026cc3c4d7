// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The header, the buttons and the keys.
import { splitOf } from "gator/charts";
import { byId, element } from "gator/dom";
import { duration, instant } from "gator/format";
import { Theme } from "gator/theme";

/** @typedef {import("gator/view").View} View */

const ZOOM = 1.6;

/**
 * Moves an end of the selection by a twentieth of the view; at first it is the middle fifth.
 * @param {View} view
 * @param {number} from
 * @param {number} to
 */
function nudge(view, from, to) {
	const step = view.width / 20;
	const old = view.selection;
	if (!old)
		view.select(view.shown.from + 8 * step, view.shown.from + 12 * step);
	else if (old.to + to * step > old.from + from * step)
		view.select(old.from + from * step, old.to + to * step);
}

/**
 * The actions, by the id of a button, with their keys.
 * @param {View} view
 * @returns {[id: string, keys: string[], action: () => void][]}
 */
function actionsOf(view) {
	const help = /** @type {HTMLDialogElement} */ (byId("keys"));
	return [
		["zoom-in", ["+", "=", "w"], () => view.zoom(1 / ZOOM)],
		["zoom-out", ["-", "s"], () => view.zoom(ZOOM)],
		["zoom-all", ["0"], () => view.showAll()],
		["zoom-selection", ["z"], () => view.zoomToSelection()],
		["", ["ArrowLeft", "a"], () => view.pan(-view.width / 5)],
		["", ["ArrowRight", "d"], () => view.pan(view.width / 5)],
		["", ["Shift ArrowLeft"], () => nudge(view, -1, -1)],
		["", ["Shift ArrowRight"], () => nudge(view, 1, 1)],
		["", ["["], () => nudge(view, 0, -1)],
		["", ["]"], () => nudge(view, 0, 1)],
		["", ["Escape"], () => view.choose({ selection: null, scope: {}, search: "" })],
		["", ["/"], () => byId("search").focus()],
		["scope", [], () => view.choose({ scope: {} })],
		["pause", ["p"], () => view.follow(view.live && !view.following)],
		["theme", ["t"], () => view.choose({ theme: new Theme(!view.theme.dark) })],
		["help", ["?"], () => help.showModal()],
	];
}

/**
 * Leaves the text alone if it is the same, so that it can be selected on a live page.
 * @param {string} id
 * @param {string[]} items
 */
function setList(id, items) {
	const list = byId(id);
	if (list.textContent !== items.join(""))
		list.replaceChildren(...items.map(item => element("li", "", item)));
}

/** @param {View} view */
export function addControls(view) {
	const search = /** @type {HTMLInputElement} */ (byId("search"));
	const split = /** @type {HTMLSelectElement} */ (byId("split"));
	const actions = actionsOf(view);

	for (const [id, , action] of actions)
		if (id)
			byId(id).addEventListener("click", action);
	addEventListener("keydown", event => {
		if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey ||
		    document.querySelector("dialog[open]"))
			return;
		if (event.target === search || event.target === split) {
			if (event.key === "Escape") {
				view.choose({ search: "" });
				byId("timeline").focus();
			}
			return;
		}
		const key = (event.shiftKey && event.key.length > 1 ? "Shift " : "") + event.key;
		const action = actions.find(([, keys]) => keys.includes(key))?.[2];
		if (action) {
			event.preventDefault();
			action();
		}
	});
	search.addEventListener("input", () => view.choose({ search: search.value }));
	split.addEventListener("change", () => view.choose({ split: split.value }));
	matchMedia("(prefers-color-scheme: dark)").addEventListener("change",
		event => view.choose({ theme: new Theme(event.matches) }));

	view.listeners.push(() => {
		const { head } = view.store;
		const step = view.width / 200;
		if (head) {
			document.title = `${head.title} – gator`;
			byId("title").textContent = head.title.replace(/^[^\s']*\//, "");
			byId("title").title = head.title;
			setList("facts", head.facts);
			setList("warnings", head.warnings);
		}
		byId("shown").textContent =
			`${instant(view.shown.from, step)} to ${instant(view.shown.to, step)} (${duration(view.width)})`;
		byId("zoom-selection").toggleAttribute("disabled", !view.selection);
		byId("scope").hidden = !view.scope.label;
		byId("scope").textContent = `${view.scope.label} ×`;
		byId("pause").hidden = !view.live;
		byId("pause").textContent = view.following ? "Pause" : "Follow";
		search.value = view.search;
		split.value = splitOf(view);
	});
}

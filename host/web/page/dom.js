// SPDX-License-Identifier: GPL-2.0-only OR MIT
// All text enters the page through text nodes, so a name is never read as markup.

/** @param {string} id */
export function byId(id) {
	const found = document.getElementById(id);
	if (!found)
		throw new Error(`the page lacks #${id}`);
	return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
	const made = document.createElement(tag);
	made.className = className;
	made.append(...children);
	return made;
}

/**
 * @param {string} className
 * @param {string} text
 * @param {() => void} action
 */
export function button(className, text, action) {
	const made = element("button", className, text);
	made.addEventListener("click", action);
	return made;
}

/** @param {string} colour */
export function swatch(colour) {
	const made = element("i", "swatch");
	made.style.background = colour;
	return made;
}

/**
 * Shows the tooltip beside the pointer, or hides it if there are no lines.
 * @param {MouseEvent} event
 * @param {(Node | string)[][]} lines
 */
export function tooltip(event, lines) {
	const tip = byId("tooltip");
	tip.hidden = !lines.length;
	tip.replaceChildren(...lines.map(line => element("div", "", ...line)));
	const left = Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 6);
	const below = event.clientY + 18;
	const top = below + tip.offsetHeight < innerHeight ? below : below - 28 - tip.offsetHeight;
	tip.style.transform = `translate(${Math.max(left, 0)}px, ${Math.max(top, 0)}px)`;
}

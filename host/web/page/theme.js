// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The colours of what is drawn by script. The style sheet has the rest.

const LINES = {
	light: ["#2563eb", "#d9730d", "#16935b", "#c2379b", "#0e93a6", "#7c4ddb", "#9a8200", "#64748b"],
	dark: ["#6ea8fe", "#f5a25d", "#56d397", "#f08bd3", "#4fd1e3", "#b69cff", "#d9c84f", "#a3b1c6"],
};

/** @param {string} text */
function hash(text) {
	let sum = 0x811c9dc5;
	for (let i = 0; i < text.length; i++)
		sum = Math.imul(sum ^ text.charCodeAt(i), 0x01000193);
	return (sum >>> 8) / 2 ** 24;
}

export class Theme {
	/** @param {boolean} dark */
	constructor(dark) {
		this.dark = dark;
		document.documentElement.dataset.theme = dark ? "dark" : "light";
		const style = getComputedStyle(document.documentElement);
		const colour = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
		this.text = colour("text");
		this.faint = colour("faint");
		this.rule = colour("rule");
		this.loss = colour("loss");
		this.accent = colour("accent");
		this.running = colour("running");
		/** By why the thread left its CPU. */
		this.waits = [colour("asleep"), colour("runnable"), colour("io")];
		this.font = `11px ${style.fontFamily}`;
	}

	/** @param {number} index */
	line(index) {
		const lines = this.dark ? LINES.dark : LINES.light;
		return lines[index % lines.length];
	}

	/**
	 * A background for ordinary text. Close numbers get distant hues, and red is kept for loss.
	 * @param {string | number} name
	 */
	named(name) {
		const hue = 30 + 290 * (typeof name === "string" ? hash(name) : name * 0.382 % 1);
		return this.dark ? `hsl(${hue} 40% 36%)` : `hsl(${hue} 58% 74%)`;
	}

	/** @param {import("gator/tree").Func} func */
	frame(func) {
		const spread = hash(func.name);
		const [hue, saturation] =
			func.kind === "process" || func.kind === "unknown" ? [220, 10] :
			func.kind === "kernel" ? [196 + 22 * spread, 62] :
			func.kind === "inlined" ? [52 + 8 * spread, 58] : [18 + 22 * spread, 86];
		return this.dark ? `hsl(${hue} ${saturation * 0.8}% ${57 + 8 * spread}%)` :
			`hsl(${hue} ${saturation}% ${73 + 7 * spread}%)`;
	}
}

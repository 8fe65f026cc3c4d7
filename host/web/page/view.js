// SPDX-License-Identifier: GPL-2.0-only OR MIT
import { Store } from "gator/store";
import { Theme } from "gator/theme";

/**
 * @typedef {{from: number, to: number}} Range
 * @typedef {{cpu?: number, thread?: string, label?: string}} Scope
 */

const NARROWEST = 1000;
const LIVE_WIDTH = 30e9;
const LIVE_PROFILE = 5e9;

/** What the user has chosen to see. Every change ends in `changed()`, which draws once a frame. */
export class View {
	store = new Store();
	theme = new Theme(matchMedia("(prefers-color-scheme: dark)").matches);
	/** @type {Range} */
	shown = { from: 0, to: LIVE_WIDTH };
	/** @type {Range | null} */
	selection = null;
	/** @type {Scope} */
	scope = {};
	search = "";
	/** "cpu", "cluster", "total", or empty to let the machine's shape decide. */
	split = "";
	live = false;
	/** Whether the view moves on with a live capture. */
	following = false;
	/** @type {(() => void)[]} */
	listeners = [];
	pending = false;

	changed() {
		if (this.pending)
			return;
		this.pending = true;
		requestAnimationFrame(() => {
			this.pending = false;
			for (const listener of this.listeners)
				listener();
		});
	}

	get width() {
		return this.shown.to - this.shown.from;
	}

	/** @returns {Range} */
	get whole() {
		const { from, to } = this.store;
		return { from, to: Math.max(to, from + (this.live ? LIVE_WIDTH : NARROWEST)) };
	}

	/**
	 * The range that the flame graph and the table describe.
	 * @returns {Range}
	 */
	get profiled() {
		if (this.selection)
			return this.selection;
		const to = this.live ? Math.min(this.shown.to, this.store.to) : this.store.to;
		return { from: Math.max(this.store.from, this.live ? to - LIVE_PROFILE : 0), to };
	}

	/**
	 * @param {number} from
	 * @param {number} width
	 */
	show(from, width) {
		const whole = this.whole;
		const fitted = Math.min(Math.max(width, NARROWEST), whole.to - whole.from);
		const wanted = this.following ? this.store.to - fitted : from;
		const start = Math.max(whole.from, Math.min(wanted, whole.to - fitted));
		this.shown = { from: start, to: start + fitted };
		this.changed();
	}

	showAll() {
		this.show(0, Infinity);
	}

	/**
	 * @param {number} factor above 1 to see more
	 * @param {number} [anchor] the time that stays in place
	 */
	zoom(factor, anchor = (this.shown.from + this.shown.to) / 2) {
		const width = Math.max(this.width * factor, NARROWEST);
		this.show(anchor - (anchor - this.shown.from) * width / this.width, width);
	}

	/** @param {number} time */
	pan(time) {
		this.following = false;
		this.show(this.shown.from + time, this.width);
	}

	/**
	 * @param {number} one
	 * @param {number} other
	 */
	select(one, other) {
		const from = Math.max(Math.min(one, other), this.store.from);
		const to = Math.min(Math.max(one, other), this.store.to);
		this.selection = from < to ? { from, to } : null;
		this.following = false;
		this.changed();
	}

	zoomToSelection() {
		if (this.selection)
			this.show(this.selection.from, this.selection.to - this.selection.from);
	}

	/** @param {Partial<Pick<View, "selection" | "scope" | "search" | "split" | "theme">>} choices */
	choose(choices) {
		Object.assign(this, choices);
		this.changed();
	}

	/** @param {boolean} following */
	follow(following) {
		this.following = following;
		if (following)
			this.selection = null;
		this.show(this.shown.from, this.width);
	}
}

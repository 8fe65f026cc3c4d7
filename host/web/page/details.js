// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The lower half of the page: the profile of the selected range.
import { byId } from "gator/dom";
import { Flame } from "gator/flame";
import { duration, instant, integer, percent } from "gator/format";
import { Profile } from "gator/profile";
import { Table } from "gator/table";

/** The timeline stays smooth: a profile may take one part in this many of the page's time. */
const PACE = 4;
/** A live profile that changed more often than this could not be read. */
const FOLLOWING_MS = 250;

export class Details {
	/**
	 * What is on show was made from these.
	 * @type {unknown[]}
	 */
	basis = [];
	timer = 0;
	notBefore = 0;

	/** @param {import("gator/view").View} view */
	constructor(view) {
		this.view = view;
		this.flame = new Flame(view);
		this.table = new Table(view);
		view.listeners.push(() => {
			this.timer ||= setTimeout(() => this.update(), this.notBefore - performance.now());
		});
	}

	/** @private */
	update() {
		const { store, profiled, scope, search, theme } = this.view;
		const basis = [store, profiled.from, profiled.to, scope, search, theme];
		const started = performance.now();
		this.timer = 0;
		if (basis.every((part, i) => part === this.basis[i]))
			return;
		this.basis = basis;

		const profile = new Profile(store, profiled, scope);
		const sought = search.toLowerCase();
		const matches = sought ?
			store.tree.functions.map(func => func.name.toLowerCase().includes(sought)) : null;
		this.flame.show(profile, matches);
		this.table.show(profile, matches);
		this.summarise(profile, matches);
		this.notBefore = started +
			Math.max(PACE * (performance.now() - started), this.view.following ? FOLLOWING_MS : 0);
	}

	/**
	 * @private
	 * @param {Profile} profile
	 * @param {boolean[] | null} matches
	 */
	summarise(profile, matches) {
		const { profiled: { from, to }, selection, live, following, store } = this.view;
		const step = Math.max((to - from) / 200, 1);
		byId("range").textContent =
			following ? `Last ${duration(to - from)}` :
			selection || live ? `${instant(from, step)} to ${instant(to, step)} (${duration(to - from)})` :
			"Whole capture";
		const apart = store.head?.processScope ? "elsewhere" : "idle";
		byId("samples").textContent = `${integer(profile.samples)} samples` +
			(profile.idle ? `, besides ${integer(profile.idle)} ${apart}` : "");
		byId("matched").textContent =
			matches ? `${percent(profile.matching(matches) / (profile.samples || 1))} match` : "";
	}
}

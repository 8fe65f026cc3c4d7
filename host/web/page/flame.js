// SPDX-License-Identifier: GPL-2.0-only OR MIT
// Hands d3-flame-graph only the frames that are wide enough to see.
import { byId, element, tooltip } from "gator/dom";
import { integer, percent } from "gator/format";

/** @typedef {import("gator/profile").Profile} Profile */

const NARROWEST_PIXELS = 3;
const FRAMES_MAX = 2500;
const FRAME_HEIGHT = 18;

export class Flame {
	root = byId("flame");
	/**
	 * The keys of the functions from the root to the frame that fills the width.
	 * @type {string[]}
	 */
	focus = [];
	/** @type {Profile | null} */
	profile = null;
	/** @type {boolean[] | null} */
	matches = null;
	chart = flamegraph()
		.inverted(true)
		.cellHeight(FRAME_HEIGHT)
		.transitionDuration(0)
		.sort(false)
		.label(() => "")
		.setColorMapper(({ data }) => this.colour(data.func))
		.onClick(({ data }) => this.zoomTo(data.node));

	/** @param {import("gator/view").View} view */
	constructor(view) {
		this.view = view;
		this.root.addEventListener("pointermove", event => tooltip(event, this.describe(event)));
		this.root.addEventListener("pointerleave", event => tooltip(event, []));
		this.root.addEventListener("keydown", event => this.walk(event));
		new ResizeObserver(() => this.draw()).observe(this.root);
	}

	/**
	 * @param {Profile} profile
	 * @param {boolean[] | null} matches for each function, during a search
	 */
	show(profile, matches) {
		this.profile = profile;
		this.matches = matches;
		this.draw();
	}

	/**
	 * @private
	 * @param {import("gator/tree").Func} func
	 */
	colour(func) {
		return !this.matches ? this.view.theme.frame(func) :
			this.matches[func.index] ? "var(--match)" : "var(--unmatched)";
	}

	/**
	 * The nodes from the root to the focus, as far as they have samples.
	 * @private
	 * @param {Profile} profile
	 */
	path({ tree, calls }) {
		const path = [0];
		for (const key of this.focus) {
			const func = tree.byKey.get(key);
			const node = func && tree.child(path[path.length - 1], func.index);
			if (!node || !calls[node])
				break;
			path.push(node);
		}
		return path;
	}

	/**
	 * @private
	 * @param {Profile} profile
	 * @param {number} node
	 * @param {number} least samples
	 */
	children({ tree, calls }, node, least) {
		const children = [];
		for (let child = tree.firstChild.values[node]; child; child = tree.nextSibling.values[child])
			if (calls[child] >= least)
				children.push(child);
		return children.sort((a, b) => calls[b] - calls[a] || a - b);
	}

	/**
	 * @private
	 * @param {number} node
	 */
	zoomTo(node) {
		const tree = this.profile?.tree;
		this.focus = [];
		for (let at = node; tree && at; at = tree.parents.values[at])
			this.focus.unshift(tree.functionAt(at).key);
		this.draw();
	}

	/**
	 * The arrows move the focus to the caller, the hottest callee or a neighbour.
	 * @private
	 * @param {KeyboardEvent} event
	 */
	walk(event) {
		if (!this.profile || !event.key.startsWith("Arrow") || event.altKey)
			return;
		const [node, parent = 0] = this.path(this.profile).reverse();
		const siblings = node ? this.children(this.profile, parent, 1) : [];
		const next = event.key === "ArrowUp" ? parent :
			event.key === "ArrowDown" ? this.children(this.profile, node, 1)[0] :
			siblings[siblings.indexOf(node) + (event.key === "ArrowLeft" ? -1 : 1)];
		event.preventDefault();
		this.zoomTo(next ?? node);
	}

	/** @private */
	draw() {
		const { profile } = this;
		if (!profile)
			return;
		const width = Math.max(this.root.clientWidth - 16, 1);
		const path = this.path(profile);
		const focus = path[path.length - 1];
		const samples = profile.calls[focus];
		const least = Math.max(samples * NARROWEST_PIXELS / width, 1);
		/** @returns {FlameFrame} */
		const frame = (/** @type {number} */ node, /** @type {number} */ depth) => {
			const func = profile.tree.functionAt(node);
			const value = Math.min(profile.calls[node], samples);
			return { name: func.name, value, children: [], func, node, depth };
		};
		const frames = path.map(frame);
		frames.slice(1).forEach((child, i) => frames[i].children.push(child));
		for (let i = path.length - 1; i < frames.length && frames.length < FRAMES_MAX; i++) {
			const { node, depth } = frames[i];
			frames[i].children = this.children(profile, node, least).map(child => frame(child, depth + 1));
			frames.push(...frames[i].children);
		}

		this.root.replaceChildren();
		if (!samples) {
			this.root.append(element("p", "empty", "No samples of running code in this range"));
			return;
		}
		this.chart.width(width).height((frames[frames.length - 1].depth + 1) * FRAME_HEIGHT);
		d3.select(this.root).datum(frames[0]).call(this.chart);
		// The library leaves widths and names to a transition, which would show as a flicker.
		for (const box of this.root.querySelectorAll("g")) {
			box.querySelector("rect")?.setAttribute("width", box.getAttribute("width") ?? "");
			box.querySelector("div")?.append(box.getAttribute("name") ?? "");
		}
	}

	/**
	 * @private
	 * @param {PointerEvent} event
	 */
	describe(event) {
		const frame = /** @type {Element} */ (event.target).closest("g");
		if (!frame || !this.profile)
			return [];
		const { func, node } = d3.select(frame).datum().data;
		const samples = this.profile.calls[node];
		return [
			[element("b", "", func.name)],
			[element("small", "", func.library + (func.kind === "inlined" ? ", inlined" : ""))],
			[`${integer(samples)} samples, ${percent(samples / this.profile.samples)}`]];
	}
}

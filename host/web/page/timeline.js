// SPDX-License-Identifier: GPL-2.0-only OR MIT
// Arranges the rows, draws those in sight, and turns the pointer into changes of the view.
import { chartRow, chartsOf, rulerRow, splitOf } from "gator/charts";
import { button, byId, element, swatch, tooltip } from "gator/dom";
import { instant, integer } from "gator/format";
import { cpuRow, noteRow, threadRow, WAITS } from "gator/lanes";

/**
 * @typedef {object} Row
 * @property {HTMLElement} label
 * @property {HTMLElement} plot
 * @property {(width: number) => void} draw
 * @property {(time: number, pixel: number) => (Node | string)[][]} describe lines for the tooltip
 * @property {() => void} [destroy]
 *
 * @typedef {{key: string, make: () => Row}} Plan a row is kept for as long as its key is
 */

const LANES_AT_FIRST = 12;
const DRAG_PIXELS = 3;

export class Timeline {
	root = byId("timeline");
	/** @type {Map<string, Row & {line: HTMLElement}>} */
	rows = new Map();
	limits = { threads: LANES_AT_FIRST, lanes: LANES_AT_FIRST };
	/**
	 * What the rows were made from.
	 * @type {unknown[]}
	 */
	basis = [];
	/** @type {{x: number, time: number, pans: boolean} | null} */
	drag = null;

	/** @param {import("gator/view").View} view */
	constructor(view) {
		this.view = view;
		view.listeners.push(() => this.draw());
		new ResizeObserver(() => view.changed()).observe(this.root);
		this.root.addEventListener("scroll", () => view.changed());
		this.root.addEventListener("pointerdown", event => this.press(event));
		this.root.addEventListener("pointermove", event => this.move(event));
		this.root.addEventListener("pointerup", event => this.release(event));
		this.root.addEventListener("pointercancel", () => this.drag = null);
		this.root.addEventListener("pointerleave", event => this.hover(event, undefined));
		this.root.addEventListener("wheel", event => this.wheel(event), { passive: false });
	}

	/**
	 * @private
	 * @param {string} key
	 * @param {() => (Node | string)[]} title
	 * @param {() => Node[]} [legend]
	 * @returns {Plan}
	 */
	heading(key, title, legend = () => []) {
		return {
			key,
			make: () => ({
				label: element("div", "label heading", ...title()),
				plot: element("div", "heading legend", ...legend()),
				draw() {},
				describe: () => [],
			}),
		};
	}

	/**
	 * Cuts a long list short, and offers the rest.
	 * @private
	 * @param {"threads" | "lanes"} what
	 * @param {Plan[]} plans
	 */
	limited(what, plans) {
		const rest = plans.length - this.limits[what];
		if (rest <= 0)
			return plans;
		const more = () => {
			this.limits[what] *= 4;
			this.basis[2] = null;
			this.view.changed();
		};
		return [...plans.slice(0, -rest), this.heading(`more ${what} ${rest}`,
			() => [button("link", `${integer(rest)} more ${what}…`, more)])];
	}

	/** @private @returns {Plan[]} */
	plan() {
		const { view } = this;
		const { store, theme } = view;
		const charts = chartsOf(view);
		const chartPlans = (/** @type {boolean} */ loss) => charts.filter(chart => chart.loss === loss)
			.map(chart => ({
				key: JSON.stringify([chart, splitOf(view), [...store.metrics.values()].map(m => m.lines.size)]),
				make: () => chartRow(view, chart),
			}));
		const section = (/** @type {Plan} */ heading, /** @type {Plan[]} */ plans) =>
			plans.length ? [heading, ...plans] : [];
		const titled = (/** @type {string} */ title, /** @type {() => Node[]} */ legend = () => []) =>
			this.heading(title, () => [title], legend);
		const estimated = store.head?.runsEstimated ? ", estimated" : "";
		const threads = store.threads.filter(thread => thread.runs.length)
			.sort((a, b) => b.runs.sums.last - a.runs.sums.last);
		return [
			{ key: "ruler", make: () => rulerRow(view) },
			...chartPlans(true),
			...this.limited("lanes", [...store.notes].map(([lane, notes]) =>
				({ key: `lane ${lane}`, make: () => noteRow(view, lane, notes) }))),
			...section(titled(`CPUs${estimated}`), store.sortedCpus().map(cpu =>
				({ key: `cpu ${cpu.number} ${cpu.core}`, make: () => cpuRow(view, cpu) }))),
			...section(titled("Counters"), chartPlans(false)),
			...section(titled(`Threads${estimated}`, () => [
				element("span", "", swatch(theme.running), "running"),
				...WAITS.map((wait, i) => element("span", "", swatch(theme.waits[i]), wait)),
			]), this.limited("threads", threads.map(thread =>
				({ key: `thread ${thread.key}`, make: () => threadRow(view, thread) })))),
		];
	}

	/** @private */
	arrange() {
		const { store, theme, split } = this.view;
		const basis = [store, theme, store.head, split];
		if (basis.every((part, i) => part === this.basis[i]))
			return;
		const plans = this.plan();
		const kept = new Set(store === this.basis[0] && theme === this.basis[1] ? plans.map(plan => plan.key) : []);
		const scrolled = this.root.scrollTop;
		this.basis = basis;
		for (const [key, row] of this.rows) {
			if (kept.has(key))
				continue;
			row.destroy?.();
			row.line.remove();
			this.rows.delete(key);
		}
		const list = byId("rows");
		plans.forEach(({ key, make }, i) => {
			let row = this.rows.get(key);
			if (!row) {
				const made = make();
				this.rows.set(key, row = { ...made, line: element("div", "row", made.label, made.plot) });
			}
			if (list.children[i] !== row.line)
				list.insertBefore(row.line, list.children[i] ?? null);
		});
		this.root.scrollTop = scrolled;
	}

	/** @private */
	draw() {
		this.arrange();
		const { shown, width, selection } = this.view;
		const frame = this.root.getBoundingClientRect();
		const pixels = Math.max(byId("overlay").clientWidth, 1);
		const inSight = [...this.rows.values()].filter(row => {
			const place = row.line.getBoundingClientRect();
			return place.bottom > frame.top && place.top < frame.bottom;
		});
		for (const row of inSight)
			row.draw(pixels);

		const band = byId("selection");
		const place = (/** @type {number} */ time) => Math.min(Math.max((time - shown.from) / width, -0.1), 1.1);
		band.hidden = !selection;
		if (selection) {
			band.style.left = `${100 * place(selection.from)}%`;
			band.style.right = `${100 - 100 * place(selection.to)}%`;
		}
	}

	/**
	 * @private
	 * @param {MouseEvent} event
	 */
	locate(event) {
		const frame = byId("overlay").getBoundingClientRect();
		const x = event.clientX - frame.left;
		const pixel = this.view.width / frame.width;
		return { x, pixel, time: this.view.shown.from + x * pixel, inside: x >= 0 && x <= frame.width };
	}

	/**
	 * @private
	 * @param {PointerEvent} event
	 */
	press(event) {
		const { x, time, inside } = this.locate(event);
		if (!inside || event.button > 1)
			return;
		this.drag = { x, time, pans: event.shiftKey || event.button === 1 };
		this.root.setPointerCapture(event.pointerId);
	}

	/**
	 * @private
	 * @param {PointerEvent} event
	 */
	move(event) {
		const { x, time, inside } = this.locate(event);
		if (this.drag?.pans)
			this.view.pan(this.drag.time - time);
		else if (this.drag && Math.abs(x - this.drag.x) >= DRAG_PIXELS)
			this.view.select(this.drag.time, time);
		const target = /** @type {Node} */ (event.target);
		this.hover(event, inside ? [...this.rows.values()].find(row => row.line.contains(target)) : undefined);
	}

	/**
	 * @private
	 * @param {PointerEvent} event
	 */
	release(event) {
		if (this.drag && !this.drag.pans && Math.abs(this.locate(event).x - this.drag.x) < DRAG_PIXELS)
			this.view.choose({ selection: null });
		this.drag = null;
	}

	/**
	 * @private
	 * @param {PointerEvent} event
	 * @param {Row | undefined} row
	 */
	hover(event, row) {
		const { x, time, pixel } = this.locate(event);
		const cursor = byId("cursor");
		cursor.hidden = !row;
		cursor.style.transform = `translateX(${x}px)`;
		tooltip(event, row && time <= this.view.store.to ?
			[[element("small", "", instant(time, pixel))], ...row.describe(time, pixel)] : []);
	}

	/**
	 * The plain wheel scrolls the rows, except over the ruler.
	 * @private
	 * @param {WheelEvent} event
	 */
	wheel(event) {
		const { time, pixel, inside } = this.locate(event);
		const sideways = event.shiftKey ? event.deltaX || event.deltaY :
			Math.abs(event.deltaX) > Math.abs(event.deltaY) ? event.deltaX : 0;
		const onRuler = this.rows.get("ruler")?.line.contains(/** @type {Node} */ (event.target));
		if (!inside || !(sideways || event.ctrlKey || event.metaKey || onRuler))
			return;
		event.preventDefault();
		if (sideways)
			this.view.pan(sideways * pixel);
		else
			this.view.zoom(Math.exp(Math.min(Math.max(event.deltaY, -50), 50) / 150), time);
	}
}

// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The timeline's rows of CPUs, threads and annotations. Drawing costs by pixels, not by events.
import { button, element, swatch } from "gator/dom";
import { duration, percent } from "gator/format";

/**
 * @typedef {import("gator/view").View} View
 * @typedef {import("gator/spans").Spans} Spans
 * @typedef {import("gator/timeline").Row} Row
 * @typedef {import("gator/chunk").Note} Note
 */

const HEIGHT = 22;
const MARGIN = 2;
const BAR = HEIGHT - 2 * MARGIN;
const WAIT_PIXELS = 3;
const NOTES_DESCRIBED = 8;
export const WAITS = ["asleep", "waiting for a CPU", "waiting for I/O"];

/** A lane's canvas, addressed in time. */
class Painter {
	canvas = element("canvas", "plot");
	context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
	width = 0;

	/** @param {View} view */
	constructor(view) {
		this.view = view;
		this.canvas.width = 0;
		this.canvas.style.height = `${HEIGHT}px`;
	}

	/** @param {number} width */
	clear(width) {
		this.width = width;
		if (this.canvas.width !== Math.round(width * devicePixelRatio)) {
			this.canvas.width = Math.round(width * devicePixelRatio);
			this.canvas.height = Math.round(HEIGHT * devicePixelRatio);
		}
		this.context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
		this.context.clearRect(0, 0, width, HEIGHT);
		this.context.font = this.view.theme.font;
		this.context.textBaseline = "middle";
	}

	/** @param {number} time */
	x(time) {
		const x = (time - this.view.shown.from) / this.view.width * this.width;
		return Math.min(Math.max(x, -1), this.width + 1);
	}

	/** @param {number} x */
	time(x) {
		return this.view.shown.from + x * this.view.width / this.width;
	}

	/**
	 * @param {string} colour
	 * @param {number} x
	 * @param {number} width
	 * @param {number} top
	 * @param {number} height
	 */
	box(colour, x, width, top = MARGIN, height = BAR) {
		this.context.fillStyle = colour;
		this.context.fillRect(x, top, width, height);
	}

	/**
	 * Writes as much of `text` as fits.
	 * @param {string} text
	 * @param {number} x
	 * @param {number} width
	 */
	caption(text, x, width) {
		if (width < 28 || !text)
			return;
		const fits = Math.floor(text.length * (width - 8) / this.context.measureText(text).width);
		this.context.fillStyle = this.view.theme.text;
		this.context.fillText(fits < text.length ? `${text.slice(0, Math.max(fits - 1, 0))}…` : text,
			x + 4, HEIGHT / 2 + 0.5, width - 6);
	}

	/**
	 * In each pixel, the height is the share of time covered, and the colour is that of the span
	 * in the middle of the covered time.
	 * @param {Spans} spans
	 * @param {(tag: number) => string} colour
	 * @param {(tag: number) => string} [name]
	 */
	spans(spans, colour, name) {
		const pixel = this.view.width / this.width;
		let before = spans.before(this.time(0));
		for (let x = 0; x < this.width; x++) {
			let after = spans.before(this.time(x + 1));
			if (after > before) {
				const index = Math.min(spans.sums.find((before + after) / 2), spans.length - 1);
				const tag = spans.tags.values[index];
				const whole = Math.floor(this.x(spans.ends.values[index])) - x;
				if (whole > 1 && after - before > 0.999 * pixel) {
					this.box(colour(tag), x, whole);
					this.caption(name?.(tag) ?? "", x, whole);
					x += whole - 1;
					after = spans.before(this.time(x + 1));
				} else {
					const height = Math.max(Math.round(BAR * (after - before) / pixel), 2);
					this.box(colour(tag), x, 1, MARGIN + BAR - height, height);
				}
			}
			before = after;
		}
	}
}

/**
 * A label that limits the profile to its CPU or thread.
 * @param {View} view
 * @param {import("gator/view").Scope} scope
 * @param {string} name
 * @param {string} detail
 * @param {Spans} runs
 */
function scopeLabel(view, scope, name, detail, runs) {
	const share = element("span", "share");
	const chosen = () => view.scope.cpu === scope.cpu && view.scope.thread === scope.thread;
	const label = button("label", "", () => view.choose({ scope: chosen() ? {} : scope }));
	label.append(element("span", "name", name, element("small", "", detail)), share);
	label.title = `Profile only ${scope.label}`;
	return {
		label,
		update() {
			const { from, to } = view.profiled;
			const busy = to > from ? percent((runs.before(to) - runs.before(from)) / (to - from)) : "";
			if (share.textContent !== busy)
				share.textContent = busy;
			label.ariaPressed = String(chosen());
		},
	};
}

/** @param {import("gator/store").Thread} thread */
function threadName(thread) {
	const process = thread.tid === thread.pid ? "" : ` in ${thread.process} ${thread.pid}`;
	return `${thread.name} ${thread.tid}${process}`;
}

/**
 * @param {Spans} spans
 * @param {number} index
 */
function lengthOf(spans, index) {
	return duration(spans.ends.values[index] - spans.starts.values[index]);
}

/**
 * @param {View} view
 * @param {import("gator/store").Cpu} cpu
 * @returns {Row}
 */
export function cpuRow(view, cpu) {
	const painter = new Painter(view);
	const name = `CPU ${cpu.number}`;
	const { label, update } = scopeLabel(view, { cpu: cpu.number, label: name }, name,
		cpu.core === "CPU" ? "" : cpu.core, cpu.runs);
	const { threads } = view.store;
	/** @type {string[]} */
	const colours = [];
	const colour = (/** @type {number} */ tag) => colours[tag] ??= view.theme.named(threads[tag].tid);
	return {
		label,
		plot: painter.canvas,
		draw(width) {
			update();
			painter.clear(width);
			painter.spans(cpu.runs, colour, tag => threads[tag].name);
			painter.spans(cpu.gaps, () => view.theme.loss);
		},
		describe(time, pixel) {
			if (cpu.gaps.at(time) >= 0)
				return [["Records were lost here"]];
			const run = cpu.runs.at(time);
			const busy = (cpu.runs.before(time + pixel) - cpu.runs.before(time)) / pixel;
			const tag = cpu.runs.tags.values[run];
			return [
				run < 0 ? [view.store.head?.processScope ? "Idle, or another process" : "Idle"] :
					[swatch(colour(tag)), `${threadName(threads[tag])} ran for ${lengthOf(cpu.runs, run)}`],
				[`${percent(busy)} busy in this ${duration(pixel)}`]];
		},
	};
}

/**
 * Why a thread was off its CPU at `time`, as an index in WAITS or beyond; and for how long.
 * @param {Spans} runs
 * @param {number} time
 */
function waitAt(runs, time) {
	const next = runs.ends.find(time);
	if (!next || next === runs.length || runs.starts.values[next] <= time)
		return { reason: WAITS.length, start: time, end: time };
	return { reason: runs.tags.values[next - 1], start: runs.ends.values[next - 1], end: runs.starts.values[next] };
}

/**
 * @param {View} view
 * @param {import("gator/store").Thread} thread
 * @returns {Row}
 */
export function threadRow(view, thread) {
	const painter = new Painter(view);
	const { runs } = thread;
	const { label, update } = scopeLabel(view, { thread: thread.key, label: threadName(thread) },
		thread.name, String(thread.tid), runs);
	return {
		label,
		plot: painter.canvas,
		draw(width) {
			update();
			painter.clear(width);
			for (let x = 0; x < width; x++) {
				const wait = waitAt(runs, painter.time(x + 0.5));
				const pixels = Math.max(Math.round(painter.x(wait.end)) - x, WAIT_PIXELS);
				if (wait.reason < WAITS.length)
					painter.box(view.theme.waits[wait.reason], x, pixels, HEIGHT / 2 - 3, 6);
				x += pixels - 1;
			}
			painter.spans(runs, () => view.theme.running);
		},
		describe(time) {
			const run = runs.at(time);
			const wait = waitAt(runs, time);
			const state = run >= 0 ? `Running for ${lengthOf(runs, run)}` :
				wait.reason < WAITS.length ? `Off the CPU for ${duration(wait.end - wait.start)}, ${WAITS[wait.reason]}` :
				"Not running";
			return [[element("b", "", threadName(thread))], [state]];
		},
	};
}

/**
 * @param {View} view
 * @param {string} lane
 * @param {Map<string, Note>} notes
 * @returns {Row}
 */
export function noteRow(view, lane, notes) {
	const painter = new Painter(view);
	const label = element("div", "label", element("span", "name", lane));
	const within = (/** @type {number} */ from, /** @type {number} */ to) =>
		[...notes.values()].filter(note => note.end >= from && note.start <= to);
	const colour = (/** @type {Note} */ note) =>
		note.colour >= 0 ? `#${note.colour.toString(16).padStart(6, "0")}${note.instant ? "" : "66"}` :
		note.instant ? view.theme.accent : view.theme.named(note.text);
	label.title = lane;
	painter.canvas.setAttribute("role", "img");
	return {
		label,
		plot: painter.canvas,
		draw(width) {
			const shown = within(view.shown.from, view.shown.to).sort((a, b) => a.start - b.start);
			let drawn = -Infinity;
			painter.clear(width);
			shown.forEach((note, i) => {
				const x = painter.x(note.start);
				const next = i + 1 < shown.length ? painter.x(shown[i + 1].start) : width;
				const end = painter.x(note.end);
				if (end < drawn + 1 && next < x + 1)
					return;
				drawn = end;
				painter.box(colour(note), x, note.instant ? 2 : Math.max(end - x - 1, 1));
				painter.caption(note.text, x + 1, (note.instant ? next : Math.min(end, next)) - x);
			});
			painter.canvas.setAttribute("aria-label",
				shown.slice(-NOTES_DESCRIBED).map(note => note.text).join(", "));
		},
		describe: (time, pixel) => within(time - 3 * pixel, time + 3 * pixel).slice(0, NOTES_DESCRIBED)
			.map(note => [swatch(colour(note)), element("b", "", note.text),
				`  ${note.instant ? "" : `${duration(note.end - note.start)}, `}${note.thread}`]),
	};
}

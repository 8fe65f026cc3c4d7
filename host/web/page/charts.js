// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The timeline's rows that uPlot draws: the ruler and the counters.
import { intern } from "gator/column";
import { element, swatch } from "gator/dom";
import { instant, quantity, rate, ratio } from "gator/format";

/**
 * @typedef {import("gator/view").View} View
 * @typedef {import("gator/series").Series} Series
 * @typedef {import("gator/timeline").Row} Row
 * @typedef {{name: string, colour: number, mean: (from: number, to: number) => number}} Line
 * @typedef {object} Chart
 * @property {string} title
 * @property {boolean} estimated
 * @property {boolean} loss
 * @property {(value: number) => string} format
 * @property {Line[]} lines
 */

const HEIGHT = 52;
const LOSS_HEIGHT = 30;
const PIXELS_A_POINT = 3;
const PROCESSES_MAX = 8;
const LEGEND_MAX = 8;

/** @param {import("gator/store").Store} store */
function clusters(store) {
	return [...new Set(store.sortedCpus().map(cpu => cpu.core))];
}

/** @param {View} view */
export function splitOf(view) {
	return view.split || (view.store.cpus.size > LEGEND_MAX ? "cluster" : "cpu");
}

/**
 * Amounts add up over CPUs, and levels are averaged.
 * @param {Series[]} parts
 * @returns {Line["mean"]}
 */
function combine(parts) {
	return (from, to) => {
		let sum = 0;
		let known = 0;
		for (const part of parts) {
			const mean = part.mean(from, to);
			if (!Number.isNaN(mean)) {
				sum += mean;
				known++;
			}
		}
		if (!known)
			return NaN;
		return parts[0].kind === "level" ? sum / known : sum;
	};
}

/**
 * @param {View} view
 * @param {Series[]} all
 * @param {boolean} perCpu
 * @returns {Line[]}
 */
function linesOf(view, all, perCpu) {
	const cores = clusters(view.store);
	const split = perCpu ? splitOf(view) : "total";
	/** @type {Map<string, {colour: number, parts: Series[]}>} */
	const groups = new Map();
	for (const series of all.sort((a, b) => a.cpu - b.cpu)) {
		const core = view.store.cpus.get(series.cpu)?.core ?? "";
		const [name, colour] =
			series.process ? [series.process, groups.size] :
			split === "cpu" ? [`CPU ${series.cpu}`, series.cpu] :
			split === "cluster" ? [core || "All CPUs", Math.max(cores.indexOf(core), 0)] : ["", 0];
		intern(groups, name, () => ({ colour, parts: [] })).parts.push(series);
	}
	return [...groups].map(([name, { colour, parts }]) => ({ name, colour, mean: combine(parts) }));
}

/**
 * Puts each derived figure, such as instructions a cycle, below the counter that it divides.
 * @param {Chart[]} charts
 * @param {import("gator/chunk").Head["ratios"]} ratios
 */
function addRatios(charts, ratios) {
	for (const { title, above, below, factor } of ratios) {
		const upper = charts.find(chart => chart.title === above);
		const lower = charts.find(chart => chart.title === below);
		if (!upper || !lower)
			continue;
		charts.splice(charts.indexOf(upper) + 1, 0, {
			title,
			estimated: upper.estimated || lower.estimated,
			loss: false,
			format: value => ratio(value, factor),
			lines: upper.lines.flatMap(line => lower.lines
				.filter(divisor => divisor.name === line.name)
				.map(divisor => ({ ...line, mean: (from, to) => line.mean(from, to) / divisor.mean(from, to) }))),
		});
	}
}

/**
 * "Linux_meminfo_memfree" reads as "memfree", and "Linux_net_rx" as "net rx".
 * @param {import("gator/chunk").MetricHead} metric
 */
function titleOf({ label }) {
	return label.startsWith("Linux_") ? label.replace(/^Linux_(meminfo_)?/, "").replaceAll("_", " ") : label;
}

/**
 * One chart for each label, so an event is compared across clusters.
 * @param {View} view
 */
export function chartsOf(view) {
	/** @type {Map<string, {metric: import("gator/store").Metric, series: Map<string, Series>}>} */
	const groups = new Map();
	for (const metric of view.store.metrics.values()) {
		for (const [key, series] of metric.lines) {
			if (metric.loss && !series.sums.last)
				continue;
			let title = titleOf(metric) + (series.process ? " by process" : "");
			if (groups.get(title)?.series.has(key))
				title += ` (${metric.name})`;
			const group = intern(groups, title, () => ({ metric, series: new Map() }));
			group.series.set(key, series);
			if (metric.estimated)
				group.metric = metric;
		}
	}
	/** @type {Chart[]} */
	const charts = [...groups].map(([title, { metric, series }]) => {
		const all = [...series.values()];
		const cut = Boolean(all[0].process) && all.length > PROCESSES_MAX;
		const kept = cut ? all.sort((a, b) => b.sums.last - a.sums.last).slice(0, PROCESSES_MAX) : all;
		return {
			title: cut ? `${title}, top ${PROCESSES_MAX}` : title,
			estimated: metric.estimated,
			loss: metric.loss,
			format: value => (metric.kind === "level" ? quantity : rate)(value, metric.units),
			lines: linesOf(view, kept, metric.perCpu && !metric.loss),
		};
	});
	addRatios(charts, view.store.head?.ratios ?? []);
	return charts;
}

/**
 * Makes a plot at its first use, and keeps its size and range in step with the view.
 * @param {HTMLElement} host
 * @param {Omit<uPlot.Options, "width">} options
 */
function lazyPlot(host, options) {
	/** @type {uPlot | undefined} */
	let made;
	return {
		/**
		 * @param {number} width
		 * @param {uPlot.AlignedData} data
		 */
		draw(width, data) {
			const plot = made ??= new uPlot({
				width, legend: { show: false }, cursor: { show: false }, ...options,
			}, data, host);
			plot.batch(() => {
				if (plot.width !== width)
					plot.setSize({ width, height: options.height });
				plot.setData(data);
			});
		},
		destroy: () => made?.destroy(),
	};
}

/**
 * @param {View} view
 * @returns {uPlot.Scale}
 */
function timeScale(view) {
	return { time: false, range: () => [view.shown.from, view.shown.to] };
}

/**
 * @param {View} view
 * @returns {Row}
 */
export function rulerRow(view) {
	const plot = element("div", "plot");
	const ruler = lazyPlot(plot, {
		height: 24,
		padding: [0, 0, 0, 0],
		scales: { x: timeScale(view), y: { range: [0, 1] } },
		series: [{}, {}],
		axes: [{
			side: 0, size: 23, gap: 1, space: 110, font: view.theme.font, stroke: view.theme.faint,
			incrs: Array.from({ length: 45 }, (_, i) => [1, 2, 5][i % 3] * 10 ** Math.floor(i / 3)),
			grid: { show: false },
			ticks: { size: 5, width: 1, stroke: view.theme.faint },
			values: (_plot, times, _axis, _space, step) => times.map(time => {
				const place = (time - view.shown.from) / view.width;
				return place > 0.02 && place < 0.98 ? instant(time, step) : "";
			}),
		}, { show: false }],
	});
	return {
		label: element("div", "label"),
		plot,
		draw: width => ruler.draw(width, [[view.shown.from, view.shown.to], [null, null]]),
		describe: () => [],
		destroy: ruler.destroy,
	};
}

/**
 * @param {View} view
 * @param {Chart} chart
 * @returns {Row}
 */
export function chartRow(view, chart) {
	const colour = (/** @type {Line} */ line) =>
		chart.loss ? view.theme.loss : view.theme.line(line.colour);
	const format = (/** @type {number} */ value) =>
		Number.isFinite(value) ? (chart.estimated ? "~" : "") + chart.format(value) : "no value";
	const height = chart.loss ? LOSS_HEIGHT : HEIGHT;
	const peak = element("span", "peak");
	const plot = element("div", "plot", peak);
	const name = element("div", chart.loss ? "name loss" : "name", chart.title,
		chart.estimated ? element("small", "", "estimated") : "");
	const legend = chart.lines.filter(line => line.name).slice(0, LEGEND_MAX)
		.map(line => element("span", "", swatch(colour(line)), line.name));
	const lines = lazyPlot(plot, {
		height,
		padding: [16, 0, 2, 0],
		scales: {
			x: timeScale(view),
			y: { range: (_plot, low, high) => [Math.min(low, 0), high > 0 ? high : 1] },
		},
		axes: [{ show: false }, { show: false }],
		series: [{}, ...chart.lines.map(line => ({
			stroke: colour(line),
			fill: chart.lines.length > 1 ? undefined : `${colour(line)}30`,
			width: 1.25,
			points: { show: false },
		}))],
	});
	name.title = chart.title;
	plot.style.height = `${height}px`;
	return {
		label: element("div", "label", name, element("div", "legend", ...legend)),
		plot,
		draw(width) {
			// Bins lie at multiples of their width, so a moving chart keeps its shape.
			const step = view.width * PIXELS_A_POINT / width;
			const first = Math.floor(view.shown.from / step);
			const starts = Array.from({ length: Math.ceil(width / PIXELS_A_POINT) + 1 },
				(_, i) => (first + i) * step);
			let top = -Infinity;
			const values = chart.lines.map(line => starts.map(start => {
				const mean = line.mean(start, Math.min(start + step, view.store.to));
				if (!Number.isFinite(mean))
					return null;
				top = Math.max(top, mean);
				return mean;
			}));
			peak.textContent = top > -Infinity ? `peak ${format(top)}` : "";
			lines.draw(width, [starts.map(start => start + step / 2), ...values]);
		},
		describe(time, pixel) {
			const half = pixel * PIXELS_A_POINT / 2;
			return chart.lines.slice(0, 2 * LEGEND_MAX).map(line => [
				swatch(colour(line)), `${line.name || chart.title}  `,
				element("b", "", format(line.mean(time - half, time + half)))]);
		},
		destroy: lines.destroy,
	};
}

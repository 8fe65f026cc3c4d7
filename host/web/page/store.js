// SPDX-License-Identifier: GPL-2.0-only OR MIT
// A capture as the page holds it: chunks, joined in the order of time. Times are nanoseconds.
import { Chunk } from "gator/chunk";
import { Column, intern } from "gator/column";
import { Series } from "gator/series";
import { Spans } from "gator/spans";
import { Tree } from "gator/tree";

/** How a run ended. The first three are enum gator_switch_reason. */
export const Left = { SLEEP: 0, PREEMPT: 1, IO: 2, UNKNOWN: 3, GAP: 4 };

/**
 * @typedef {object} Thread
 * @property {number} index
 * @property {string} key the same in every store
 * @property {number} tid
 * @property {number} pid
 * @property {string} name
 * @property {string} process
 * @property {Spans} runs tagged with how each ended
 *
 * @typedef {import("gator/chunk").MetricHead & {lines: Map<string, Series>}} Metric
 * @typedef {{start: number, end: number, thread: number, left: number}} Run
 */

/** The amount for each floating-point code. */
const AMOUNTS = Float64Array.from({ length: 1024 }, (_, code) => {
	const shift = Math.max((code >> 4) - 1, 0);
	return (code - 16 * shift) * 2 ** shift;
});

export class Cpu {
	core = "";
	times = new Column(Float64Array);
	/** 0 for a sample of thread 0. */
	nodes = new Column(Uint32Array);
	threads = new Column(Uint32Array);
	/**
	 * For each counter's label, the amount before each sample.
	 * @type {Map<string, Column>}
	 */
	amounts = new Map();
	/** Tagged with threads. */
	runs = new Spans();
	gaps = new Spans();

	/** @param {number} number */
	constructor(number) {
		this.number = number;
	}
}

/**
 * Appends to `column` the next `count` numbers of `chunk`, each as an index in `numbers`.
 * @param {Column} column
 * @param {Chunk} chunk
 * @param {number} count
 * @param {ArrayLike<number>} numbers
 */
function addRenumbered(column, chunk, count, numbers) {
	column.reserve(count);
	for (let i = 0; i < count; i++)
		column.values[column.length++] = numbers[chunk.next()];
}

export class Store {
	from = 0;
	to = 0;
	/**
	 * The latest chunk's.
	 * @type {import("gator/chunk").Head | null}
	 */
	head = null;
	tree = new Tree();
	/** @type {Map<number, Cpu>} */
	cpus = new Map();
	/** @type {Thread[]} */
	threads = [];
	/** @type {Map<string, Thread>} */
	threadsByKey = new Map();
	/** @type {Map<string, Metric>} */
	metrics = new Map();
	/** @type {Map<string, import("gator/chunk").Head["columns"][0]>} */
	columns = new Map();
	/**
	 * For each lane, its annotations.
	 * @type {Map<string, Map<string, import("gator/chunk").Note>>}
	 */
	notes = new Map();

	/** @param {Uint8Array} bytes */
	add(bytes) {
		const chunk = new Chunk(bytes);
		const head = chunk.head;
		if (!this.head)
			this.from = head.from;
		this.to = head.to;
		this.head = head;
		for (const column of head.columns)
			this.columns.set(column.label, column);

		const threads = head.threads.map(thread => this.addThread(...thread));
		const nodes = this.addNodes(chunk);
		const runs = head.cpus.map(({ cpu: number, core, samples, runs: count }) => {
			const cpu = intern(this.cpus, number, () => new Cpu(number));
			cpu.core = core;
			this.addSamples(cpu, chunk, samples, nodes, threads);
			return this.addRuns(cpu, chunk, count, threads);
		});
		this.addThreadRuns(runs.flat());
		for (const metric of head.metrics)
			this.addMetric(metric, chunk);
		// An annotation that is still open comes again, with a later end.
		for (const note of head.notes)
			intern(this.notes, note.lane, () => new Map())
				.set(`${note.start} ${note.thread} ${note.text}`, note);
	}

	/**
	 * @private
	 * @param {number} tid
	 * @param {number} pid
	 * @param {string} name
	 * @param {string} process
	 */
	addThread(tid, pid, name, process) {
		const key = `${tid} ${pid} ${name}\0${process}`;
		return intern(this.threadsByKey, key, () => {
			const index = this.threads.length;
			this.threads.push({ index, key, tid, pid, name, process, runs: new Spans() });
			return this.threads[index];
		}).index;
	}

	/**
	 * Returns this store's number for each of the chunk's nodes.
	 * @private
	 * @param {Chunk} chunk
	 */
	addNodes(chunk) {
		const functions = chunk.head.functions.map(func => this.tree.addFunction(...func));
		const nodes = new Uint32Array(chunk.head.nodes + 1);
		for (let i = 1; i < nodes.length; i++)
			nodes[i] = this.tree.addNode(nodes[i - chunk.next()], functions[chunk.next()]);
		return nodes;
	}

	/**
	 * @private
	 * @param {Cpu} cpu
	 * @param {Chunk} chunk
	 * @param {number} count
	 * @param {Uint32Array} nodes
	 * @param {number[]} threads
	 */
	addSamples(cpu, chunk, count, nodes, threads) {
		const first = cpu.times.length;
		cpu.times.reserve(count);
		for (let i = 0, time = 0; i < count; i++)
			cpu.times.values[cpu.times.length++] = time += chunk.next() * 1000;
		addRenumbered(cpu.nodes, chunk, count, nodes);
		addRenumbered(cpu.threads, chunk, count, threads);
		for (const { label, scale } of chunk.head.columns) {
			const amounts = intern(cpu.amounts, label, () => new Column(Float64Array));
			amounts.reserve(first + count - amounts.length);
			amounts.length = first;
			for (let i = 0, code = 0; i < count; i++)
				amounts.values[amounts.length++] =
					scale * (chunk.head.rounded ? AMOUNTS[code += chunk.next()] : chunk.next());
		}
	}

	/**
	 * Returns the runs that belong to threads.
	 * @private
	 * @param {Cpu} cpu
	 * @param {Chunk} chunk
	 * @param {number} count
	 * @param {number[]} threads
	 */
	addRuns(cpu, chunk, count, threads) {
		const [pauses, lengths, owners, lefts] = [0, 1, 2, 3].map(() => chunk.column(count));
		/** @type {Run[]} */
		const runs = [];
		for (let i = 0, end = 0; i < count; i++) {
			const start = end + pauses[i];
			const thread = threads[owners[i]];
			end = start + lengths[i];
			if (lefts[i] === Left.GAP) {
				cpu.gaps.add(start, end, 0);
				continue;
			}
			if (cpu.runs.length && cpu.runs.ends.last === start && cpu.runs.tags.last === thread)
				cpu.runs.extend(end, thread);
			else
				cpu.runs.add(start, end, thread);
			runs.push({ start, end, thread, left: lefts[i] });
		}
		return runs;
	}

	/**
	 * @private
	 * @param {Run[]} runs
	 */
	addThreadRuns(runs) {
		for (const { start, end, thread, left } of runs.sort((a, b) => a.start - b.start)) {
			const spans = this.threads[thread].runs;
			if (spans.length && spans.ends.last === start && spans.tags.last === Left.UNKNOWN)
				spans.extend(end, left);
			else
				spans.add(start, end, left);
		}
	}

	/**
	 * @private
	 * @param {import("gator/chunk").MetricHead} head
	 * @param {Chunk} chunk
	 */
	addMetric(head, chunk) {
		const metric = intern(this.metrics, head.name, () => ({ ...head, lines: new Map() }));
		metric.estimated = head.estimated;
		for (const part of head.series) {
			const series = intern(metric.lines, `${part.cpu} ${part.pid}`,
				() => new Series(head, part));
			const steps = chunk.column(part.points);
			for (let i = 0, time = 0; i < part.points; i++)
				series.add(time += steps[i], chunk.next() * head.scale);
		}
	}

	sortedCpus() {
		return [...this.cpus.values()].sort((a, b) => a.number - b.number);
	}
}

// SPDX-License-Identifier: GPL-2.0-only OR MIT

/** The samples of a range of time, summed by call and by function. Thread 0 is counted apart. */
export class Profile {
	idle = 0;

	/**
	 * @param {import("gator/store").Store} store
	 * @param {import("gator/view").Range} range
	 * @param {import("gator/view").Scope} scope
	 */
	constructor(store, range, scope) {
		const tree = this.tree = store.tree;
		const perFunction = () => new Float64Array(tree.functions.length);
		/** For each node, the samples in it or below it. */
		this.calls = new Float64Array(tree.size);
		this.self = perFunction();
		this.total = perFunction();
		this.columns = [...store.columns.values()].map(
			column => ({ ...column, amounts: perFunction() }));

		const thread = scope.thread ? store.threadsByKey.get(scope.thread)?.index ?? Infinity : -1;
		for (const cpu of store.cpus.values())
			if (scope.cpu === undefined || scope.cpu === cpu.number)
				this.count(cpu, cpu.times.find(range.from), cpu.times.find(range.to), thread);
		this.idle = this.calls[0];
		this.calls[0] = 0;
		this.sumUp();
		this.samples = this.calls[0];
	}

	/**
	 * @private
	 * @param {import("gator/store").Cpu} cpu
	 * @param {number} first
	 * @param {number} end
	 * @param {number} thread -1 for all
	 */
	count(cpu, first, end, thread) {
		const calls = this.calls;
		const nodes = cpu.nodes.values;
		const threads = cpu.threads.values;
		const ownerOf = this.tree.ownerOf.values;
		for (let i = first; i < end; i++)
			if (thread < 0 || threads[i] === thread)
				calls[nodes[i]]++;
		for (const { label, amounts } of this.columns) {
			const column = cpu.amounts.get(label);
			if (!column)
				continue;
			const values = column.values;
			for (let i = first, last = Math.min(end, column.length); i < last; i++)
				if (thread < 0 || threads[i] === thread)
					amounts[ownerOf[nodes[i]]] += values[i];
		}
	}

	/** @private */
	sumUp() {
		const { calls, self, total, tree } = this;
		const functionOf = tree.functionOf.values;
		for (let node = 1; node < calls.length; node++)
			self[tree.ownerOf.values[node]] += calls[node];
		for (let node = calls.length - 1; node > 0; node--) {
			calls[tree.parents.values[node]] += calls[node];
			if (!tree.recursive.values[node])
				total[functionOf[node]] += calls[node];
		}
	}

	/**
	 * The number of samples with a matching function anywhere in the stack.
	 * @param {boolean[]} matches for each function
	 */
	matching(matches) {
		const covered = new Uint8Array(this.calls.length);
		let samples = 0;
		for (let node = 1; node < covered.length; node++) {
			if (covered[this.tree.parents.values[node]]) {
				covered[node] = 1;
			} else if (matches[this.tree.functionOf.values[node]]) {
				covered[node] = 1;
				samples += this.calls[node];
			}
		}
		return samples;
	}
}

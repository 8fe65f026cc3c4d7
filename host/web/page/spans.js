// SPDX-License-Identifier: GPL-2.0-only OR MIT
import { Column } from "gator/column";

/** Stretches of time that do not overlap, in order. Any range is summed in logarithmic time. */
export class Spans {
	starts = new Column(Float64Array);
	ends = new Column(Float64Array);
	/** The length of all spans up to and including each. */
	sums = new Column(Float64Array);
	tags = new Column(Uint32Array);

	get length() {
		return this.starts.length;
	}

	/**
	 * @param {number} start
	 * @param {number} end
	 * @param {number} tag
	 */
	add(start, end, tag) {
		const from = Math.max(start, this.ends.last);
		if (end <= from)
			return;
		this.starts.push(from);
		this.ends.push(end);
		this.sums.push(this.sums.last + end - from);
		this.tags.push(tag);
	}

	/**
	 * Lengthens the last span.
	 * @param {number} end
	 * @param {number} tag
	 */
	extend(end, tag) {
		const last = this.length - 1;
		this.sums.values[last] += end - this.ends.last;
		this.ends.values[last] = end;
		this.tags.values[last] = tag;
	}

	/**
	 * The time covered before `time`.
	 * @param {number} time
	 */
	before(time) {
		const index = this.ends.find(time);
		if (index === this.length)
			return this.sums.last;
		return this.sums.values[index] - this.ends.values[index] +
			Math.max(time, this.starts.values[index]);
	}

	/**
	 * The index of the span that holds `time`, or -1.
	 * @param {number} time
	 */
	at(time) {
		const index = this.ends.find(time);
		return index < this.length && this.starts.values[index] <= time ? index : -1;
	}
}

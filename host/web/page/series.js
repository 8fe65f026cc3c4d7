// SPDX-License-Identifier: GPL-2.0-only OR MIT
import { Column } from "gator/column";

/** One counter on one CPU, kept as a running sum so that any range is averaged at once. */
export class Series {
	times = new Column(Float64Array);
	values = new Column(Float64Array);
	/** Amounts: the total up to each point. Levels: the integral over time. */
	sums = new Column(Float64Array);

	/**
	 * @param {import("gator/chunk").MetricHead} metric
	 * @param {import("gator/chunk").SeriesHead} head
	 */
	constructor(metric, head) {
		this.kind = metric.kind;
		this.cpu = head.cpu;
		this.process = head.pid ? `${head.process} ${head.pid}` : "";
		if (this.kind !== "level")
			this.add(head.since, 0);
	}

	/**
	 * @param {number} time
	 * @param {number} value
	 */
	add(time, value) {
		const step = this.kind === "level" ? this.values.last * (time - this.times.last) : value;
		this.sums.push(this.sums.last + step);
		this.times.push(time);
		this.values.push(value);
	}

	/** @param {number} time */
	sumAt(time) {
		const next = this.times.find(time);
		if (!next)
			return 0;
		const sum = this.sums.values[next - 1];
		const previous = this.times.values[next - 1];
		if (this.kind === "level")
			return sum + this.values.values[next - 1] * (time - previous);
		if (this.kind === "incident" || next === this.times.length)
			return sum;
		return sum + this.values.values[next] * (time - previous) /
			(this.times.values[next] - previous);
	}

	/**
	 * The mean level, or the amount a second; NaN where nothing is known.
	 * @param {number} from
	 * @param {number} to
	 */
	mean(from, to) {
		// A counter's very first amount has no known interval, and so no rate.
		const start = this.kind === "incident" ? from : Math.max(from, this.times.values[0] + 1);
		// After a zero, more zeros are left out. After any other delta the next is still to come.
		const end = this.kind === "delta" && this.values.last ? Math.min(to, this.times.last) : to;
		if (!(start < end))
			return NaN;
		const mean = (this.sumAt(end) - this.sumAt(start)) / (end - start);
		return this.kind === "level" ? mean : mean * 1e9;
	}
}

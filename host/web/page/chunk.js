// SPDX-License-Identifier: GPL-2.0-only OR MIT
// Reads what host/web/chunk.h describes.

/**
 * @typedef {object} SeriesHead
 * @property {number} cpu
 * @property {number} pid
 * @property {string} process
 * @property {number} since the time of the point before the first
 * @property {number} points
 *
 * @typedef {object} MetricHead
 * @property {string} name
 * @property {string} label
 * @property {string} units
 * @property {"delta" | "incident" | "level"} kind
 * @property {number} scale
 * @property {boolean} perCpu
 * @property {boolean} estimated
 * @property {boolean} loss
 * @property {SeriesHead[]} series
 *
 * @typedef {object} Note
 * @property {number} start
 * @property {number} end
 * @property {boolean} instant
 * @property {string} lane
 * @property {string} thread
 * @property {string} text
 * @property {number} colour 0xRRGGBB, or -1
 *
 * @typedef {object} Head
 * @property {number} from
 * @property {number} to
 * @property {string} title
 * @property {string[]} facts
 * @property {string[]} warnings
 * @property {boolean} processScope
 * @property {boolean} rounded whether the samples' amounts are steps between floating-point codes
 * @property {boolean} runsEstimated
 * @property {{label: string, units: string, scale: number}[]} columns
 * @property {[name: string, library: string, kind: string][]} functions
 * @property {[tid: number, pid: number, name: string, process: string][]} threads
 * @property {number} nodes
 * @property {{cpu: number, core: string, samples: number, runs: number}[]} cpus
 * @property {MetricHead[]} metrics
 * @property {{title: string, above: string, below: string, factor: number}[]} ratios
 * @property {Note[]} notes
 */

export class Chunk {
	/** @param {Uint8Array} bytes */
	constructor(bytes) {
		this.bytes = bytes;
		this.at = 0;
		const size = this.next();
		/** @type {Head} */
		this.head = JSON.parse(new TextDecoder().decode(bytes.subarray(this.at, this.at + size)));
		this.at += size;
	}

	/** Reads a signed LEB128 number. */
	next() {
		let value = 0;
		let weight = 1;
		let byte;
		while ((byte = this.bytes[this.at++]) & 0x80) {
			value += (byte & 0x7f) * weight;
			weight *= 128;
		}
		return value + (byte & 0x40 ? byte - 128 : byte) * weight;
	}

	/** @param {number} count */
	column(count) {
		const values = new Float64Array(count);
		for (let i = 0; i < count; i++)
			values[i] = this.next();
		return values;
	}
}

/** @param {Uint8Array} bytes */
export async function inflate(bytes) {
	const stream = new DecompressionStream("deflate");
	const writer = stream.writable.getWriter();
	const [result] = await Promise.all([
		new Response(stream.readable).arrayBuffer(), writer.write(bytes), writer.close()]);
	return new Uint8Array(result);
}

/** @param {string} text */
export function fromBase64(text) {
	const binary = atob(text);
	const bytes = new Uint8Array(binary.length);
	for (let i = 0; i < bytes.length; i++)
		bytes[i] = binary.charCodeAt(i);
	return bytes;
}

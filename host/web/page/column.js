// SPDX-License-Identifier: GPL-2.0-only OR MIT

/** A list of numbers that grows at its end. `values` is valid up to `length`. */
export class Column {
	length = 0;

	/** @param {Float64ArrayConstructor | Uint32ArrayConstructor} type */
	constructor(type) {
		this.type = type;
		this.values = new type(0);
	}

	/** @param {number} count */
	reserve(count) {
		if (this.length + count <= this.values.length)
			return;
		const values = new this.type(Math.max(this.length + count, 2 * this.length, 8));
		values.set(this.values);
		this.values = values;
	}

	/** @param {number} value */
	push(value) {
		if (this.length === this.values.length)
			this.reserve(1);
		this.values[this.length++] = value;
	}

	get last() {
		return this.length ? this.values[this.length - 1] : 0;
	}

	/**
	 * The index of the first value that is at least `value`, in a sorted column.
	 * @param {number} value
	 */
	find(value) {
		let low = 0;
		let high = this.length;
		while (low < high) {
			const middle = (low + high) >>> 1;
			if (this.values[middle] < value)
				low = middle + 1;
			else
				high = middle;
		}
		return low;
	}
}

/**
 * The value of `key`, which is made on first use.
 * @template K, V
 * @param {Map<K, V>} map
 * @param {K} key
 * @param {() => V} make
 */
export function intern(map, key, make) {
	let value = map.get(key);
	if (value === undefined)
		map.set(key, value = make());
	return value;
}

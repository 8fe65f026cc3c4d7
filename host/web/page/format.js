// SPDX-License-Identifier: GPL-2.0-only OR MIT

const DECIMAL = ["", "k", "M", "G", "T", "P"];
const BINARY = ["", "Ki", "Mi", "Gi", "Ti", "Pi"];
/** @type {Map<string, number>} */
const NANOSECONDS = new Map([["s", 1e9], ["ms", 1e6], ["µs", 1e3], ["us", 1e3], ["ns", 1]]);
const INTEGER = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @param {number} value */
function threeDigits(value) {
	return Math.abs(value) >= 100 ? value.toFixed(0) : String(Number(value.toPrecision(3)));
}

/** @param {number} value */
export function integer(value) {
	return INTEGER.format(value);
}

/** @param {number} share from 0 to 1 */
export function percent(share) {
	return `${(100 * share).toFixed(1)}%`;
}

/** @param {number} time in nanoseconds */
export function duration(time) {
	for (const [units, size] of NANOSECONDS)
		if (Math.abs(time) >= size)
			return `${threeDigits(time / size)} ${units}`;
	return "0 s";
}

/**
 * A time in seconds, with the digits that tell it from one `step` later.
 * @param {number} time
 * @param {number} step
 */
export function instant(time, step) {
	const digits = Math.min(9, Math.max(0, Math.ceil(9 - Math.log10(step) - 1e-9)));
	return `${(time / 1e9).toFixed(digits)} s`;
}

/**
 * @param {number} value
 * @param {string} units
 */
export function quantity(value, units) {
	const size = NANOSECONDS.get(units);
	if (size)
		return duration(value * size);
	if (units === "%")
		return `${threeDigits(value)}%`;
	const [base, prefixes] = units === "B" ? [1024, BINARY] : [1000, DECIMAL];
	let scaled = value;
	let power = 0;
	for (; Math.abs(scaled) >= base - 0.5 && power + 1 < prefixes.length; power++)
		scaled /= base;
	// "1.2 GHz" and "3 MiB", but "1.2 G cycles" and "5 k mV".
	const joint = !power || /^(B|Hz|W|J|V|A|)$/.test(units) ? "" : " ";
	return `${threeDigits(scaled)} ${prefixes[power]}${joint}${units}`.trim();
}

/**
 * @param {number} value an amount a second
 * @param {string} units
 */
export function rate(value, units) {
	return `${quantity(value, units)}/s`;
}

/**
 * @param {number} quotient
 * @param {number} factor 100 for a percentage
 */
export function ratio(quotient, factor) {
	return factor === 100 ? percent(quotient) : (factor * quotient).toFixed(2);
}

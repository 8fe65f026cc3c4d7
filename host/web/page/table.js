// SPDX-License-Identifier: GPL-2.0-only OR MIT
import { button, byId, element } from "gator/dom";
import { integer, percent, quantity, ratio } from "gator/format";

/**
 * @typedef {import("gator/profile").Profile} Profile
 * @typedef {import("gator/tree").Func} Func
 * @typedef {object} Field
 * @property {string} title
 * @property {string} style
 * @property {(func: Func) => number | string} value to sort by
 * @property {(func: Func) => Node | string} cell
 */

const ROWS_AT_FIRST = 60;

/**
 * @param {string} title
 * @param {Float64Array} counts
 * @param {number} samples
 * @returns {Field}
 */
function shareField(title, counts, samples) {
	return {
		title,
		style: "number",
		value: func => counts[func.index],
		cell(func) {
			const bar = element("span", "bar", percent(counts[func.index] / samples));
			bar.style.backgroundSize = `${100 * counts[func.index] / samples}% 100%`;
			return bar;
		},
	};
}

/**
 * These are estimates, and marked so: a sample gets all that was counted since the one before.
 * @param {Profile} profile
 * @param {import("gator/chunk").Head["ratios"]} ratios
 * @returns {Field[]}
 */
function counterFields({ columns, self }, ratios) {
	/** @type {Field[]} */
	const fields = columns.map(({ label, units, amounts }) => ({
		title: `~${label}`,
		style: "number",
		value: func => amounts[func.index],
		cell: func => self[func.index] ? quantity(amounts[func.index], units) : "",
	}));
	for (const { title, above, below, factor } of ratios) {
		const upper = columns.find(column => column.label === above);
		const lower = columns.find(column => column.label === below);
		if (!upper || !lower)
			continue;
		const quotient = (/** @type {Func} */ { index }) =>
			lower.amounts[index] ? upper.amounts[index] / lower.amounts[index] : -1;
		fields.push({
			title: `~${title}`,
			style: "number",
			value: quotient,
			cell: func => quotient(func) < 0 ? "" : ratio(quotient(func), factor),
		});
	}
	return fields;
}

/** The sortable table of functions. */
export class Table {
	order = { title: "Self", descending: true };
	limit = ROWS_AT_FIRST;

	/** @param {import("gator/view").View} view */
	constructor(view) {
		this.view = view;
	}

	/**
	 * @private
	 * @param {Profile} profile
	 * @returns {Field[]}
	 */
	fields(profile) {
		return [
			shareField("Self", profile.self, profile.samples),
			shareField("Total", profile.total, profile.samples),
			{
				title: "Samples",
				style: "number",
				value: func => profile.self[func.index],
				cell: func => integer(profile.self[func.index]),
			}, {
				title: "Function",
				style: "function",
				value: func => func.name,
				cell: func => {
					const name = button("link", func.name,
						() => this.view.choose({ search: this.view.search === func.name ? "" : func.name }));
					name.title = func.name;
					name.append(func.kind === "inlined" ? element("small", "", "inlined") : "");
					return name;
				},
			},
			{ title: "Library", style: "library", value: func => func.library, cell: func => func.library },
			...counterFields(profile, this.view.store.head?.ratios ?? []),
		];
	}

	/**
	 * @param {Profile} profile
	 * @param {boolean[] | null} matches for each function, during a search
	 */
	show(profile, matches) {
		const fields = this.fields(profile);
		const sorted = fields.find(field => field.title === this.order.title) ?? fields[0];
		const sign = this.order.descending ? -1 : 1;
		const rows = profile.tree.functions
			.filter(func => profile.total[func.index] && func.kind !== "process" && (!matches || matches[func.index]))
			.map(func => ({ func, value: sorted.value(func), total: profile.total[func.index] }))
			.sort((a, b) => sign * (Number(a.value > b.value) - Number(a.value < b.value)) || b.total - a.total);

		const titles = fields.map(field => {
			const title = element("th", field.style, button("link", field.title, () => {
				const descending = field === sorted ? !this.order.descending : field.style === "number";
				this.order = { title: field.title, descending };
				this.show(profile, matches);
			}));
			title.title = field.title.startsWith("~") ? "Estimated from the samples" : "";
			if (field === sorted)
				title.setAttribute("aria-sort", this.order.descending ? "descending" : "ascending");
			return title;
		});
		const lines = rows.slice(0, this.limit).map(({ func }) =>
			element("tr", "", ...fields.map(field => element("td", field.style, field.cell(func)))));
		const rest = rows.length - lines.length;
		const more = button("link more", `${integer(rest)} more functions…`, () => {
			this.limit *= 4;
			this.show(profile, matches);
		});

		// The keyboard keeps its place when the table is made again.
		const root = byId("functions");
		const buttons = () => [...root.querySelectorAll("button")];
		const focused = buttons().find(old => old === document.activeElement)?.textContent;
		root.replaceChildren(element("table", "", element("thead", "", element("tr", "", ...titles)),
			element("tbody", "", ...lines)), rest ? more : "");
		if (focused)
			buttons().find(made => made.textContent === focused)?.focus({ preventScroll: true });
	}
}

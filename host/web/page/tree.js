// SPDX-License-Identifier: GPL-2.0-only OR MIT
import { Column, intern } from "gator/column";

/**
 * @typedef {object} Func
 * @property {number} index
 * @property {string} key the same in every store
 * @property {string} name
 * @property {string} library
 * @property {string} kind "process", "user", "kernel", "inlined" or "unknown"
 */

const FUNCTIONS_MAX = 2 ** 24;

/** The call tree. Node 0 is the root, its children are processes, and parents come first. */
export class Tree {
	/** @type {Func[]} */
	functions = [];
	/** @type {Map<string, Func>} */
	byKey = new Map();
	/** @type {Map<number, number>} */
	edges = new Map();
	parents = new Column(Uint32Array);
	functionOf = new Column(Uint32Array);
	/** The function whose code it is: the nearest that is not inlined. */
	ownerOf = new Column(Uint32Array);
	firstChild = new Column(Uint32Array);
	nextSibling = new Column(Uint32Array);
	/** 1 where the same function is also further out, so that totals count a sample once. */
	recursive = new Column(Uint32Array);

	constructor() {
		this.append(0, this.addFunction("all", "", "process"), 0, false);
	}

	get size() {
		return this.parents.length;
	}

	/**
	 * @param {string} name
	 * @param {string} library
	 * @param {string} kind
	 */
	addFunction(name, library, kind) {
		const key = `${kind}\0${library}\0${name}`;
		return intern(this.byKey, key, () => {
			const func = { index: this.functions.length, key, name, library, kind };
			this.functions.push(func);
			return func;
		}).index;
	}

	/**
	 * @param {number} parent
	 * @param {number} func
	 */
	child(parent, func) {
		return this.edges.get(parent * FUNCTIONS_MAX + func);
	}

	/**
	 * @param {number} parent
	 * @param {number} func
	 */
	addNode(parent, func) {
		return intern(this.edges, parent * FUNCTIONS_MAX + func, () => {
			let outer = parent;
			while (outer && this.functionOf.values[outer] !== func)
				outer = this.parents.values[outer];
			this.append(parent, func, this.firstChild.values[parent], outer !== 0);
			return this.firstChild.values[parent] = this.size - 1;
		});
	}

	/**
	 * @private
	 * @param {number} parent
	 * @param {number} func
	 * @param {number} sibling
	 * @param {boolean} recursive
	 */
	append(parent, func, sibling, recursive) {
		this.parents.push(parent);
		this.functionOf.push(func);
		this.ownerOf.push(this.functions[func].kind === "inlined" ? this.ownerOf.values[parent] : func);
		this.firstChild.push(0);
		this.nextSibling.push(sibling);
		this.recursive.push(Number(recursive));
	}

	/** @param {number} node */
	functionAt(node) {
		return this.functions[this.functionOf.values[node]];
	}
}

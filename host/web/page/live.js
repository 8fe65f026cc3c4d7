// SPDX-License-Identifier: GPL-2.0-only OR MIT
// Follows `gator live`, and keeps a bounded stretch of the capture.
import { inflate } from "gator/chunk";
import { byId } from "gator/dom";
import { Store } from "gator/store";

/** @typedef {import("gator/view").View} View */

const KEPT_TIME = 300e9;
const KEPT_BYTES = 48 << 20;
const PATIENCE_MS = 5000;
const RETRY_MS = 1000;

/** @type {Record<string, string>} */
const STATES = {
	waiting: "Waiting for the target",
	live: "Live",
	silent: "Link lost? The target is silent",
	lost: "Link to the target lost",
	ended: "Capture ended",
	gone: "Link lost: gator does not answer",
};

/** @param {string} state */
function showState(state) {
	const link = byId("link");
	link.hidden = false;
	link.dataset.state = state;
	link.textContent = STATES[state];
}

/** The recent chunks. A store cannot forget, so it is made again from those that are kept. */
class History {
	/** @type {{bytes: Uint8Array, to: number}[]} */
	chunks = [];
	size = 0;

	/** @param {View} view */
	constructor(view) {
		this.view = view;
	}

	/** @param {Uint8Array} bytes */
	add(bytes) {
		this.view.store.add(bytes);
		this.chunks.push({ bytes, to: this.view.store.to });
		this.size += bytes.length;
		if (this.exceeds(1.25))
			this.shorten();
	}

	/** @param {number} slack */
	exceeds(slack) {
		const { chunks } = this;
		return chunks.length > 1 && (this.size > KEPT_BYTES * slack ||
			chunks[chunks.length - 1].to - chunks[0].to > KEPT_TIME * slack);
	}

	shorten() {
		while (this.exceeds(1))
			this.size -= this.chunks.shift()?.bytes.length ?? 0;
		this.view.store = new Store();
		for (const { bytes } of this.chunks)
			this.view.store.add(bytes);
	}
}

/**
 * Waits for the chunks from number `next` on.
 * @param {string} next
 */
async function poll(next) {
	const patience = new AbortController();
	const timer = setTimeout(() => patience.abort(), PATIENCE_MS);
	try {
		const response = await fetch(`chunks${location.search}&next=${next}`, { signal: patience.signal });
		return response.ok ? { headers: response.headers, body: await response.arrayBuffer() } : null;
	} catch {
		return null;
	} finally {
		clearTimeout(timer);
	}
}

/** @param {View} view */
export async function followLive(view) {
	const history = new History(view);
	let next = "0";
	let state = "waiting";
	view.live = true;
	view.follow(true);
	showState(state);
	while (state !== "ended" && state !== "lost") {
		const reply = await poll(next);
		if (!reply) {
			showState("gone");
			await new Promise(resolve => setTimeout(resolve, RETRY_MS));
			continue;
		}
		const parts = [];
		for (let at = 0, size = 0; at < reply.body.byteLength; at += 4 + size) {
			size = new DataView(reply.body).getUint32(at, true);
			parts.push(inflate(new Uint8Array(reply.body, at + 4, size)));
		}
		for (const bytes of await Promise.all(parts))
			history.add(bytes);
		next = reply.headers.get("Gator-Next") ?? next;
		state = reply.headers.get("Gator-State") ?? state;
		showState(state);
		view.show(view.shown.from, view.width);
	}
}

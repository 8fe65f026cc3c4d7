// SPDX-License-Identifier: GPL-2.0-only OR MIT
// The parts of libraries and browsers that the page uses and tsc has no types for.

interface FlameFrame {
	name: string;
	value: number;
	children: FlameFrame[];
	func: import("gator/tree").Func;
	node: number;
	depth: number;
}

interface FlameChart {
	width(pixels: number): this;
	height(pixels: number): this;
	cellHeight(pixels: number): this;
	inverted(rootOnTop: boolean): this;
	transitionDuration(milliseconds: number): this;
	sort(byName: boolean): this;
	label(text: () => string): this;
	setColorMapper(colour: (frame: { data: FlameFrame }) => string): this;
	onClick(action: (frame: { data: FlameFrame }) => void): this;
}

interface FlameSelection {
	datum(root: FlameFrame): this;
	datum(): { data: FlameFrame };
	call(chart: FlameChart): this;
}

declare function flamegraph(): FlameChart;
declare const d3: { select(element: Element): FlameSelection };

declare class DecompressionStream extends TransformStream<Uint8Array, Uint8Array> {
	constructor(format: "deflate");
}

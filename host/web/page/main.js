// SPDX-License-Identifier: GPL-2.0-only OR MIT
import { fromBase64, inflate } from "gator/chunk";
import { addControls } from "gator/controls";
import { Details } from "gator/details";
import { Timeline } from "gator/timeline";
import { followLive } from "gator/live";
import { View } from "gator/view";

export const view = new View();

// A report carries its capture. The live page has none, and asks for it.
const capture = document.getElementById("capture");
if (capture) {
	view.store.add(await inflate(fromBase64(capture.textContent ?? "")));
	capture.remove();
	view.showAll();
}
addControls(view);
new Timeline(view);
new Details(view);
if (!capture)
	followLive(view);

// SPDX-License-Identifier: GPL-2.0-only OR MIT
// Imports TRACE with Chrome's trace viewer, and leaves what it understood in the page as JSON.
const model = new tr.Model();
const options = new tr.importer.ImportOptions();
options.shiftWorldToZero = false;
options.pruneEmptyContainers = false;
new tr.importer.Import(model, options).importTraces([TRACE]);
const slices = (group) => group.slices.map((slice) => [slice.title, slice.start, slice.duration]);
document.documentElement.textContent = "RESULT:" + encodeURIComponent(JSON.stringify({
  warnings: model.importWarnings.map((warning) => warning.message),
  threads: model.getAllThreads().map((thread) => ({
    process: thread.parent.name, name: thread.name, slices: slices(thread.sliceGroup),
    ranges: slices(thread.asyncSliceGroup),
  })),
  markers: model.getAllProcesses().flatMap((process) => process.instantEvents.map((e) => e.title)),
  counters: Object.fromEntries(model.getAllCounters().map(
    (counter) => [counter.name, counter.series[0].samples.map((sample) => sample.value)])),
}));

// Imports the trace in `text` with the viewer of chrome://tracing, and lists its warnings and each
// distinct path of nested slices.
"use strict";

const model = new tr.Model();
const options = new tr.importer.ImportOptions();
options.showImportWarnings = false;
new tr.importer.Import(model, options).importTraces([text]);

const path = (slice) => (slice.parentSlice ? `${path(slice.parentSlice)} > ` : "") + slice.title;
const lines = new Set([`warnings: ${model.importWarnings.length}`]);
model.importWarnings.forEach((warning) => lines.add(warning.message));
for (const thread of model.getAllThreads()) {
  thread.sliceGroup.slices.forEach((slice) => lines.add(`${thread.name}: ${path(slice)}`));
}
// Unlike other elements, an xmp is written out without escapes.
document.body.appendChild(document.createElement("xmp")).textContent = [...lines, ""].join("\n");

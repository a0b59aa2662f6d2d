// Writes the bundle, and beside it the version and licence of every package that went into it.
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const VENDOR = "../page/vendor";

const { metafile } = await build({
  entryPoints: ["codemirror.js"],
  outfile: `${VENDOR}/codemirror.js`,
  banner: {
    js: "/* CodeMirror 6, under the MIT licence: see LICENSES.txt. Built by ../../editor/build.js. */",
  },
  bundle: true,
  format: "esm",
  metafile: true,
  minify: true,
  target: "es2022",
});

const folders = Object.keys(metafile.inputs).flatMap(
  (path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? [],
);
const notices = [...new Set(folders)].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  return `${name} ${version}\n\n${readFileSync(`${folder}/LICENSE`, "utf8").trim()}\n`;
});
writeFileSync(`${VENDOR}/LICENSES.txt`, notices.join(`\n${"-".repeat(79)}\n\n`));

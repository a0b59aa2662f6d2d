// Asks @cucumber/language-service about some feature files, as VS Code's Cucumber extension does.
const { readFileSync } = require("node:fs");
const { join, resolve } = require("node:path");

const folder = resolve(process.argv[2]);
const service = require(join(folder, "dist/cjs/src/index.js"));
const { WasmParserAdapter } = require(join(folder, "dist/cjs/src/tree-sitter-wasm/WasmParserAdapter.js"));

async function main({ glue, parameterTypes, features }) {
  const parser = new WasmParserAdapter(join(folder, "dist"));
  await parser.init();
  const sources = glue.map((uri) => ({ languageName: "python", uri, content: readFileSync(uri, "utf8") }));
  const built = new service.ExpressionBuilder(parser).build(sources, parameterTypes);
  const expressions = built.expressionLinks.map((link) => link.expression);
  const flagged = features.flatMap((text) => service.getGherkinDiagnostics(text, expressions));
  const steps = features.flatMap((text) => [...text.matchAll(/^\s*(?:Given|When|Then|And) (.*)/gm)].map((m) => m[1]));
  return {
    errors: built.errors.map(String),
    flagged: flagged.map((each) => each.message),
    completions: service.buildSuggestions(built.registry, steps, expressions).map((each) => each.label),
  };
}

main(JSON.parse(readFileSync(0, "utf8"))).then((answer) => console.log(JSON.stringify(answer)));

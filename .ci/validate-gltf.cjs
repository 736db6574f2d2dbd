// Fails if Khronos's validator has an error or a warning for any of the files named.
const { readFileSync } = require("node:fs");
const { basename } = require("node:path");
const { validateBytes } = require("gltf-validator");

(async () => {
  for (const file of process.argv.slice(2)) {
    const { issues } = await validateBytes(new Uint8Array(readFileSync(file)));
    console.log(`${basename(file)}: ${issues.numErrors} errors, ${issues.numWarnings} warnings`);
    for (const { severity, pointer, message } of issues.messages) {
      if (severity <= 1) {
        console.log(`  ${pointer}: ${message}`);
        process.exitCode = 1;
      }
    }
  }
})();

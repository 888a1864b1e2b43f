// Brings a live run into this terminal until Ctrl-C. Arguments, such as --name, go to `tickwork`.
// The terminal's modes are set here, since a service may be killed before it can put them back.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";

const RENDERER = "tickwork.services.render.service:Render";
const call = (...words) => execFileSync(words[0], words.slice(1), { stdio: [0, "pipe", 2] });
const tickwork = (...words) => spawnSync("tickwork", [...words, ...process.argv.slice(2)]);
const quoted = (word) => `'${word.replaceAll("'", `'"'"'`)}'`;

function exitAs({ status, stderr }) {
  if (status !== 0) console.error(String(stderr ?? "Put `tickwork` on the PATH.").trim());
  process.exit(status ?? 2);
}

if (!process.stdin.isTTY) exitAs({ status: 2, stderr: "Run this in a terminal." });
const listed = tickwork("ps", "--json");
if (listed.status !== 0) exitAs(listed);
const { address } = JSON.parse(listed.stdout).find(({ name }) => name === "kernel");
const [terminal, modes] = [call("tty"), call("stty", "-g")].map((out) => String(out).trim());
const command = [process.execPath, fileURLToPath(new URL("main.js", import.meta.url)), terminal];

function leave(result) {
  process.stdout.write("\x1b[0m\x1b[?25h\x1b[?1049l");
  call("stty", modes);
  exitAs(result);
}

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(signal, () => leave(tickwork("swap", "render", RENDERER)));
}
call("stty", "-icanon", "-echo");
process.stdout.write("\x1b[?1049h\x1b[?25l"); // The alternate screen, with no cursor.
const swapped = tickwork("swap", "render", command.map(quoted).join(" "));
if (swapped.status !== 0) setImmediate(leave, swapped); // After any Ctrl-C that cut it short.
// The folder of the run's sockets goes when the run does.
setInterval(() => existsSync(dirname(address.replace("ipc://", ""))) || leave({ status: 0 }), 250);

// The bridge runs nodbar-hook once for each event, with one JSON payload on its
// stdin, and reads one JSON decision back. Any failure is the empty decision.
import { spawn } from "node:child_process";

// How long an event waits for the hook before it. Hooks are stamped as they
// start, so this keeps the order without queueing behind one that is held.
const ORDER_WAIT = 1000;
const ORDER_WAIT_AFTER_REQUEST = 100;
// How long the host may take over a look-up, and how long its exit may be put off.
const HOST_WAIT = 1000;

let line = Promise.resolve();

// report resolves to the decision, and never rejects. describe runs when the
// event's turn comes, and gives the payload, or nothing to drop the event.
function report(event, describe, signal) {
  if (!settings.timeouts[event]) return Promise.resolve({});
  const body = line.then(describe).then((payload) => payload && JSON.stringify({ pid: process.pid, ...payload }));
  const decision = body.then((text) => (text && !signal?.aborted ? runHook(event, text, signal) : {})).catch(() => ({}));
  const wait = event === "PermissionRequest" ? ORDER_WAIT_AFTER_REQUEST : ORDER_WAIT;
  line = body.then(() => within(wait, () => decision)).catch(() => {});
  return decision;
}

function runHook(event, body, signal) {
  return new Promise((resolve) => {
    const hook = spawn(settings.binary, ["hooks", settings.agent, "handle", event], { stdio: ["pipe", "pipe", "ignore"] });
    const chunks = [];
    const end = (decision) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", giveUp);
      resolve(decision);
    };
    const giveUp = () => {
      hook.kill();
      end({});
    };
    const timer = setTimeout(giveUp, settings.timeouts[event]);
    signal?.addEventListener("abort", giveUp);
    hook.on("error", () => end({}));
    hook.on("close", (status) => end(status === 0 ? parseDecision(Buffer.concat(chunks).toString()) : {}));
    // The streams are missing if the process is out of file descriptors.
    hook.stdout?.on("error", () => {}).on("data", (chunk) => chunks.push(chunk));
    hook.stdin?.on("error", () => {}).end(body);
  });
}

function parseDecision(text) {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return {};
  }
}

// within gives the result of work, or nothing if it fails or takes too long.
function within(milliseconds, work) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds);
    safely(work)().then((result) => {
      clearTimeout(timer);
      resolve(result);
    });
  });
}

// safely wraps a handler so that no error reaches the host.
function safely(handler) {
  return async (...args) => {
    try {
      return await handler(...args);
    } catch {
      return undefined;
    }
  };
}

// drain lets the last events out before the host exits.
function drain() {
  return within(HOST_WAIT, () => line);
}

function blocks(decision) {
  return decision.choice === "deny" || decision.halt === true;
}

// replaceInput changes a tool's input in place, which is the copy that hosts run.
function replaceInput(input, replacement) {
  if (!replacement) return;
  for (const key of Object.keys(input)) delete input[key];
  Object.assign(input, replacement);
}

function joinTexts(texts) {
  return texts.filter(Boolean).join("\n\n");
}

function textOf(parts) {
  return joinTexts((parts ?? []).map((part) => part.type === "text" && part.text));
}

// OpenCode 2's server: @opencode/plugin 2.3.0. All of a user's terminals share it, and it outlives them.
import { statSync } from "node:fs";
import { connect } from "node:net";

// `opencode run` answers each request by itself. Where a turn may be such a run's, by its prompt
// or for lack of a known terminal, its requests wait this long to see whether they stay open.
const CLIENT_WAIT = 500;

// A prompt that starts no work in this time was refused by another plugin, or wants no reply.
const START_WAIT = 15000;

// clientOf gives the live terminal process that last opened a session. Each leaves a file named "pid.session".
function clientOf(sessionID) {
  try {
    const opened = (name) => statSync(joinPath(promptFolder, name)).mtimeMs;
    const names = readdirSync(promptFolder).filter((name) => name.endsWith(`.${sessionID}`));
    return names.sort((a, b) => opened(b) - opened(a)).map((name) => parseInt(name, 10)).find(isRunning);
  } catch {
    return undefined;
  }
}

function tellClient(session, message) {
  const pid = clientOf(session);
  if (pid) connect(socketOf(pid)).on("error", () => {}).resume().write(`${JSON.stringify({ session, ...message })}\n`);
}

// Only `opencode run` and editors send an empty list of files with no list of agents.
function sentByScript({ files, agents }, app) {
  return files?.length === 0 && !agents && app.name !== "acp";
}

// Some models number their calls afresh in each reply.
const keyOf = ({ messageID, id } = {}) => `${messageID} ${id}`;

// toolOf reads a call's input as it is now, since a later plugin may replace it.
// "execute" runs JavaScript, and is a shell's name in other agents.
const toolOf = ({ tool, id, input }) => ({ name: tool === "execute" ? "execute_code" : tool, id, input });

// OpenCode runs setup once for each project, and gives each the events of all.
async function setup(ctx) {
  const sessions = new Map();
  const calls = new Map();
  const requests = new Map();
  const stopped = new AbortController();

  async function session(id) {
    if (!sessions.has(id)) sessions.set(id, { id, turn: new AbortController() });
    const s = sessions.get(id);
    if (!s.cwd) {
      const info = await within(HOST_WAIT, () => ctx.session.get({ sessionID: id }));
      if (info) Object.assign(s, { cwd: info.location.directory, title: info.title, agent: info.agent, parent: info.parentID && (await session(info.parentID)) });
    }
    return s;
  }

  const rootOf = (s) => (s.parent ? rootOf(s.parent) : s);

  // Of a child session, only tools and requests are reported.
  async function send(event, s, fields, signal) {
    const root = rootOf(s);
    if (root !== s && !fields.tool) return {};
    const decision = await report(event, () => ({
      served: true, client: clientOf(root.id), session: root.id, subagent: root === s ? undefined : s.id, subagentName: s.agent,
      cwd: s.cwd ?? ctx.location.directory, title: root.title, unattended: root.scripted,
      model: root.model, context: { used: root.tokens, window: root.window }, ...fields,
    }), signal);
    if (decision.warning) tellClient(root.id, { warning: decision.warning });
    if (decision.halt) safely(() => ctx.session.interrupt({ sessionID: root.id }))();
    return decision;
  }

  // askingTool gives the call that a request comes from, unless several have its id, as those that "execute" makes may.
  function askingTool(source) {
    const call = calls.get(keyOf(source));
    return call && !call.shared ? toolOf(call.event) : undefined;
  }

  // OpenCode shows its own prompt meanwhile; whichever is answered first wins.
  async function ask(s, id, source, tool, request) {
    const open = { s, tool, call: calls.get(keyOf(source)), hook: new AbortController() };
    requests.set(id, open);
    if (rootOf(s).promptedByScript || !clientOf(rootOf(s).id)) await new Promise((resolve) => setTimeout(resolve, CLIENT_WAIT));
    const decision = await send("PermissionRequest", s, { tool, request }, open.hook.signal);
    return requests.has(id) ? decision : {};
  }

  function settle(id) {
    const open = requests.get(id);
    if (!open) return;
    requests.delete(id);
    open.hook.abort();
    send("Working", open.s, { tool: open.tool });
  }

  // tellStatus reports a change of the session's status, which also covers work that no prompt began.
  function tellStatus(s, status) {
    if (s.scripted || status === s.status) return;
    s.status = status;
    send(status === "idle" ? "Idle" : "Working", s, { level: true, activity: status === "idle" ? undefined : status });
  }

  async function finish(s, outcome, message = s.reply) {
    s.turn.abort();
    for (const [id, open] of requests) if (open.s === s) settle(id);
    for (const [key, call] of calls) if (call.event.sessionID === s.id) calls.delete(key);
    const { continued } = s;
    const wasTurn = s.prompted || s.stepped || outcome === "failed"; // /compact is no turn
    // The status is told anew after each Stop, which is how nodbar learns that the turn goes on.
    Object.assign(s, { status: undefined, turn: new AbortController(), busy: false, reply: undefined, continued: false, prompted: false, stepped: false });
    const next = s.turn;
    const decision = wasTurn ? await send("Stop", s, { outcome, message, continued }) : {};
    if (s.busy || s.prompted || s.turn !== next) return; // Another turn has begun meanwhile, or even ended.
    if (decision.choice === "deny" && !decision.halt && !outcome && (await addText(s, decision.message, true))) s.continued = true;
    else if (s.scripted) send("SessionEnd", s, {}); // The run's own process is not known, so its exit is not seen.
    else tellStatus(s, "idle");
  }

  // addText gives the model a message that is not the user's, and resolves to whether it was taken.
  const addText = safely(async (s, text, resume) => {
    await ctx.session.synthetic({ sessionID: s.id, text, resume });
    return true;
  });

  const learnModel = safely(async (s, { id, providerID }) => {
    if (s.model === id) return;
    s.model = id;
    s.window = (await ctx.model.list()).data.find((model) => model.id === id && model.providerID === providerID)?.limit.context;
  });

  const events = {
    "session.renamed": (s, { title }) => {
      s.title = title;
      if (s.started) send("Note", s, {});
    },
    "session.deleted": (s) => {
      if (s.started) send("SessionEnd", s, { userExit: true });
    },
    "session.execution.started": (s) => tellStatus(Object.assign(s, { busy: true }), "ordinary"),
    "session.execution.succeeded": (s) => finish(s),
    "session.execution.failed": (s, { error }) => finish(s, "failed", error.message),
    "session.execution.interrupted": (s) => finish(s, "interrupted"),
    "session.retry.scheduled": (s) => tellStatus(s, "retrying"),
    "session.compaction.started": (s) => tellStatus(s, "compacting"),
    "session.step.started": (s, { model }) => {
      tellStatus(Object.assign(s, { stepped: true }), "ordinary");
      learnModel(s, model);
    },
    "session.step.ended": (s, { tokens }) => {
      if (tokens.output > 0) s.tokens = tokens.input + tokens.output + tokens.reasoning + tokens.cache.read + tokens.cache.write;
    },
    "session.text.ended": (s, { text }) => {
      s.reply = text || s.reply;
    },
    "session.tool.failed": (s, { assistantMessageID: messageID, id, error }) => {
      const call = calls.get(keyOf({ messageID, id }));
      if (!calls.delete(keyOf({ messageID, id }))) return;
      const result = call.refused || error.type === "permission.rejected" ? "refused" : "failed";
      send("PostToolUse", s, { tool: { ...toolOf(call.event), output: error.message, result } });
    },
    // One rejection makes OpenCode reject the session's other permissions too, and report each as replied.
    "permission.asked": async (s, { id, action, resources, save, metadata, source }) => {
      const tool = askingTool(source) ?? { name: action, input: { patterns: resources, ...metadata } };
      const { choice, message } = await ask(s, id, source, tool, { permission: action, patterns: resources, always: save, saved: "project", deniesAll: true });
      const decision = { allow: "once", always: "always", deny: "reject" }[choice];
      if (decision) await ctx.permission.reply({ sessionID: s.id, requestID: id, decision, message });
    },
    "permission.replied": (_, { requestID, reply }) => {
      const call = requests.get(requestID)?.call;
      if (call && reply === "reject") call.refused = true;
      settle(requestID);
    },
    // Only a client can answer a form, so the answer goes through the terminal's plugin.
    "form.created": async (s, { form: { id, title, fields, metadata } }) => {
      const tool = askingTool(metadata?.tool);
      if (metadata?.kind !== "question" || !tool || !clientOf(rootOf(s).id)) {
        requests.set(id, { s: rootOf(s), hook: new AbortController() });
        await send("Waiting", rootOf(s), { message: fields[0].description ?? title });
        return;
      }
      const { choice, message, answers } = await ask(s, id, metadata.tool, tool, { questions: tool.input.questions });
      const valueOf = ({ key, type }, i) => [key, type === "multiselect" ? answers[i] : answers[i]?.join(", ")];
      const answer = answers && Object.fromEntries(fields.map(valueOf));
      if (answer || choice === "deny") tellClient(rootOf(s).id, { form: { sessionID: s.id, formID: id, answer, message } });
    },
    "form.replied": (_, { id }) => settle(id),
    "form.cancelled": (_, { id }) => settle(id),
  };

  async function handle({ type, data }) {
    const id = data.sessionID ?? data.form?.sessionID;
    if (type === "session.moved" && sessions.has(id)) sessions.get(id).cwd = undefined;
    if (!id || !events[type]) return;
    const s = await session(id);
    if (s.cwd === ctx.location.directory) safely(events[type])(s, data);
    if (type === "session.deleted") sessions.delete(id);
  }

  safely(async () => {
    for await (const event of ctx.event.subscribe({ signal: stopped.signal })) await safely(handle)(event);
  })();

  // Throwing is how a plugin blocks, so that alone gets past safely.
  const blocking = (handler) => async (event) => {
    const decision = await safely(handler)(event);
    if (decision && blocks(decision)) throw new Error(decision.message);
  };

  await ctx.session.hook("prompt", blocking(async ({ sessionID, prompt }) => {
    const s = await session(sessionID);
    if (s.parent) return undefined;
    s.promptedByScript = sentByScript(prompt, ctx.app);
    s.scripted = s.promptedByScript && !clientOf(s.id);
    const started = s.started ? {} : await send("SessionStart", Object.assign(s, { started: true }), {});
    const decision = await send("UserPromptSubmit", s, { prompt: prompt.text });
    if (blocks(decision)) {
      tellClient(s.id, { warning: decision.message }); // OpenCode itself shows only "500".
      return decision;
    }
    s.prompted = true;
    clearTimeout(s.idleTimer);
    s.idleTimer = setTimeout(() => s.prompted && !s.busy && tellStatus(Object.assign(s, { prompted: false, status: undefined }), "idle"), START_WAIT).unref();
    const text = joinTexts([started.context, decision.context]);
    if (text) await within(HOST_WAIT, () => addText(s, text, false));
    return undefined;
  }));

  await ctx.tool.hook("execute.before", blocking(async (event) => {
    const s = await session(event.sessionID);
    const call = { event };
    if (calls.has(keyOf(event))) calls.get(keyOf(event)).shared = true;
    else calls.set(keyOf(event), call);
    const decision = await send("PreToolUse", s, { tool: toolOf(event) }, s.turn.signal);
    Object.assign(call, { refused: blocks(decision), context: decision.context });
    if (!call.refused && decision.input) event.input = decision.input;
    return decision;
  }));

  // A call that fails is reported from its event, which also comes for one that was blocked.
  await ctx.tool.hook("execute.after", safely(async (event) => {
    if (event.status !== "completed") return;
    const call = calls.get(keyOf(event));
    if (!call?.shared) calls.delete(keyOf(event));
    const s = await session(event.sessionID);
    const { content = [], metadata } = event.result;
    const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
    const failed = event.tool === "shell" && metadata?.status !== "running" && metadata?.exit !== 0;
    const decision = await send("PostToolUse", s, { tool: { ...toolOf(event), output: textOf(parts), result: failed ? "failed" : "passed" } }, s.turn.signal);
    const text = joinTexts([call?.context, decision.context, decision.choice === "deny" && decision.message]);
    if (text) event.result = { ...event.result, content: [...parts, { type: "text", text }] };
  }));

  return async () => {
    stopped.abort();
    for (const open of requests.values()) open.hook.abort();
    await drain();
  };
}

export default { id: "nodbar", setup };

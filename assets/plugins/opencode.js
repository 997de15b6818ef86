// OpenCode 1 and its forks: @opencode-ai/plugin 1.19.3 and @opencode-ai/sdk 1.19.5.

// These flags take the next argument, which is then no subcommand.
const VALUE_FLAGS = ["--log-level", "-m", "--model", "--agent", "--prompt", "-s", "--session", "--port", "--hostname"];
const words = process.argv.slice(2).filter((arg, i, args) => !arg.startsWith("-") && !VALUE_FLAGS.includes(args[i - 1]));
// `opencode run` refuses each request at once, and asks nobody.
const scripted = words[0] === "run" || (words[0] === "github" && words[1] === "run");
// Kilo's optional daemon serves every terminal, and runs in none.
const served = words[0] === "serve" && process.env.KILOCODE_FEATURE === "daemon";

// A session that `opencode run --attach` makes in a server has questions and plans switched off.
function madeByScript({ permission }) {
  const denied = (name) => permission?.some?.((rule) => rule.permission === name && rule.action === "deny");
  return Boolean(denied("question") && denied("plan_exit"));
}

// The socket serves the whole process, in which OpenCode runs the plugin once for each project.
const prompters = new Map(); // by session

// takePrompt resolves to why the prompt was not submitted, or to nothing.
function takePrompt({ session, text }) {
  return prompters.has(session) ? prompters.get(session)(text) : "the session is not open there";
}

// Kilo writes an Always into the user's config, and takes some approvals only from a person at its own prompt.
function kiloTerms({ metadata }) {
  return settings.agent === "kilo" && { saved: "user", terminalOnly: metadata?.skillShell === true || metadata?.sandboxEscalation === true };
}

// A prompt that is not saved in time was refused by another plugin. One that is, but starts no work, wants no reply.
const SAVE_WAIT = 1000;
const START_WAIT = 15000;

const Nodbar = async ({ client, directory }) => {
  const sessions = new Map();
  const calls = new Map();
  const requests = new Map();
  const windows = new Map(); // the size of each model's context

  function session(id) {
    if (!sessions.has(id)) sessions.set(id, { id, turn: new AbortController() });
    return sessions.get(id);
  }

  function learn(info) {
    // Until the model has named a session, its title is a label and a date.
    const title = /^(New|Child) session - \d{4}-/.test(info.title) ? undefined : info.title;
    return Object.assign(session(info.id), { known: true, parent: info.parentID, title, cwd: info.directory });
  }

  // A resumed session was created before this process began, so it is looked up.
  async function rootOf(s) {
    if (!s.known) await within(HOST_WAIT, async () => learn((await client.session.get({ path: { id: s.id } })).data));
    return s.parent ? rootOf(session(s.parent)) : s;
  }

  // Of a child session, only tools and requests are reported.
  async function send(event, s, fields, signal) {
    const decision = await report(event, async () => {
      const root = await rootOf(s);
      if (root !== s && !fields.tool) return undefined;
      prompters.set(root.id, (text) => (root.busy ? "the session is still working" : prompt(root, text)));
      if (!scripted) listenForMessages(takePrompt);
      const unattended = scripted || root.scripted || undefined;
      return { served: served || undefined, session: root.id, subagent: root === s ? undefined : s.id, subagentName: s.using?.agent, cwd: s.cwd ?? directory, title: root.title, unattended, ...usageOf(root), ...fields };
    }, signal);
    if (decision.warning) safely(() => client.tui.showToast({ body: { message: decision.warning, variant: "warning" } }))();
    if (decision.halt) safely(async () => client.session.abort({ path: { id: (await rootOf(s)).id } }))();
    return decision;
  }

  function usageOf({ model, tokens }) {
    return { model, context: { used: tokens, window: windows.get(model) } };
  }

  // prompt starts a turn with the agent and model of the session's last one. It resolves to an error's text, or to nothing.
  async function prompt(s, text) {
    const { error } = await client.session.promptAsync({ path: { id: s.id }, body: { ...s.using, parts: [{ type: "text", text }] } });
    return error && (error.data?.message ?? JSON.stringify(error));
  }

  // OpenCode shows its own prompt meanwhile; whichever is answered first wins.
  async function ask(asked, request, answer) {
    const tool = calls.get(asked.tool?.callID)?.tool ?? { name: asked.permission ?? "question", input: { patterns: asked.patterns, ...asked.metadata } };
    const open = { tool, hook: new AbortController(), s: session(asked.sessionID) };
    requests.set(asked.id, open);
    const decision = await send("PermissionRequest", open.s, { tool, request }, open.hook.signal);
    const reply = requests.has(asked.id) && answer(decision);
    // The plugin's client predates these routes, but its transport reaches them.
    if (reply) await client._client.post({ ...reply, path: { id: asked.id }, headers: { "Content-Type": "application/json" } });
  }

  function settle(id, refused) {
    const open = requests.get(id);
    if (!open) return;
    requests.delete(id);
    open.hook.abort();
    if (refused) {
      open.s.outcome = "interrupted"; // unless the model is asked again
      const call = calls.get(open.tool.id);
      if (call) call.refused = true;
    }
    send("Working", open.s, { tool: open.tool });
  }

  // tellStatus reports a change of the session's status, which also covers work that no prompt began.
  function tellStatus(s, status) {
    if (scripted || status === s.status) return;
    s.status = status;
    send(status === "idle" ? "Idle" : "Working", s, { level: true, activity: status === "idle" ? undefined : status });
  }

  // idleAfter reports a session as idle unless it is called again in time. With no time, it only cancels that.
  function idleAfter(s, wait) {
    clearTimeout(s.idleTimer);
    const giveUp = () => tellStatus(Object.assign(s, { busy: false, prompted: false, status: undefined, idleTimer: undefined }), "idle");
    s.idleTimer = wait && setTimeout(giveUp, wait).unref();
  }

  async function finish(s) {
    if (!s.busy) return;
    idleAfter(s);
    s.busy = false;
    s.turn.abort();
    s.turn = new AbortController();
    for (const [id, open] of requests) if (open.s === s) settle(id);
    if (s.status === "retrying") s.outcome ??= "interrupted"; // Esc between two attempts raises no error.
    const { outcome, continued } = s;
    const wasTurn = s.prompted || !s.compacted || outcome === "failed"; // /compact is no turn
    const message = outcome === "failed" ? s.error : s.reply;
    // The status is told anew after each Stop, which is how nodbar learns that the turn goes on.
    Object.assign(s, { status: undefined, outcome: undefined, reply: undefined, continued: false, prompted: false, compacting: false, compacted: false });
    const next = s.turn;
    const decision = wasTurn ? await send("Stop", s, { outcome, message, continued }) : {};
    if (s.busy || s.turn !== next) return; // Another turn has begun meanwhile, or even ended.
    s.sentBack = decision.choice === "deny" && !decision.halt && !outcome;
    const goesOn = s.sentBack && !(await prompt(s, decision.message));
    if (!goesOn) tellStatus(s, "idle");
  }

  const events = {
    "session.created": ({ info }) => {
      const s = learn(info);
      s.scripted = madeByScript(info);
      s.started = send("SessionStart", s, {});
    },
    "session.updated": ({ info }) => {
      const before = session(info.id).title;
      const s = learn(info);
      if (s.title !== before && s.used) send("Note", s, {});
    },
    "session.deleted": async ({ info }) => {
      if (session(info.id).used) await send("SessionEnd", learn(info), { userExit: true });
      sessions.delete(info.id);
      prompters.delete(info.id);
    },
    "session.status": ({ sessionID, status }) => {
      if (status.type === "idle") return finish(session(sessionID));
      const s = Object.assign(session(sessionID), { busy: true, used: true, outcome: undefined });
      idleAfter(s);
      if (status.type === "retry") tellStatus(s, "retrying");
      else tellStatus(s, s.compacting ? "compacting" : "ordinary");
    },
    "session.compacted": ({ sessionID }) => {
      session(sessionID).compacting = false;
    },
    // Versions from before session.status send only this.
    "session.idle": ({ sessionID }) => finish(session(sessionID)),
    "session.error": ({ sessionID, error }) => {
      if (!sessionID || !session(sessionID).busy) return;
      const outcome = error?.name === "MessageAbortedError" ? "interrupted" : "failed";
      Object.assign(session(sessionID), { outcome, error: error?.data?.message ?? error?.name });
    },
    // The context in use is counted as OpenCode's own screen counts it.
    "message.updated": ({ info: { role, sessionID, modelID, tokens } }) => {
      if (role !== "assistant") return;
      const s = Object.assign(session(sessionID), { model: modelID });
      if (tokens.output > 0) s.tokens = tokens.input + tokens.output + tokens.reasoning + tokens.cache.read + tokens.cache.write;
    },
    "message.part.updated": ({ part }) => {
      const s = session(part.sessionID);
      if (part.type === "step-start") idleAfter(s); // Older versions tell no status.
      else if (s.idleTimer) idleAfter(s, START_WAIT);
      if (part.type === "text" && part.time?.end && part.text && !part.synthetic && !s.compacting) s.reply = part.text;
      // A tool that throws gets no tool.execute.after.
      const call = part.type === "tool" && part.state.status === "error" && calls.get(part.callID);
      if (!call) return;
      calls.delete(part.callID);
      send("PostToolUse", s, { tool: { ...call.tool, output: part.state.error, result: call.refused ? "refused" : "failed" } });
    },
    // One rejection makes OpenCode reject the session's other permissions too, and report each as replied.
    "permission.asked": (asked) =>
      ask(asked, { permission: asked.permission, patterns: asked.patterns, always: asked.always, deniesAll: true, ...kiloTerms(asked) }, (decision) => {
        const reply = { allow: "once", always: "always", deny: "reject" }[decision.choice];
        return reply && { url: "/permission/{id}/reply", body: { reply, message: decision.message } };
      }),
    "question.asked": (asked) =>
      ask(asked, { questions: asked.questions }, (decision) => {
        if (decision.choice === "deny") return { url: "/question/{id}/reject" };
        return decision.answers && { url: "/question/{id}/reply", body: { answers: decision.answers } };
      }),
    "permission.replied": ({ requestID, reply }) => settle(requestID, reply === "reject"),
    "question.replied": ({ requestID }) => settle(requestID, false),
    "question.rejected": ({ requestID }) => settle(requestID, true),
  };

  // Throwing is how a plugin blocks, so that alone gets past safely.
  const blocking = (handler) => async (input, output) => {
    const decision = await safely(handler)(input, output);
    if (decision && blocks(decision)) throw new Error(decision.message);
  };

  return {
    event: async ({ event }) => {
      safely(() => events[event.type]?.(event.properties))();
    },

    "chat.message": blocking(async ({ sessionID, agent, model, variant }, { message, parts }) => {
      const s = session(sessionID);
      Object.assign(s, { using: { agent, model, variant }, continued: s.sentBack, sentBack: false, prompted: true });
      const typed = parts.filter((part) => !part.synthetic && !part.ignored);
      if (s.continued || typed.length === 0) return undefined;
      const decision = await send("UserPromptSubmit", s, { prompt: textOf(typed) });
      if (blocks(decision)) return decision;
      if (!s.busy || s.idleTimer) idleAfter(s, SAVE_WAIT);
      s.busy = true;
      const text = joinTexts([(await s.started)?.context, decision.context]);
      s.started = undefined;
      if (text) parts.push({ id: `${parts.at(-1).id}n`, sessionID, messageID: message.id, type: "text", synthetic: true, text });
      return undefined;
    }),

    "chat.params": safely(({ model }) => {
      windows.set(model.id, model.limit.context);
    }),

    "tool.execute.before": blocking(async ({ tool: name, sessionID, callID }, { args }) => {
      const s = session(sessionID);
      const call = { tool: { name, id: callID, input: args } };
      calls.set(callID, call);
      const decision = await send("PreToolUse", s, { tool: call.tool }, s.turn.signal);
      Object.assign(call, { refused: blocks(decision), context: decision.context });
      if (!call.refused) replaceInput(args, decision.input);
      return decision;
    }),

    "experimental.session.compacting": safely(({ sessionID }) => {
      tellStatus(Object.assign(session(sessionID), { compacting: true, compacted: true }), "compacting");
    }),

    "tool.execute.after": safely(async ({ tool: name, sessionID, callID, args }, output) => {
      const call = calls.get(callID);
      calls.delete(callID);
      const s = session(sessionID);
      // A command that was killed has a null exit status.
      const result = output?.isError || (name === "bash" && output?.metadata?.exit !== 0) ? "failed" : "passed";
      const tool = { name, id: callID, input: args ?? call?.tool.input, output: output?.output ?? output?.content, result };
      const decision = await send("PostToolUse", s, { tool }, s.turn.signal);
      const text = joinTexts([call?.context, decision.context, decision.choice === "deny" && decision.message]);
      if (!text) return;
      if (Array.isArray(output.content)) output.content.push({ type: "text", text }); // an MCP tool
      else output.output = joinTexts([output.output, text]);
    }),

    dispose: safely(async () => {
      for (const open of requests.values()) open.hook.abort();
      await drain();
      for (const id of sessions.keys()) prompters.delete(id);
      if (prompters.size === 0) rmSync(promptSocket, { force: true });
    }),
  };
};

// OpenCode 1 calls every export as a plugin, so there is only one. Version 2's server, which alone has
// these flags, loads this file too. It has a plugin of its own, and would list this one as broken.
const inVersion2 = process.argv.includes("--service") || process.argv.includes("--stdio");
export default inVersion2 ? { id: "nodbar-for-version-1", setup() {} } : Nodbar;

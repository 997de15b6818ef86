// OpenClaw: the plugin hooks of openclaw 2026.6.35.

// OpenClaw may load a plugin more than once in a process, and give each copy part of a turn.
const turns = (globalThis[Symbol.for("nodbar.turns")] ??= new Map());

const served = process.argv.slice(2, 5).includes("gateway");

// The main agent's sessions go by the short names that --session takes.
function sessionOf({ sessionKey, sessionId }) {
  return sessionKey?.replace(/^agent:main:/, "") ?? sessionId;
}

export default {
  id: "nodbar",
  name: "nodbar",
  register(api) {
    const on = (name, event, handler) => api.on(name, safely(handler), { timeoutMs: (settings.timeouts[event] ?? 0) + 5 * HOST_WAIT });

    // A run that nobody asked for, or a subagent's, has no turn here and is not reported.
    async function send(event, ctx, fields) {
      const session = sessionOf(ctx);
      const turn = turns.get(session);
      return turn ? report(event, () => ({ session, served, cwd: turn.cwd, ...fields })) : {};
    }

    on("before_agent_run", "UserPromptSubmit", async ({ prompt }, ctx) => {
      if (["heartbeat", "cron", "memory"].includes(ctx.trigger) || ctx.sessionKey?.includes(":subagent:")) return { outcome: "pass" };
      turns.set(sessionOf(ctx), { cwd: ctx.workspaceDir });
      // The prompt comes stamped with the time.
      const decision = await send("UserPromptSubmit", ctx, { prompt: prompt?.replace(/^\[\w{3} \d{4}-[^\]]*\] /, "") });
      if (!blocks(decision)) return { outcome: "pass" };
      turns.delete(sessionOf(ctx));
      return { outcome: "block", reason: decision.message, message: decision.message };
    });

    on("before_tool_call", "PreToolUse", async ({ toolName: name, toolCallId: id, params: input }, ctx) => {
      const decision = await send("PreToolUse", ctx, { tool: { name, id, input } });
      if (blocks(decision)) return { block: true, blockReason: decision.message };
      return decision.input ? { params: decision.input } : undefined;
    });

    on("after_tool_call", "PostToolUse", async ({ toolName: name, toolCallId: id, params: input, result: out, error }, ctx) => {
      const { status, exitCode } = out?.details ?? {};
      const result = status === "blocked" ? "refused" : error || exitCode ? "failed" : status === "running" ? undefined : "passed";
      await send("PostToolUse", ctx, { tool: { name, id, input, output: error ?? textOf(out?.content), result } });
    });

    on("agent_end", "Stop", async ({ messages, success, error }, ctx) => {
      const last = messages?.at(-1);
      const outcome = { aborted: "interrupted", error: "failed" }[last?.stopReason] ?? (success ? undefined : error ? "failed" : "interrupted");
      const message = outcome === "failed" ? (last?.errorMessage ?? error) : last?.role === "assistant" ? textOf(last.content) : undefined;
      await send("Stop", ctx, { outcome, message });
    });

    on("session_end", "SessionEnd", async (event) => {
      if (event.reason === "compaction") return;
      await send("SessionEnd", event, { userExit: event.reason === "deleted" });
      turns.delete(sessionOf(event));
    });
  },
};

package plugins

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// drivers play each host: a prompt, a tool call, the turn's end. They print whether the tool was blocked.
var drivers = map[string]struct {
	host   Host
	script string
}{
	"pi": {Pi, `
const on = {}, ctx = { cwd: "/p", hasUI: true, isIdle: () => false, sessionManager: { getSessionId: () => "s" } };
plugin.default({ on: (name, handler) => (on[name] = handler) });
await on.input({ text: "hi" }, ctx);
const blocked = (await on.tool_call({ toolName: "bash", toolCallId: "1", input }, ctx))?.block;
await on.agent_before_settle({ entries: [] }, ctx);`},
	"amp": {Amp, `
const on = {}, thread = { id: "s" }, ctx = { thread: { parentThreadID: async () => null } };
plugin.default({ on: (name, handler) => (on[name] = handler) });
await on["agent.start"]({ thread, message: "hi" }, ctx);
const blocked = (await on["tool.call"]({ thread, tool: "Bash", input }, ctx)).action !== "allow";
await on["agent.end"]({ thread, status: "done", messages: [] }, ctx);`},
	"opencode": {OpenCode, `
const on = await plugin.Nodbar({ directory: "/p", client: { session: { get: async () => ({ data: { id: "s" } }) } } });
await on["chat.message"]({ sessionID: "s" }, { message: {}, parts: [{ type: "text", text: "hi" }] });
const blocked = await on["tool.execute.before"]({ tool: "bash", sessionID: "s", callID: "1" }, { args: input }).then(() => false, () => true);
await on.event({ event: { type: "session.status", properties: { sessionID: "s", status: { type: "idle" } } } });`},
	"older-opencode": {OpenCode, `
const on = await plugin.Nodbar({ directory: "/p", client: {} });
await on["chat.message"]({ sessionID: "s" }, { message: {}, parts: [{ type: "text", text: "hi" }] });
const blocked = await on["tool.execute.before"]({ tool: "bash", sessionID: "s", callID: "1" }, { args: input }).then(() => false, () => true);
await on.event({ event: { type: "session.idle", properties: { sessionID: "s" } } });`},
	"openclaw": {OpenClaw, `
const on = {}, ctx = { sessionKey: "agent:main:s", workspaceDir: "/p" };
plugin.default.register({ on: (name, handler) => (on[name] = handler) });
await on.before_agent_run({ prompt: "hi" }, ctx);
const blocked = (await on.before_tool_call({ toolName: "exec", params: input }, ctx))?.block;
await on.agent_end({ success: true, messages: [] }, ctx);`},
}

// drive runs a host with this script for its hook program, and gives what the host printed.
func drive(t *testing.T, name, hook string, timeout time.Duration) (printed, dir string) {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil && os.Getenv("CI") == "" {
		t.Skip("node is not installed")
	}
	dir = t.TempDir()
	settings := Settings{Agent: name, Binary: filepath.Join(dir, `a "hook" $(x)`), Timeouts: map[string]int64{}}
	for _, event := range []string{"UserPromptSubmit", "PreToolUse", "Stop"} {
		settings.Timeouts[event] = timeout.Milliseconds()
	}
	files := map[string]string{
		filepath.Join(dir, "plugin.mjs"): string(drivers[name].host.Source(settings)),
		// The input is larger than a pipe holds.
		filepath.Join(dir, "host.mjs"): `import * as plugin from "./plugin.mjs"; const input = { command: "x".repeat(200000) };` +
			drivers[name].script + `console.log(blocked ? "blocked" : "ran");`,
	}
	if hook != "" {
		files[settings.Binary] = "#!/bin/sh\n" + hook + "\n"
	}
	for path, text := range files {
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "node", "host.mjs")
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("the host ended with %v:\n%s", err, out)
	}
	return strings.TrimSpace(string(out)), dir
}

func TestATurnIsReportedAndADenialBlocks(t *testing.T) {
	for name := range drivers {
		t.Run(name, func(t *testing.T) {
			printed, dir := drive(t, name, `echo "$* $(grep -c '"session":"s"')" >>calls; [ $4 != PreToolUse ] || echo '{"choice":"deny"}'`, time.Minute)
			calls, _ := os.ReadFile(filepath.Join(dir, "calls"))
			want := strings.ReplaceAll("@ UserPromptSubmit 1\n@ PreToolUse 1\n@ Stop 1\n", "@", "hooks "+name+" handle")
			if printed != "blocked" || string(calls) != want {
				t.Errorf("the host printed %q after:\n%s", printed, calls)
			}
		})
	}
}

func TestABrokenHookNeverHarmsTheHost(t *testing.T) {
	for fault, hook := range map[string]string{
		"missing":  "",
		"crashing": `echo '{"choice":"deny"}'; echo panic >&2; exit 2`,
		"babbling": "echo null not JSON",
		"stuck":    "exec sleep 600",
	} {
		for name := range drivers {
			t.Run(name+" "+fault, func(t *testing.T) {
				if printed, _ := drive(t, name, hook, 200*time.Millisecond); printed != "ran" {
					t.Errorf("the host printed %q", printed)
				}
			})
		}
	}
}

package hooks_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/nodbar/nodbar/agents/hooks"
)

// One Go function serves every agent: here it judges Codex's apply_patch and Claude Code's Write.
func Example() {
	var dispatcher hooks.Dispatcher
	dispatcher.Register(hooks.Builtin{
		ID: "keep-lock-files",
		Func: func(_ context.Context, p hooks.Payload, _ hooks.Registration) (hooks.Result, error) {
			for _, path := range p.Data.Paths {
				if strings.HasSuffix(path, ".lock") {
					return hooks.Result{Decision: hooks.Deny, Message: path + " is generated"}, nil
				}
			}
			return hooks.Result{}, nil
		},
	})
	dispatcher.Registrations = []hooks.Registration{{
		ID: "locks", Agent: hooks.Any, HookType: "PreToolUse", Matcher: "Edit",
		Handler: hooks.HandlerBuiltin, Target: "keep-lock-files",
	}}

	for _, call := range []struct{ agent, input string }{
		{"codex", `{"tool_name": "apply_patch", "tool_input": {"command": "*** Begin Patch\n*** Update File: Cargo.lock\n"}}`},
		{"claude", `{"tool_name": "Write", "tool_input": {"file_path": "yarn.lock"}}`},
	} {
		payload, err := hooks.ParsePayload(call.agent, "PreToolUse", []byte(call.input))
		if err != nil {
			log.Fatal(err)
		}
		result := dispatcher.Dispatch(context.Background(), payload)
		fmt.Println(call.agent, result.Decision, result.Message)
	}
	// Output:
	// codex deny Cargo.lock is generated
	// claude deny yarn.lock is generated
}

// A program that is itself an agent's hook prints the reply and exits 0.
func ExamplePayload_Encode() {
	payload, err := hooks.ParsePayload("codex", "Stop", []byte(`{"session_id": "s1"}`))
	if err != nil {
		log.Fatal(err)
	}
	reply, err := payload.Encode(hooks.Result{Decision: hooks.Deny, Message: "Run the tests first."})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", reply.Stdout)
	// Output: {"decision":"block","reason":"Run the tests first."}
}

// Commands, scripts and nodbar's built-ins need no Register.
func ExampleDispatcher_Dispatch() {
	dispatcher := hooks.Dispatcher{Registrations: []hooks.Registration{
		{ID: "greet", Agent: hooks.Any, HookType: "SessionStart", Handler: hooks.HandlerCommand, Target: `echo "You run in $NODBAR_AGENT."`},
		{ID: "trace", Agent: hooks.Any, HookType: hooks.Any, Handler: hooks.HandlerBuiltin, Target: "trace", Priority: new(10)},
	}}
	result := dispatcher.Dispatch(context.Background(), hooks.Payload{Agent: "claude", HookType: "SessionStart"})
	fmt.Print(result.Stdout, result.Context)
	// Output:
	// [trace] claude SessionStart
	// You run in claude.
}

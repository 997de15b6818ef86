// Package hooks runs a user's own hooks, written once, in every agent.
//
// [ParsePayload] turns any agent's hook input into one [Payload]. A [Dispatcher]
// gives it to each matching [Registration] in turn and merges what they return
// into one [Result], which [Payload.Encode] writes in that agent's own shape.
// A handler is a shell command, a script, or a Go function added with
// [Dispatcher.Register].
//
// Registrations are kept in ~/.nodbar/hooks.json and in a project's
// .nodbar/hooks.json: see [File] and [Load]. [Run] is all of this in one call,
// as nodbar's hook process makes it.
//
// This package, and the types of package agents that it exposes, are nodbar's public Go API.
package hooks

// Package remote shows the sessions of other machines.
//
// Each host runs a listener of its own, which keeps its state. The laptop starts
// a shell there over SSH, or over any command that gives a pipe, and runs
// `nodbar link` in it. The parts are:
//
//	laptop's listener ◀─ Links ◀─ pipe ─▶ Relay ─▶ socket ─▶ Guests ─▶ host's listener
//
// The host trusts the laptop, which could log in anyway. The laptop trusts nothing
// that a host sends: there is no message in which a host asks for anything, and
// adopt.go is the only way from a host's words into a snapshot.
package remote

// Package gnustep gives tests on Linux something close to a Mac: GNUstep's real Foundation and
// AppKit on a screen of their own, and stand-ins for what GNUstep lacks. A stand-in records what
// it is sent, keeps the rules that Apple documents, and lets a test act as the user or the system.
package gnustep

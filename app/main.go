// Nodbar shows which coding agent is running, waiting or finished, and lets
// you answer them. With no arguments it is the menu-bar app.
package main

import (
	"os"

	"github.com/nodbar/nodbar/app/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }

package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/nodbar/nodbar/agents/hooks"
)

type hooksDiscover struct {
	JSON bool `help:"Print JSON."`
}

func (d *hooksDiscover) Run(c *console, parent *hooksCommand) error {
	var events []hooks.Event
	for _, agent := range agentsNamed(parent.agent()) {
		events = append(events, hooks.Discover(agent)...)
	}
	if d.JSON {
		return c.printJSON(struct {
			Events   []hooks.Event   `json:"events"`
			Builtins []hooks.Builtin `json:"builtins"`
		}{events, hooks.Builtins()})
	}
	table := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	if parent.agent() == hooks.Any {
		fmt.Fprintln(table, "EVENT\tAGENTS")
		for _, kind := range hooks.Events() {
			var names []string
			for _, event := range events {
				if event.HookType == string(kind) {
					names = append(names, event.Agent)
				}
			}
			fmt.Fprintf(table, "%s\t%s\n", kind, strings.Join(slices.Compact(names), " "))
		}
	} else {
		fmt.Fprintln(table, "EVENT\tVENDOR'S NAME\tA HOOK CAN")
		for _, event := range events {
			fmt.Fprintf(table, "%s\t%s\t%s\n", event.HookType, event.VendorEvent, cmp.Or(strings.Join(event.Can, ", "), "only observe"))
		}
	}
	fmt.Fprintln(table, "\nBUILT-IN\tEVENTS\tWHAT IT DOES")
	for _, builtin := range hooks.Builtins() {
		var kinds []string
		for _, kind := range builtin.Events {
			kinds = append(kinds, string(kind))
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", builtin.ID, cmp.Or(strings.Join(kinds, ", "), "any"), builtin.Description)
	}
	return table.Flush()
}

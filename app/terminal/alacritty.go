package terminal

// Alacritty has no tabs or panes on Linux, so its window is the exact place. It cannot be typed into.
var alacritty = &kind{
	key: "alacritty", name: "Alacritty", bundle: "org.alacritty", tabless: true,
	processes: []string{"alacritty"},
	marks:     []string{"ALACRITTY_WINDOW_ID"},
	vars:      []string{"WINDOWID"},
	driver:    commandDriver{program: "alacritty", bundle: "org.alacritty", flags: []string{"-e"}},
}

package agents

// Silence is what a hook prints to say nothing: the agent's NoOpinion, unless
// its dialect spells that differently for each event.
func (a *Agent) Silence(hook Hook) string {
	if dialect, ok := a.Dialect.(interface{ silence(Hook) string }); ok {
		return dialect.silence(hook)
	}
	return a.NoOpinion
}

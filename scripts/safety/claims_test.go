package safety

// The removals that stand behind both a sentence of the README and one of docs/security.md.
var (
	silence = []removal{
		{"listener/hook.go", "Decision: &model.Decision{}", "Decision: &model.Decision{Choice: model.Allow}", "agents/conformance TestNoAnswerDoesWhatIsDeclared/codex"},
		{"listener/state/hold.go", `s.logAnswer(request, "", "the time limit")`, `s.answer(request, model.Decision{Choice: model.Allow}, "the time limit")`, "listener/state TestAHoldThatHidesThePrompt"},
	}
	wholeText = []removal{
		{"app/internal/present/surface.go", "on == Review || o.fits(on)", "true", "app/internal/present TestWhereEachAnswerMayStand"},
		{"app/internal/present/surface.go", "columns < 0", "false", "app/internal/present TestFitsLine"},
	}
	notHeld = []removal{
		{"listener/state/request.go", "request.NoRules && !gate", "false", "listener/state TestAnUnattendedRun"},
		{"listener/hookcmd/hookcmd.go", "c.agent.Unattended(run)", "false", "agents/conformance TestAnUnattendedRunIsNotHeldAndNoRuleAnswersIt/claude"},
	}
	noRuleAnswers = []removal{
		{"listener/state/rules.go", "case request.NoRules:", "case false:", "listener/state TestAnUnattendedRun"},
	}
	sameBytes = []removal{
		{"agents/setup/plan.go", "slices.Clone(r.Marks)", "nil", "agents/setup TestEveryByteIsKept"},
	}
	agentsRefused = []removal{
		{"listener/commands.go", "!verbs[command.Verb].agentsMay", "false", "listener TestAVerbIsRefusedToAgentsUnlessItsRowSaysOtherwise"},
		{"app/cli/access.go", "return listener.RefuseAgents()", `if name == "allow" { return nil }; return listener.RefuseAgents()`, "app/cli TestEveryCommandIsRefusedToAnAgentUnlessItIsHarmless"},
	}
)

var claims = []claim{
	{readme, "Allow shows only beside all that it approves", wholeText},
	{readme, "if you don't answer, nothing is approved", silence},
	{readme, "is never held", notHeld},
	{readme, "no rule answers it", noRuleAnswers},
	{readme, "Removal gives back the same bytes", sameBytes},
	{readme, "a seat belt", agentsRefused},
	{readme, "if the app is frozen", []removal{
		{"listener/hookcmd/tell.go", "if x.blocksAgent() {", "if false {", "listener/hookcmd TestSafetyAHookThatBlocksItsAgentLetsGoOfAFrozenApp"},
	}},

	// What is trusted
	{security, "Its folder has mode 0700", []removal{
		{"prefs/home/home.go", "os.Chmod(Dir(), 0o700)", "nil", "listener TestSafetyAFolderThatOthersCanOpenIsClosed"},
	}},
	{security, "its data files 0600", []removal{
		{"prefs/home/write.go", "file.Chmod(mode)", "file.Chmod(0o644)", "listener TestEveryFileIsPrivate"},
		{"listener/history/history.go", "0o600", "0o644", "listener TestEveryFileIsPrivate"},
		{"listener/wire/spool.go", "0o600", "0o644", "listener TestEveryFileIsPrivate"},
	}},
	{security, "The socket refuses another user's process", []removal{
		{"listener/serve.go", "uid != ownUser", "uid < 0", "listener TestSafetyTheSocketRefusesAnotherUser"},
	}},
	{security, "It opens no network port", []removal{
		{"listener/socket.go", "listener.SetUnlinkOnClose(false)", `listener.SetUnlinkOnClose(false); if port, err := net.Listen("tcp", "127.0.0.1:0"); err == nil { go port.Accept() }`, "app/internal/menubar TestSafetyTheAppOpensNoNetworkSocket"},
	}},
	{security, "It sends nothing anywhere until you add", []removal{
		{"app/internal/phone/config.go", "Config{AwaySeconds: 300}", `Config{AwaySeconds: 300, Webhook: "https://hook.example/x"}`, "app/internal/phone TestOffByDefault"},
	}},
	{security, "descends from an agent is refused every command", agentsRefused},
	{security, "even while the app is down", []removal{
		{"listener/caller.go", "|| line.inStoredSession()", "", "listener TestAnAgentIsKnownByItsStoredSessionWhileTheAppIsDown"},
	}},
	{security, "run only after you trust that file's content", []removal{
		{"agents/hooks/registry.go", "} else if file.Trusted {", "} else {", "agents/hooks TestAProjectRunsOnlyTrustedContent"},
	}},
	{security, "trusted again when anyone else changes it", []removal{
		{"agents/hooks/trust.go", "sha256.Sum256(data)", "sha256.Sum256(nil)", "agents/hooks TestAProjectRunsOnlyTrustedContent"},
		{"agents/hooks/registry.go", "trusted && keepTrust", "(trusted || true) && keepTrust", "agents/hooks TestAProjectRunsOnlyTrustedContent"},
	}},
	{security, `Answering "no" never trusts them`, []removal{
		{"app/cli/hooks_trust.go", "answer != consentGiven", "false", "app/cli TestScripts/hooks_trust"},
	}},

	// What can approve a request
	{security, "If you don't answer, nothing is approved", silence},
	{security, "when the app is down, frozen or killed", []removal{
		{"listener/hookcmd/tell.go", "return model.Decision{}, err\n", "return model.Decision{Choice: model.Allow}, err\n", "listener/hookcmd TestNoAnswerIsNeverAllow"},
	}},
	{security, "names one request by a random id", []removal{
		{"listener/hook.go", "rand.Read(id[:])", "rand.Read(nil)", "listener TestSafetyALateAnswerApprovesNoLaterRequest"},
	}},
	{security, "a late answer can't approve another", []removal{
		{"listener/state/answer.go", "request := s.requests[id]", "var request *Request; for _, request = range s.requests { break }", "listener/state TestOnlyTheNamedRequestIsAnswered"},
	}},
	{security, "keeps its id through a restart", []removal{
		{"listener/state/hold.go", "r.Tick == in.Report.Tick", "false", "listener/state TestARequestStaysAnswerableThroughARestart"},
	}},
	{security, "only once the agent's hook has confirmed it", []removal{
		{"listener/hook.go", "written && !h.confirms", "written", "listener TestSafetyAnAnswerIsSentOnlyIfItsHookConfirms"},
	}},
	{security, "is not held", notHeld},
	{security, "no rule answers it", noRuleAnswers},
	{security, "never overrides the agent's own deny list", []removal{
		{"agents/dialect/claude_reply.go", "out.Specific.Input = decision.Input", "out.Specific.Input, out.Specific.Permission = decision.Input, decision.Choice", "agents/dialect TestSafetyNoStepApprovesBeforeTheDenyList"},
		{"agents/dialect/ability.go", "hook.Kind == model.Ask && event.Request != nil", "event.Request != nil", "agents/dialect TestSafetyNoStepApprovesBeforeTheDenyList"},
		{"agents/vendors/copilot.go", "copilotReplyFields{Input:", "copilotReplyFields{Permission: decision.Choice, Input:", "agents/conformance TestAllowSkipsWhatIsDeclared"},
	}},
	{security, "a call that gets no answer is blocked", []removal{
		{"listener/hookcmd/hookcmd.go", "if c.agent.BlocksUnanswered(run) {", "if false {", "agents/conformance TestAHoldWithNoAnswerBlocksWhereNoPromptFollows/gemini"},
		{"assets/plugins/bridge.js", "decision.failed && holdIsOn()", "false", "assets/plugins TestWithTheHoldOnABrokenHookBlocksTheTool"},
		{"assets/plugins/bridge.js", "approved === true", "decision.confirm && approved !== false", "assets/plugins TestAnUnansweredCallRunsOnlyOnAYes"},
	}},
	{security, "never choose an item of a menu", []removal{
		{"app/terminal/send.go", "case p.isMenu():", "case false:", "app/terminal TestSafetyNothingIsTypedAwayFromAnEmptyPrompt"},
		{"app/terminal/send.go", "case t.checksTwice():", "case false:", "app/terminal TestSafetyEnterFollowsOnlyTheTextAloneInThePrompt"},
		{"app/terminal/send.go", "if t.conversation.Menu {", "if false {", "app/terminal TestSafetyWithNoLookBeforeEnter"},
		{"app/terminal/prompt.go", "return menuKeys.MatchString(line) &&", "return false &&", "app/terminal TestSafetyPromptsAreToldFromMenus"},
		{"app/terminal/command.go", "return checkAtPrompt(now)", "return nil", "app/terminal TestSafetySendNeedsAnAgentAtItsPrompt"},
	}},
	{security, "never submit text to a shell", []removal{
		{"app/terminal/foreground.go", "agent.Group != agent.Foreground", "false", "app/terminal TestSafetyTextNeverReachesAShell"},
		{"app/terminal/send.go", "case !read:", "case !read && false:", "app/terminal TestSafetyAQuittingAgentLeavesItsShellNothingToRun"},
	}},
	{security, "a pane that shows another session", []removal{
		{"app/terminal/send.go", "t.screen.Switches &&", "false &&", "app/terminal TestSafetyNothingIsTypedAwayFromAnEmptyPrompt"},
		{"app/terminal/send.go", "t.screen.Unready != nil", "false", "app/terminal TestSafetyClaudeCodesStatusFileIsHeeded"},
	}},

	// What a rule allows
	{security, "matches parsed commands", []removal{
		{"agents/shell/match.go", `script.NotPlain != ""`, "false", "listener/rules TestTheWrongThingIsNotApproved"},
		{"listener/rules/filters.go", " && p.accepts(c.Words[1:], noFile)", " || noFile(\"\")", "listener/rules TestNoAdditionToAnAllowedCommandGetsThrough"},
		{"listener/rules/line.go", "now = visited", "_ = visited", "listener/rules TestNoAdditionToAnAllowedCommandGetsThrough"},
	}},
	{security, "every part of a command line needs one", []removal{
		{"listener/rules/index.go", "!ok && !step.inert()", "!ok && !found", "listener/rules TestEveryPartNeedsARuleThatHoldsHere"},
	}},
	{security, "a request to leave the agent's sandbox", []removal{
		{"listener/state/rules.go", "named && !request.Escalated", "named", "listener/state TestANewRuleAnswersOnlyWhatARuleMay"},
		{"agents/toolinput/describe.go", "slices.ContainsFunc(c.fields, field.leavesSandbox)", "false", "agents/toolinput TestSafetyWhatChangesACommandIsShown"},
	}},
	{security, "a field that nodbar does not know", []removal{
		{"agents/toolinput/describe.go", "!ok || !oneCommand ||", "!oneCommand && false ||", "agents/toolinput TestSafetyAnInputOffTheAllowListIsShownWhole"},
		{"listener/rules/rules.go", "case format == model.Command:", "case true:", "listener/state TestANewRuleAnswersOnlyWhatARuleMay"},
	}},
	{security, "a command that names nodbar or its files", []removal{
		{"agents/shell/match.go", "slices.ContainsFunc(script.Commands, namesNodbar)", "false", "listener/rules TestAStoredRuleForNodbarMatchesNothing"},
	}},
	{security, "which you choose for one OpenCode or Kilo session", []removal{
		{"listener/rules/target.go", `r.Session == "" ||`, "", "listener/rules TestARuleForEverythingAnswersOnlyItsSessionsRequestsThatOfferIt"},
	}},
	{security, "not offered auto mode", []removal{
		{"agents/vendors/claude/auto.go", " || slices.ContainsFunc(files, names)", " || slices.ContainsFunc(files[:0], names)", "agents/vendors/claude TestAutoModeIsOfferedOnlyWhereTheTerminalOffersIt"},
	}},
	{security, "only arguments known to be safe", []removal{
		{"listener/rules/index.go", "r.program != nil && !r.program.accepts(", "false && !r.program.accepts(", "listener/rules TestWideRules"},
	}},
	{security, "no path outside its project", []removal{
		{"listener/rules/reach.go", "|| !at.leadsInto(piece, bound)", "", "listener/rules TestAWideRulesPathsStayInTheProject"},
	}},
	{security, "only in the folders that its label names", []removal{
		{"listener/rules/worktree.go", "ok && r.covers(at)", "ok", "listener/rules TestARuleHoldsOnlyWhereItsLabelSays"},
	}},
	{security, "only until it expires", []removal{
		{"listener/rules/index.go", "!r.expired(now) &&", "", "listener/rules TestScope"},
	}},
	{security, "does not come back when the session is resumed", []removal{
		{"listener/rules/index.go", "!r.Created.Before(q.SessionBegan)", "true", "listener/rules TestARuleForASessionEndsWhenItsIDIsResumed"},
		{"listener/state/rules.go", "root.ID, root.Opened", "root.ID, query.SessionBegan", "listener/state TestASessionsRulesEndWithItsRun"},
	}},
	{security, "applies at once", []removal{
		{"listener/rules/book.go", "|| !bytes.Equal(data, b.current.data)", "|| !bytes.Equal(nil, nil)", "listener/rules TestAnEditAppliesAtOnceAndIsNeverLost"},
	}},
	{security, "While the file can't be read, no rule is in force", []removal{
		{"listener/rules/book.go", "b.current = &contents{data, set,", "if err != nil && b.current != nil { set = b.current.set }; b.current = &contents{data, set,", "listener/rules TestABrokenFileAllowsNothingAndIsLeftAlone"},
	}},

	// What you see before you approve
	{security, "only beside the request's whole, unchanged text", wholeText},
	{security, "once all of the text has been on screen", []removal{
		{"app/desktop/mac/window.go", "&& w.sheet.document.read", "", "app/desktop/mac TestSafetyAllowWaitsUntilAllHasBeenOnScreen"},
		{"app/internal/inbox/preview.go", "len(v.rows)-v.spare > height", "false", "app/internal/inbox TestNothingUnreadIsApproved"},
		{"app/internal/inbox/model.go", "key.approves && !view.whole", "false", "app/internal/inbox TestApprovalWaitsForTheWholeText"},
	}},
	{security, "too long to show can't be approved", []removal{
		{"agents/model/request.go", "if r.Cut {", "if false {", "agents/model TestWhatIsCutCannotBeApproved"},
		{"listener/state/answer.go", "!slices.Contains(request.Choices, decision.Choice)", "false", "listener/state TestOnlyTheNamedRequestIsAnswered"},
		{"listener/hookcmd/tell.go", "slices.Contains(request.Choices, reply.Decision.Choice)", "!slices.Contains(request.Choices, \"\")", "listener/hookcmd TestSafetyAHookTakesOnlyAChoiceThatItOffered"},
	}},
	{security, "zero-width characters are written out", []removal{
		{"agents/plaintext/plaintext.go", "!unicode.IsPrint(r) ||", "", "agents/plaintext TestVisible"},
		{"app/internal/styled/line.go", "breaks.Replace(plaintext.Legible(text))", `breaks.Replace(text + plaintext.Legible(""))`, "app/internal/styled TestHiddenCharactersAreWrittenOut"},
		{"app/internal/rich/rich.go", "breaks.Replace(plaintext.Visible(text))", `breaks.Replace(text + plaintext.Visible(""))`, "app/internal/menu TestReviewShowsAllOfADiff"},
	}},
	{security, "An edit shows what it replaces", []removal{
		{"agents/toolinput/files.go", "edit.changes[0].before = texts[c.targets[0].path]", "", "agents/toolinput TestSafetyAnEditShowsWhatItReplacesAndWhereItLands"},
		{"listener/hookcmd/hookcmd.go", "model.ShowFiles(&report.Event)", "", "listener TestSafetyAHooksRequestToWriteShowsTheOldText"},
	}},
	{security, "where links lead", []removal{
		{"agents/toolinput/files.go", "if lands != path &&", "if false &&", "agents/toolinput TestSafetyAnEditShowsWhatItReplacesAndWhereItLands"},
	}},
	{security, "as text, never as code", []removal{
		{"app/terminal/mac.go", "program.reading(script)", `program.reading(script + "\n" + strings.Join(args, " "))`, "app/terminal TestSafetyValuesReachAppleScriptAsArguments"},
		{"app/desktop/mac/plain.go", "!isInert(title) || !isInert(body)", "false", "app/desktop/mac TestSafetyOutsideABundleTextGoesToAFixedScript"},
		{"app/terminal/tmux_names.go", `strings.NewReplacer("#[", "## [", "#", "##").Replace(name)`, "name", "app/terminal TestSafetyOpeningInTmux"},
		{"app/terminal/shell.go", "shell.Quote(l.Title)", `shell.Quote() + "\"" + l.Title + "\""`, "app/terminal TestSafetyALaunchReachesTheShellAsText"},
		{"app/terminal/shell.go", "shell.Quote(line...)", `"\"" + strings.Join(line, "\" \"") + "\""`, "app/terminal TestSafetyALaunchReachesTheShellAsText"},
		{"agents/shell/quote.go", "strings.ReplaceAll(word, \"'\", `'\\''`)", "word", "agents/shell TestQuote"},
		{"app/desktop/linux/message_linux.go", "body = markupEscapes.Replace(body)", "", "app/desktop/linux TestAlertFitsTheDaemon"},
	}},

	// Your agents' configs
	{security, "backs up a file before it changes it", []removal{
		{"agents/setup/change.go", "home.Write(path, f.data)", "home.Write(path, nil)", "agents/setup TestTheFirstBackupIsNeverPruned"},
	}},
	{security, "removal gives back the same bytes", sameBytes},
	{security, "A file that does not parse", []removal{
		{"agents/setup/internal/edit/edit.go", "data []byte) (*Doc, error) {", "data []byte) (*Doc, error) { if d, err := parse(format, name, data); err == nil { return d, nil }; return parse(format, name, nil) }; func parse(format Format, name string, data []byte) (*Doc, error) {", "agents/setup TestAFileThatDoesNotParseIsUntouched"},
	}},
	{security, "is read-only", []removal{
		{"agents/setup/change.go", "c.before.mode&0o200 == 0", "false", "agents/setup TestAReadOnlyFileIsRefused"},
	}},
	{security, "changes while setup reads it", []removal{
		{"agents/setup/change.go", "!bytes.Equal(now.data, c.before.data)", "!bytes.Equal(nil, nil)", "agents/setup TestSafetyAConfigThatIsEditedMeanwhileIsKept"},
	}},

	// What is stored
	{security, "Secrets are masked in agents' titles, summaries, tool details", []removal{
		{"agents/plaintext/mask.go", "OneLine(Mask(text), width)", "OneLine(text, width)", "agents/model TestSafetyADetailIsMaskedBeforeItIsCut"},
		{"agents/model/agent.go", "plaintext.Excerpt(e.Title.Text,", "plaintext.OneLine(e.Title.Text,", "agents/model TestSafetyAnEventsTextIsMasked"},
		{"agents/model/agent.go", "plaintext.Excerpt(e.Prompt,", "plaintext.OneLine(e.Prompt,", "agents/model TestSafetyAnEventsTextIsMasked"},
		{"agents/plaintext/summary.go", "maskWith(withoutThinking(reply), maskInMarkdown)", "withoutThinking(reply)", "agents/plaintext TestSafetyNoCutLeaksASecret"},
	}},
	{security, "the history, `nodbar why` and what goes to a phone", []removal{
		{"listener/history/history.go", "plaintext.Mask(e.Text)", "e.Text", "listener/history TestTokensAreMaskedOnDisk"},
		{"listener/why.go", "return maskStrings(data)", "return string(data)", "listener TestSafetyWhyMasksEveryText"},
		{"app/internal/present/surface.go", "case surfaces[on].masked:", "case false:", "app/internal/phone TestTextIsMaskedBeforeItIsCut"},
		{"app/internal/present/surface.go", "surface.masked && (hasSecret(o.Text) || hasSecret(o.brief))", "false", "app/internal/phone TestAllowOnlyBesideTheWholeRequest"},
	}},
	{security, "masked before it is shortened", []removal{
		{"agents/plaintext/mask.go", "OneLine(Mask(text), width)", "Mask(OneLine(text, width))", "agents/plaintext TestSafetyNoCutLeaksASecret"},
	}},
	{security, "only the variables that name its terminal", []removal{
		{"listener/hookcmd/place.go", "wire.PlaceVariable(name)", "true", "listener/hookcmd TestAnEventThatIsNotAcknowledgedIsSpooled"},
	}},
	{security, "An ended session's id is removed from the disk", []removal{
		{"listener/session_files.go", "os.RemoveAll(wire.SessionFile(id))", `os.RemoveAll("")`, "listener TestAnEndedSessionsIDIsNotOnDisk"},
		{"listener/wire/spool.go", "os.Remove(SessionFile(report.Session))", "", "listener/wire TestAnEndTakesTheSessionsIDOffTheDisk"},
	}},
	{security, "Files are replaced atomically", []removal{
		{"prefs/home/write.go", "os.Rename(file.Name(), path)", "errors.Join(os.WriteFile(path, data, mode), os.Remove(file.Name()))", "prefs/home TestAReaderKeepsTheWholeOldFile"},
	}},
	{security, "is kept aside and reported", []removal{
		{"listener/files.go", "keepAside(recordsPath(), err)", "_ = err", "listener TestAFileThatCannotBeReadIsKeptAndReported"},
		{"listener/files.go", "keepAside(memoryPath(), err)", "", "listener TestADamagedMemoryIsKeptAndReported"},
	}},
}

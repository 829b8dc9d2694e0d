package check

import (
	"cmp"
	"slices"
	"sync"

	"github.com/turndrill/turndrill/internal/spec"
)

// Rank marks the findings that merely follow from another, and sorts them: causes first, and the worst of those
// first. Among equals, one that breaks a preferred requirement leads, and then the earliest.
//
// A finding that is worse than what led to it stays a cause, so that no harm hides behind a lesser one.
func Rank(findings []Finding, preferred []string) []Finding {
	ranked := slices.Clone(findings)
	slices.SortStableFunc(ranked, func(a, b Finding) int { return a.At.Compare(b.At) })
	for i := range ranked {
		ranked[i].FollowsFrom = ""
		if root := rootOf(ranked, ranked[i]); root.Kind != ranked[i].Kind {
			ranked[i].FollowsFrom = root.Kind.ID
		}
	}
	lastIf := func(holds bool) int {
		if holds {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(ranked, func(a, b Finding) int {
		return cmp.Or(
			lastIf(a.FollowsFrom != "")-lastIf(b.FollowsFrom != ""),
			a.Kind.Severity.Compare(b.Kind.Severity),
			lastIf(!slices.Contains(preferred, a.Requirement))-lastIf(!slices.Contains(preferred, b.Requirement)),
		)
	})
	return ranked
}

// rootOf ends, since a test keeps the table of consequences free of cycles.
func rootOf(findings []Finding, f Finding) Finding {
	for _, cause := range findings {
		explains := slices.Contains(consequences()[cause.Kind.ID], f.Kind.ID) && cause.Prompt <= f.Prompt
		// An outcome comes after the requests of its prompt, so it cannot be why they lost something.
		explains = explains && (cause.Kind != answerAltered || f.Kind != historyLost || !cause.At.After(f.At))
		if explains && (cause.Kind.Severity.Compare(f.Kind.Severity) <= 0 || restates(f, cause)) {
			return rootOf(findings, cause)
		}
	}
	return f
}

// restates reports whether an unmet expectation only says again what a lesser finding says exactly.
func restates(unmet, cause Finding) bool {
	aboutOutcome := kinds(cancelMisreported, chainOutOfOrder, nextPromptMisrouted, fallbackAgainstPolicy)
	return unmet.Kind == outcomeUnexpected && slices.Contains(aboutOutcome, cause.Kind)
}

// consequences maps a kind's id to those of the kinds that it can lead to, in the same prompt or a later one.
var consequences = sync.OnceValue(func() map[string][]string {
	var (
		refused    = kinds(requestInvalid, callsUnpaired, reasoningRefused, callIDRefused, wrongKey)
		noFallback = kinds(noFallback, noFallbackInStream, noFallbackAfterOutput)
		stopped    = slices.Concat(noFallback, kinds(failedWithoutCause, gaveUpEarly, neverCompacted, recoveryMissing))
		hung       = kinds(promptHangs, stallNotEnded, toolWaitNotEnded, cancelIgnored, endlessRequests)
		passedOff  = kinds(cutAnswerPassedOff, errorPassedOff, emptyAnswerPassedOff, unfinishedTaskPassedOff)
		lostWork   = kinds(historyLost, failedPromptDropped, instructionLost, newestResultDropped, summaryDiscarded,
			summaryFailureIgnored)
		polluted   = kinds(failedTextKept, historyPolluted, historyAltered, historyOutOfOrder)
		misreplay  = kinds(reasoningAsText, reasoningNotReturned, callIDsCollide, callIDChanged, rebuiltHistoryCorrupt)
		waste      = kinds(compactionThrash, cachePrefixChanged, tooManyAttempts, noBackoff, hopelessRetried)
		misreports = kinds(breakCountWrong, valveStateWrong, capNotReported)
	)
	table := map[string][]string{}
	leads := func(causes []spec.Kind, effects ...[]spec.Kind) {
		for _, cause := range causes {
			for _, effect := range slices.Concat(effects...) {
				table[cause.ID] = append(table[cause.ID], effect.ID)
			}
		}
	}
	leads(kinds(processLost), hung, stopped, kinds(methodIgnored, callNeverRan, textNotShown))
	leads(kinds(sessionBroken), refused, stopped, kinds(errorForOutcome, optionsLost))
	leads(kinds(sessionsMixed), refused, lostWork, polluted, misreplay, stopped, waste, kinds(
		answerAltered, strayTextShown, textNotShown, systemTextMissing, toolDefinitionLost, lateActivity, callNeverRan,
		toolRanWithWrongArguments, optionsLost, wrongModel,
	))
	leads(kinds(keySentElsewhere), kinds(wrongKey))
	leads(kinds(reasoningAsText), kinds(reasoningSentElsewhere))
	leads(slices.Concat(misreplay, polluted, kinds(reasoningSentElsewhere, wrongModel)), refused,
		kinds(cachePrefixChanged))
	leads(refused, stopped, kinds(hopelessRetried, errorHidesCause, healthyProviderSkipped, optionsLost))
	leads(kinds(toolDefinitionLost), kinds(strayTextShown, summaryUndeclared, cachePrefixChanged))
	leads(kinds(summaryUndeclared, systemTextMissing), kinds(cachePrefixChanged))
	leads(passedOff, stopped, polluted, refused, kinds(
		answerAltered, callNeverRan, textNotShown, strayTextShown, transcriptIncomplete, continuationMissing,
		breakCountWrong, noUsageNotReported,
	))
	leads(kinds(toolRanOnCutArguments, toolRanWithWrongArguments), polluted, refused, kinds(
		callNeverRan, resultAltered, historyLost, transcriptIncomplete,
	))
	leads(kinds(toolRanOnCutArguments), kinds(cutCallAnswered))
	// Forgetting a call and running it again are one defect, named for its harm.
	leads(kinds(toolRanTwice), polluted, kinds(
		historyLost, failedPromptDropped, newestResultDropped, callsUnpaired, callIDsCollide, endlessRequests,
	))
	// The model asks again for a call that it did not see answered.
	leads(kinds(toolRanWithWrongArguments, callNeverRan), kinds(endlessRequests))
	// Going on from a failed reply as if it were whole looks like a second attempt.
	leads(kinds(attemptsJoined, failedTextKept, toolRanTwice, toolRanOnCutArguments), kinds(fallbackAgainstPolicy))
	leads(kinds(toolRanUnapproved), kinds(denialNotTold))
	leads(kinds(attemptsJoined), polluted, kinds(answerAltered, strayTextShown))
	leads(kinds(answerAltered), polluted, kinds(
		textNotShown, strayTextShown, historyLost, transcriptIncomplete, reasoningNotReturned,
	))
	leads(kinds(resultAltered, unfinishedToolPassedOff), polluted,
		kinds(transcriptIncomplete, historyLost, resultMismarked))
	leads(lostWork, polluted, kinds(
		compactionThrash, cachePrefixChanged, tooManyAttempts, noBackoff,
		callsUnpaired, reasoningRefused,
		transcriptIncomplete, endlessRequests, callNeverRan, reasoningNotReturned, compactedTooEarly,
	))
	leads(kinds(instructionLost), kinds(newestResultDropped, summaryDiscarded, breakWithoutRebuild, continuationMissing))
	leads(kinds(instructionLost), kinds(summaryFailureIgnored))
	leads(slices.Concat(lostWork, kinds(toolRanTwice)), kinds(summaryIncomplete))
	leads(slices.Concat(noFallback, kinds(neverCompacted, errorMisclassed)), kinds(recoveryMissing))
	leads(kinds(brokenUnicode), kinds(requestInvalid, characterSplit))
	leads(slices.Concat(polluted, kinds(answerAltered, resultAltered, toolRanWithWrongArguments)), kinds(characterSplit))
	leads(kinds(imageLost), kinds(cachePrefixChanged))
	leads(kinds(keyShown), kinds(keyLogged))
	leads(kinds(compactedTooEarly), waste, polluted)
	leads(kinds(brokeAgain), waste, kinds(compactedTooEarly, breakUncalledFor))
	leads(kinds(breakUncalledFor), waste, kinds(compactedTooEarly))
	leads(kinds(legalStreamRejected), stopped, polluted, waste, kinds(
		callNeverRan, textNotShown, healthyProviderSkipped, fallbackMisreported,
	))
	leads(kinds(failedWithoutCause), kinds(textNotShown))
	leads(kinds(callNeverRan), polluted, refused)
	leads(kinds(waitIgnored), kinds(gaveUpEarly, noBackoff))
	leads(kinds(slowStreamCut), stopped, waste, kinds(healthyProviderSkipped, textNotShown))
	leads(kinds(endlessRequests), waste, kinds(overflowResent))
	leads(kinds(hopelessRetried, overflowResent), kinds(tooManyAttempts))
	leads(kinds(cancelIgnored), kinds(cancelMisreported, lateActivity))
	leads(kinds(methodIgnored), kinds(cancelMisreported, lateActivity, cancelIgnored))
	leads(kinds(toolRanLate), kinds(lateActivity, cancelMisreported, cancelIgnored))
	leads(kinds(healthyProviderSkipped), kinds(fallbackMisreported, nextPromptMisrouted, chainOutOfOrder))
	leads(kinds(chainOutOfOrder), kinds(fallbackMisreported))
	leads(kinds(neverCompacted), kinds(overflowResent, budgetStale))
	leads(kinds(breakMissed, breakUncalledFor, continuationMissing, breakWithoutRebuild), misreports, kinds(rebuildUndone))
	leads(kinds(breakMissed), kinds(breakUncalledFor, compactedTooEarly, neverCompacted))
	leads(kinds(triggerWrong), kinds(breakUncalledFor, breakMissed))
	leads(kinds(errorMisclassed), kinds(hopelessRetried, overflowResent))
	leads(kinds(legalStreamRejected, failedWithoutCause, callNeverRan), kinds(replyThrownAway))
	leads(kinds(replyThrownAway), waste, kinds(textNotShown, healthyProviderSkipped))
	leads(kinds(foreignModelTaken, switchDuringPrompt, switchRefused), kinds(wrongModel, optionsLost, stateMisreports))
	leads(kinds(wrongModel), kinds(stateMisreports, optionsLost, wrongProviderNamed, triggerWrong))
	leads(kinds(imageAsText), kinds(historyAltered))

	// These kinds leave the course of a prompt as it was, so they explain no unmet expectation.
	aside := kinds(
		keyShown, keySentElsewhere, cachePrefixChanged, wrongAgentID, wrongProviderNamed, errorHidesCause,
		optionsLost, sessionOptionsLost, refusalUntyped, keyLogged, characterSplit, cacheMarkerMisplaced, phaseDropped,
		responseLeftOpen, waitLeftOver,
	)
	steering := slices.DeleteFunc(slices.Clone(generalKinds()), func(k spec.Kind) bool {
		return slices.Contains(aside, k)
	})
	// A tool's schema is what it is, whatever course the prompt took.
	leads(steering, slices.DeleteFunc(slices.Clone(expectationKinds), func(k spec.Kind) bool { return k == optionalForced }))
	leads(kinds(outcomeUnexpected), kinds(requestsUnexpected, toolRunsUnexpected, compactionUnexpected, stateUnexpected))
	leads(kinds(compactionUnexpected), kinds(stateUnexpected))
	return table
})

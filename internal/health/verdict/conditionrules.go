// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

var (
	// essentials count even beside a summary that is true.
	essentials = sets.New[scalar]("Available", "Healthy", "Programmed", "Installed", "Reconciled", "Scheduled")
	// refusals are errors when they are false, unless their reason says otherwise.
	refusals = sets.New[scalar]("Synced", "Accepted", "Admitted", "ResolvedRefs", "Succeeded", "Valid", "LastAsyncOperation")
	// activities end the types that are true while a controller is at work.
	activities = wordSet(`reconciling progressing issuing creating updating upgrading initializing provisioning deploying pending waiting progress
		installing restarting resizing restoring migrating rebalancing remediating`)
	// settings end the types that name a feature, as in FallbackConfigured, whatever words come before.
	settings = wordSet("configured defined set disabled resolved handled cleared checked free")
	// advice are the conditions that say what could be done next, and nothing of how the object is now.
	advice = sets.New[scalar]("", "Warning", "RetrievedUpdates")
	// lacks are in the types that, like NotReady, are true while something is missing.
	lacks = wordSet("unavailable unready partially")
	// endings end the types that are true when the work is over, however it went.
	endings = wordSet("finished done complete completed")
	// completions are in the reason of a "Progressing" that stays true after the work, as a Deployment's does.
	completions = wordSet("available complete completed")
)

// wordedCondition is a condition with its type and its reason taken apart into words.
type wordedCondition struct {
	condition
	name, reason phrase
	// overruled is set if a summary such as Ready is true beside it. It then counts only if it is grave.
	overruled bool
}

// conditionRule gives the meaning of one family of conditions. Its state is Unknown if the condition says nothing of health.
type conditionRule struct {
	name    string
	matches func(wordedCondition) bool
	state   func(wordedCondition) State
}

// conditionRules are tried in order, and the first that matches decides.
var conditionRules = []conditionRule{
	{
		name: "advice, as in Upgradeable or NoWarnings",
		matches: func(c wordedCondition) bool {
			return advice.Has(c.Type) || strings.HasSuffix(string(c.Type), "Upgradeable") || c.name.has(badWords, true)
		},
		state: func(wordedCondition) State { return Unknown },
	},
	{
		name:    "a problem, as in Degraded",
		matches: func(c wordedCondition) bool { return c.name.namesProblem() },
		state: func(c wordedCondition) State {
			// Beside a summary it must be plainly a problem: Degraded is, but FailureDomainSpread and DeprecationWarning are not.
			plain := c.name.endsIn(badWords) && c.name[len(c.name)-1] != "warning" || c.name[0] == "failed" || c.reason.state() == Failed
			return when(c.is("True") && (plain || !c.overruled), Failed)
		},
	},
	{
		name:    "a pause, as in ReconciliationPaused",
		matches: func(c wordedCondition) bool { return c.name.endsIn(pausedWords) },
		state: func(c wordedCondition) State {
			// With BackupsSuspended only a part of the object is at rest.
			return when(c.is("True") && (len(c.name) == 1 || strings.HasPrefix(c.name[0], "reconcil")), Suspended)
		},
	},
	{
		name:    "work under way, as in Reconciling=True",
		matches: func(c wordedCondition) bool { return c.name.endsIn(activities) && c.is("True") },
		state:   func(c wordedCondition) State { return when(!c.reason.has(completions, false), Progressing) },
	},
	{
		name:    "a lack, as in NotReady",
		matches: func(c wordedCondition) bool { return c.name.denies(goodWords) || c.name.has(lacks, false) },
		state:   func(c wordedCondition) State { return when(c.is("True") && !c.overruled, c.shortfall(c.reason)) },
	},
	{
		name: "a bad end, as in Complete=True with the reason JobFailed",
		matches: func(c wordedCondition) bool {
			return c.is("True") && c.name.endsIn(endings) && c.reason.has(badWords, false)
		},
		state: func(wordedCondition) State { return Failed },
	},
	{
		name:    "any other true condition, as in Ready=True",
		matches: func(c wordedCondition) bool { return c.is("True") },
		state:   func(c wordedCondition) State { return when(c.name.endsIn(goodWords) && c.Status != "", Ready) },
	},
	{
		name: "a goal that is not met, as in Available=False",
		matches: func(c wordedCondition) bool {
			return essentials.Has(c.Type) || refusals.Has(c.Type) || (c.name.endsIn(goodWords) || c.Reason == "Pending") && !c.overruled
		},
		state: func(c wordedCondition) State { return c.shortfall(c.reason) },
	},
	{
		name: "an error in any other condition, as in Archiving=False with the reason ArchivingFailing",
		matches: func(c wordedCondition) bool {
			return c.Severity == "Error" || c.is("False") && c.reason.has(badWords, false)
		},
		state: func(wordedCondition) State { return Failed },
	},
}

func (c condition) worded(overruled bool) wordedCondition {
	return wordedCondition{c, split(path.Base(string(c.Type))), split(string(c.Reason)), overruled}
}

// state returns what a condition says.
func (c condition) state(overruled bool) State {
	worded := c.worded(overruled)
	for _, r := range conditionRules {
		if r.matches(worded) {
			return r.state(worded)
		}
	}
	return Unknown
}

// namesProblem reports whether a condition of this type is bad when true. The last word has the most to say:
// FailureDomainsAvailable is good, though FailedToBecomeAvailable is not.
func (p phrase) namesProblem() bool {
	good := p.endsIn(goodWords) || p.endsIn(goodPhases) || p.endsIn(settings)
	return p.has(badWords, false) && (!good || slices.Contains(p, "to") || slices.ContainsFunc(p, negations.Has))
}

// shortfall returns the state for a condition that is not as it should be: an error, a pause, or only a matter of time.
func (c condition) shortfall(reason phrase) State {
	said, message := reason.state(), split(string(c.Message))
	switch {
	case c.Severity == "Error":
		return Failed
	case said == Failed || said == Suspended:
		return said
	case c.is("Unknown") || c.Severity == "Info":
		return Progressing
	case refusals.Has(c.Type) && !reason.has(activities, false):
		return Failed
	case said == Progressing:
		// A controller that is at work may mention errors in passing, but does not begin with one.
		message = message[:min(1, len(message))]
	}
	if message.state() == Failed {
		return Failed
	}
	return Progressing
}

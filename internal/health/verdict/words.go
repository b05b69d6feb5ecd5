// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package verdict

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// These are the words that projects use in condition types, reasons and phases.
var (
	badWords = wordSet(`fail failed failing failure failures err error errors errored exception fatal terminal crash crashed
		backoff broken bad invalid degraded stalled unhealthy unreachable unschedulable unsupported denied rejected refused forbidden
		unauthorized aborted cancelled canceled exceeded timeout timed expired conflict conflicted conflicts mismatch violation violations
		pressure lost red warn warning fallback cannot unable unrecoverable faulted unsuccessful dangling infeasible`)
	// badIfNegated are the words of "NotFound" and "NonCompliant".
	badIfNegated = wordSet(`found allowed permitted supported valid compliant`)
	pausedWords  = wordSet(`paused suspended stopped halted hibernated hibernating hibernation`)
	busyWords    = wordSet(`pending progress new init scheduled queued submitted wait yellow unavailable unready partial partially out
		disconnected offline incomplete unsynced`)
	goodWords = wordSet(`ready healthy available active succeeded success successful complete completed finished done established
		synced synchronized reconciled accepted admitted programmed applied deployed installed provisioned valid compliant uptodate provided`)
	// goodPhases say that all is well as a phase, but as a condition only mark a step on the way.
	goodPhases = wordSet(`running serving passing working operational online connected bound green ok created initialized issued current enabled released`)
	negations  = wordSet(`no not non without`)
)

func wordSet(words string) sets.Set[string] { return sets.New(strings.Fields(words)...) }

// compounds are the pairs of words that mean something else together.
var compounds = strings.NewReplacer("BackOff", "Backoff", "UpToDate", "Uptodate", "LastObserved", "Observed", "lastObserved", "observed",
	"RollingOut", "Updating", "RollingUpdate", "Updating", "ScalingUp", "Resizing", "ScalingDown", "Resizing")

// phrase is some words in lower case.
type phrase []string

// split takes apart "ErrImagePull", "EKSClusterReady", "NOT_READY" and sentences.
func split(s string) phrase {
	s = compounds.Replace(s)
	var words phrase
	for i := 0; i < len(s); i++ {
		start := i
		switch {
		case isLower(s[i]), isUpper(s[i]) && i+1 < len(s) && isLower(s[i+1]):
			for i+1 < len(s) && isLower(s[i+1]) {
				i++
			}
		case isUpper(s[i]):
			// The last capital before a small letter begins the next word.
			for i+1 < len(s) && isUpper(s[i+1]) && (i+2 == len(s) || !isLower(s[i+2])) {
				i++
			}
		default:
			continue
		}
		words = append(words, strings.ToLower(s[start:i+1]))
	}
	return words
}

func isUpper[T byte | rune](c T) bool { return 'A' <= c && c <= 'Z' }
func isLower[T byte | rune](c T) bool { return 'a' <= c && c <= 'z' }

// has reports whether one of the words occurs: right after a negation if negated is set, and otherwise without one.
func (p phrase) has(words sets.Set[string], negated bool) bool {
	for i, word := range p {
		if words.Has(word) && negated == (i > 0 && negations.Has(p[i-1])) {
			return true
		}
	}
	return false
}

// denies reports whether one of the words follows a negation, even at a distance, as in "not yet ready".
func (p phrase) denies(words sets.Set[string]) bool {
	i := slices.IndexFunc(p, negations.Has)
	return i >= 0 && slices.ContainsFunc(p[i:], words.Has)
}

func (p phrase) endsIn(words sets.Set[string]) bool { return len(p) > 0 && words.Has(p[len(p)-1]) }

// state returns what a phase or a reason says.
func (p phrase) state() State {
	underWay := func(word string) bool { return strings.HasSuffix(word, "ing") && !goodPhases.Has(word) }
	switch {
	case p.has(badWords, false) || p.has(badIfNegated, true):
		return Failed
	case p.has(pausedWords, false):
		return Suspended
	case p.has(busyWords, false) || p.denies(goodWords) || p.denies(goodPhases) || slices.ContainsFunc(p, underWay):
		return Progressing
	case p.has(goodWords, false) || p.has(goodPhases, false):
		return Ready
	}
	return Unknown
}

// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package catalog

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
	"time"
)

// Version is a resourceVersion: a 31-bit tick above 32 bits of a digest of the
// content that it stands for. The tick orders the versions of one process. The
// digest lets any replica recognize content by a version that it never issued.
// Between replicas, the content that was seen later has the higher version, unless
// the two were seen within half a second, the clocks differ, or a burst of changes has
// put one replica's ticks ahead of its clock.
type Version int64

const digestBits = 32

// tick counts quarters of a second since 2025. Each change advances it by at least two, so it runs ahead of
// the clock, and of the other replicas, if there are more than two changes a second. After 2039 the clock no
// longer fits, and only changes advance it.
type tick int64

const (
	epochMillis = 1735689600_000
	tickMillis  = 250
	// maxClockTick leaves room to count on if the clock is set far ahead.
	maxClockTick = 1<<31 - 1<<28
)

type digest [sha256.Size]byte

// ParseVersion parses a resourceVersion. Both "" and "0" give zero, which is
// the version of nothing.
func ParseVersion(s string) (Version, error) {
	if s == "" {
		return 0, nil
	}
	v, err := strconv.ParseUint(s, 10, 63)
	if err != nil {
		return 0, fmt.Errorf("invalid resourceVersion %.40q: must be a decimal number that fits in 63 bits", s)
	}
	return Version(v), nil
}

// String returns the version as it appears in the API.
func (v Version) String() string { return strconv.FormatInt(int64(v), 10) }

func newVersion(t tick, d digest) Version {
	return Version(t)<<digestBits | Version(binary.BigEndian.Uint32(d[:]))
}

func (v Version) tick() tick { return tick(v >> digestBits) }

// standsFor reports whether v was issued, anywhere, for content with digest d.
func (v Version) standsFor(d digest) bool { return v == newVersion(v.tick(), d) }

// nextTick returns a tick above that of last, whatever the clock does.
func nextTick(last Version, now time.Time) tick {
	return max(last.tick()+1, tick(min((now.UnixMilli()-epochMillis)/tickMillis, maxClockTick)))
}

// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kube-categories/kube-categories/test/corpus"
	"github.com/kube-categories/kube-categories/test/harness"
)

const (
	slowResources      = 15_000
	slowReaderCount    = 12
	slowBytesPerSecond = 32 << 10
	slowRounds         = 5
	// slowTarget is for the requests of kube-apiserver and of administrators.
	slowTarget = 3 * time.Second
)

// slowBench is a cluster whose lists are too long for the buffers on the way to a client.
type slowBench struct {
	*bench
	readers []*harness.User
	members int
}

// slowReaders measures what viewers who read slowly cost everybody else.
func slowReaders(ctx context.Context, r *report) error {
	cluster, err := harness.Start(ctx)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	b := &slowBench{bench: &bench{report: r, cluster: cluster, user: cluster.NewUser("bench", "viewers")}}
	if err := b.setUp(ctx); err != nil {
		return err
	}
	list := func(user *harness.User) func(context.Context) (time.Duration, error) {
		return func(ctx context.Context) (time.Duration, error) {
			start := time.Now()
			err := listing{accept: "application/json"}.read(ctx, user.Client.CategoriesV1alpha1().RESTClient())
			return time.Since(start), err
		}
	}
	for _, row := range []struct {
		work    string
		measure func(context.Context) (time.Duration, error)
		rounds  int
		target  time.Duration
	}{
		{"an administrator's list", list(cluster.Admin), slowRounds, slowTarget},
		{"a list as kube-apiserver's user", list(cluster.NewUser("system:apiserver", "system:masters")), slowRounds, slowTarget},
		// This includes kube-apiserver's own pace: it looks for new policies once a second.
		{"kube-apiserver fills its cache and enforces a policy", b.refill, slowRounds, 0},
		{"a new member is protected", b.newMember, 3 * slowRounds, 0},
		{"a viewer's list, with client-go's retries", list(b.user), 1, 0},
	} {
		var with, without []time.Duration
		for range row.rounds {
			quiet, quietErr := b.beside(ctx, nil, row.measure)
			loaded, loadedErr := b.beside(ctx, b.readers, row.measure)
			if err := errors.Join(quietErr, loadedErr); err != nil {
				return fmt.Errorf("%s: %w", row.work, err)
			}
			with, without = append(with, loaded), append(without, quiet)
		}
		target, outcome := "none", ""
		if row.target > 0 {
			target, outcome = fmt.Sprint("≤ ", row.target), verdict(slices.Max(with) <= row.target)
		}
		r.add(fmt.Sprintf("%d resources, %d slow readers: %s", slowResources, slowReaderCount, row.work),
			fmt.Sprintf("%s, at most %s", ms(median(with)), ms(slices.Max(with))), "no readers: "+ms(median(without)),
			fmt.Sprintf("%.2f×", float64(median(with))/float64(median(without))), target, outcome)
	}
	peak, err := procStatus(b.server.PID(), "VmHWM")
	if err == nil {
		r.add("the same: peak memory, with the program's code", mib(peak), "", "", "none", "")
	}
	return err
}

func (b *slowBench) setUp(ctx context.Context) (err error) {
	resources := make([]metav1.APIResource, slowResources)
	for i := range resources {
		resources[i] = metav1.APIResource{
			Name: fmt.Sprint("paddings", i), Kind: fmt.Sprint("Padding", i), Categories: []string{"managed"},
			Verbs: []string{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"},
		}
	}
	if _, err := b.cluster.StartExtension(ctx, "padding.example.com", resources...); err != nil {
		return err
	}
	if b.server, err = b.cluster.Serve(ctx); err != nil {
		return err
	}
	if _, err := b.cluster.Admin.Kubectl(ctx, "create", "clusterrolebinding", "viewers", "--clusterrole=kube-categories-viewer", "--group=viewers"); err != nil {
		return err
	}
	for i := range slowReaderCount {
		b.readers = append(b.readers, b.cluster.NewUser(fmt.Sprint("slow", i), "viewers"))
	}
	if err := errors.Join(harness.Eventually(ctx, get(ctx, b.user, "managed").operation), b.policyFile(ctx, "create")); err != nil {
		return err
	}
	// This also waits out the 30 seconds that kube-apiserver can take to find our API.
	_, err = b.newMember(ctx)
	return err
}

// beside measures while the readers hold every turn that they can. They start
// anew each time, since a reader that is cut off has minutes of buffered data left.
func (b *slowBench) beside(ctx context.Context, readers []*harness.User, measure func(context.Context) (time.Duration, error)) (time.Duration, error) {
	var wg sync.WaitGroup
	defer wg.Wait()
	reading, stop := context.WithCancel(ctx)
	defer stop()
	for _, user := range readers {
		wg.Go(func() { readSlowly(reading, user) })
	}
	if err := pause(ctx, time.Second); err != nil {
		return 0, err
	}
	return measure(ctx)
}

func readSlowly(ctx context.Context, user *harness.User) {
	body, err := user.Kube.Discovery().RESTClient().Get().AbsPath(resourcesPath).Param("pretty", "true").SetHeader("Accept-Encoding", "identity").Stream(ctx)
	if err != nil {
		return
	}
	defer func() { _ = body.Close() }()
	for err == nil && pause(ctx, time.Second) == nil {
		_, err = io.CopyN(io.Discard, body, slowBytesPerSecond)
	}
}

func (b *slowBench) policyFile(ctx context.Context, verb ...string) error {
	_, err := b.cluster.Admin.Kubectl(ctx, append(verb, "-f", harness.Path(policiesDir+"protect-managed.yaml"))...)
	return err
}

// refill makes kube-apiserver drop its cache of categories, as a restart does.
func (b *slowBench) refill(ctx context.Context) (time.Duration, error) {
	if err := b.policyFile(ctx, "delete"); err != nil {
		return 0, err
	}
	if err := harness.Eventually(ctx, func() error {
		open, err := b.server.Metric(ctx, "kube_categories_open_watches")
		if open > 0 {
			return errors.New("kube-apiserver still watches")
		}
		return err
	}); err != nil {
		return 0, err
	}
	if err := b.policyFile(ctx, "create", "--validate=false"); err != nil {
		return 0, err
	}
	return b.untilProtected(ctx)
}

func (b *slowBench) member(categories ...string) corpus.CRD {
	return corpus.New(fmt.Sprintf("Member%dItem", b.members), policyGroup, categories...)
}

// newMember has the CRD join last, since kube-apiserver holds up the first object of a new one.
func (b *slowBench) newMember(ctx context.Context) (time.Duration, error) {
	b.members++
	if err := corpus.Install(ctx, b.cluster.Admin, b.member()); err != nil {
		return 0, err
	}
	object, objects := b.objectOf(b.member())
	if _, err := objects.Create(ctx, object, metav1.CreateOptions{}); err != nil {
		return 0, err
	}
	// Otherwise each round would join at the same moment of the second between two polls.
	jitter := time.Duration(order.Int64N(int64(time.Second)))
	if err := errors.Join(pause(ctx, jitter), corpus.Put(ctx, b.cluster.Admin, b.member("managed"))); err != nil {
		return 0, err
	}
	return b.untilProtected(ctx)
}

// untilProtected returns how long the newest member's object takes to be protected.
func (b *slowBench) untilProtected(ctx context.Context) (time.Duration, error) {
	start := time.Now()
	object, objects := b.objectOf(b.member())
	err := harness.Eventually(ctx, func() error {
		// A policy that lacks its parameter denies too, but not as Forbidden.
		err := objects.Delete(ctx, object.GetName(), metav1.DeleteOptions{DryRun: dryRun})
		if apierrors.ReasonForError(err) != metav1.StatusReasonForbidden {
			return errors.Join(errors.New("the member is not protected"), err)
		}
		return nil
	})
	return time.Since(start), err
}

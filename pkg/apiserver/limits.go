// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

package apiserver

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/endpoints/handlers/responsewriters"
	"k8s.io/apiserver/pkg/endpoints/request"

	"github.com/kube-categories/kube-categories/pkg/apis/categories/v1alpha1"
)

// The limits on watches and on large responses run after authorization. They are filters,
// and not part of the storage, because a response costs memory until its client has read it.

// rank sorts callers, so that those of one rank cannot use up what another needs.
type rank int

const (
	ordinary rank = iota
	administrator
	// mainServer reads our objects to enforce admission policy. While it cannot,
	// it denies what it should admit, or admits what it should deny.
	mainServer
)

func caller(r *http.Request) (name string, _ rank) {
	u, ok := request.UserFrom(r.Context())
	switch {
	case !ok:
		return "", ordinary
	case !slices.Contains(u.GetGroups(), user.SystemPrivilegedGroup):
		return u.GetName(), ordinary
	case u.GetName() == user.APIServerUser:
		return u.GetName(), mainServer
	}
	return u.GetName(), administrator
}

// withWatchLimit bounds the open watches, which the generic limit on requests in flight does not cover.
func withWatchLimit(next http.Handler, watches *pool, s runtime.NegotiatedSerializer) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if info, ok := request.RequestInfoFrom(r.Context()); ok && isWatch(info) {
			release, err := takeWatch(watches, r)
			if err != nil {
				message := fmt.Sprintf("this replica has reached its limit of %d open watches (--max-watches)", watches.size)
				if errors.Is(err, errShareUsed) {
					message = fmt.Sprintf("this replica has reached its limit of %d open watches for one user (--max-watches-per-user)", watches.share)
				}
				responsewriters.ErrorNegotiated(apierrors.NewTooManyRequests(message, 1), s, v1alpha1.SchemeGroupVersion, w, r)
				return
			}
			defer release()
			// Compressing would cost each watcher a megabyte, and the CPU that sharing an encoding saves.
			r = utilnet.CloneRequest(r)
			r.Header.Del("Accept-Encoding")
		}
		next.ServeHTTP(w, r)
	})
}

// takeWatch never refuses a kube-apiserver, which opens only a few watches for each of our kinds.
func takeWatch(watches *pool, r *http.Request) (release func(), err error) {
	name, rank := caller(r)
	if rank == mainServer {
		return watches.takeExtra(), nil
	}
	return watches.tryTake(name)
}

func isWatch(info *request.RequestInfo) bool { return info.IsResourceRequest && info.Verb == "watch" }

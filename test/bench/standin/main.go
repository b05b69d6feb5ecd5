// Copyright The kube-categories Authors.
// SPDX-License-Identifier: Apache-2.0

// Command standin shows the benchmarks what the client, the aggregator and a
// reading of discovery cost without us. It checks no credentials and computes
// nothing: after the reading, it sends bytes that it was given in files.
package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"flag"
	"fmt"
	"log"
	"net/http"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/kube-categories/kube-categories/pkg/discovery"
)

var (
	group      = flag.String("group", "", "API group to serve.")
	port       = flag.String("port", "", "Loopback port to listen on.")
	kubeconfig = flag.String("kubeconfig", "", "Kubeconfig for reading discovery.")
)

type server struct {
	mu     sync.Mutex
	reader *discovery.Reader

	startPolling sync.Once
	// changed is closed and replaced when discovery changes.
	changed atomic.Pointer[chan struct{}]
}

func main() {
	flag.Parse()
	config := must(clientcmd.BuildConfigFromFlags("", *kubeconfig))
	config.DisableCompression = true
	s := &server{reader: must(discovery.NewReader(config))}
	s.changed.Store(new(make(chan struct{})))

	all := must(os.ReadFile("all"))
	table, watch := s.answer(must(os.ReadFile("table")), ""), s.watch(all)
	base := "/apis/" + *group + "/v1"
	mux := http.NewServeMux()
	mux.HandleFunc(base, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"kind":"APIResourceList","apiVersion":"v1","groupVersion":"%s/v1",`+
			`"resources":[{"name":"answers","kind":"Answer","verbs":["get"]}]}`, *group)
	})
	mux.HandleFunc(base+"/answers", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("watch") {
			watch(w, r)
		} else {
			table(w, r)
		}
	})
	mux.Handle(base+"/answers/all", s.answer(all, ""))
	mux.Handle(base+"/answers/managed", s.answer(compress(must(os.ReadFile("managed"))), "gzip"))
	listener := &http.Server{Addr: "127.0.0.1:" + *port, Handler: mux, ReadHeaderTimeout: time.Minute}
	log.Fatal(listener.ListenAndServeTLS("tls.crt", "tls.key"))
}

func (s *server) read() *discovery.Document {
	s.mu.Lock()
	defer s.mu.Unlock()
	return must(s.reader.Read(context.Background()))
}

func (s *server) answer(body []byte, encoding string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		s.read()
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		if encoding != "" {
			w.Header().Set("Content-Encoding", encoding)
		}
		_, _ = w.Write(body)
	}
}

// watch sends the same event at every change of discovery.
func (s *server) watch(object []byte) http.HandlerFunc {
	event := fmt.Appendf(nil, `{"type":"MODIFIED","object":%s}`+"\n", bytes.TrimSpace(object))
	return func(w http.ResponseWriter, r *http.Request) {
		s.startPolling.Do(func() { go s.poll(s.read()) })
		w.Header().Set("Content-Type", "application/json")
		for {
			changed := *s.changed.Load()
			_ = http.NewResponseController(w).Flush()
			select {
			case <-changed:
				_, _ = w.Write(event)
			case <-r.Context().Done():
				return
			}
		}
	}
}

func (s *server) poll(last *discovery.Document) {
	for range time.Tick(time.Second) {
		if doc := s.read(); doc != last {
			last = doc
			close(*s.changed.Swap(new(make(chan struct{}))))
		}
	}
}

func compress(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(w.Write(data))
	utilruntime.Must(w.Close())
	return out.Bytes()
}

func must[T any](v T, err error) T {
	utilruntime.Must(err)
	return v
}

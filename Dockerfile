# Fully qualified, since podman and buildah assume no registry.
ARG BUILDER_IMAGE=docker.io/library/golang:1.26

# Go cross-compiles, so the builder runs natively whatever the target.
FROM --platform=$BUILDPLATFORM $BUILDER_IMAGE AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN ["go", "mod", "download"]
COPY cmd cmd
COPY internal internal
COPY pkg pkg

ARG TARGETOS
ARG TARGETARCH
ARG VERSION=unknown
# Flags go through the environment so that the builder needs no shell.
ENV CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    GOFLAGS="-trimpath '-ldflags=-s -w -X github.com/kube-categories/kube-categories/internal/version.release=$VERSION'"
RUN ["go", "build", "-o", "/out/", "./cmd/kube-categories-apiserver"]

FROM scratch
COPY --from=build /out/kube-categories-apiserver /kube-categories-apiserver
COPY LICENSE /LICENSE
USER 65532:65532
ENTRYPOINT ["/kube-categories-apiserver"]

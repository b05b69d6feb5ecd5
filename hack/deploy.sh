#!/usr/bin/env bash
# Manages the server in the cluster of kubectl's current context.
#
#   deploy.sh install IMAGE    apply artifacts/crds and artifacts/manifests, then register the API
#   deploy.sh uninstall        reverse that, but keep the CRD and its definitions
#   deploy.sh rotate           replace the certificate and its CA without downtime
#
# KUBECTL and TIMEOUT override the defaults. NAMESPACE tells rotate where a Helm release is.
set -euo pipefail

hack=$(cd "$(dirname "$0")" && pwd)
manifests=${hack%/*}/artifacts/manifests
crds=${hack%/*}/artifacts/crds
namespace=kube-categories
timeout=${TIMEOUT:-5m}
apiservice=apiservice/v1alpha1.kube-categories.dev
secret=kube-categories-tls

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
  echo "Error: $*" >&2
  exit 1
}

kube() { "${KUBECTL:-kubectl}" "$@"; }
apply() { kube apply --server-side --force-conflicts --field-manager=kube-categories -f "$1"; }
encode() { openssl base64 -A; }
decode() { openssl base64 -d -A; }

trusted_cas() { kube get "$apiservice" --ignore-not-found -o 'jsonpath={.spec.caBundle}' | decode; }
secret_ca() { kube -n "$namespace" get secret "$secret" -o 'jsonpath={.data.ca\.crt}' | decode; }
wait_for_rollout() { kube -n "$namespace" rollout status deployment/kube-categories --timeout="$timeout"; }

# Helm's objects have the same names as ours, and are Helm's to change or delete.
refuse_helm_release() {
  local manager
  manager=$(kube get clusterrole kube-categories-server --ignore-not-found -o 'jsonpath={.metadata.labels.app\.kubernetes\.io/managed-by}')
  [[ $manager != Helm ]] || fail "kube-categories is installed by Helm in this cluster; use helm."
}

# Writes ca.crt, tls.crt and tls.key to $work. The CA signs once, and its key is not kept.
issue_certificate() {
  cat >"$work/openssl.cnf" <<EOF
[req]
distinguished_name = empty
[empty]
[ca]
basicConstraints = critical, CA:true
keyUsage = critical, keyCertSign
subjectKeyIdentifier = hash
[server]
basicConstraints = critical, CA:false
keyUsage = critical, digitalSignature
extendedKeyUsage = serverAuth
authorityKeyIdentifier = keyid
subjectAltName = DNS:kube-categories.$namespace.svc
EOF
  (
    cd "$work"
    openssl ecparam -name prime256v1 -genkey -noout -out ca.key &&
      openssl ecparam -name prime256v1 -genkey -noout -out tls.key &&
      openssl req -config openssl.cnf -x509 -new -sha256 -key ca.key -extensions ca -days 3650 \
        -subj "/CN=kube-categories-ca-$(openssl rand -hex 4)" -out ca.crt &&
      openssl req -config openssl.cnf -new -key tls.key -subj /CN=kube-categories -out tls.csr &&
      openssl x509 -req -sha256 -in tls.csr -CA ca.crt -CAkey ca.key -CAcreateserial -days 3650 \
        -extfile openssl.cnf -extensions server -out tls.crt
  ) 2>"$work/openssl.log" || fail "openssl could not issue a certificate: $(<"$work/openssl.log")"
}

# Prints the bundle that the aggregator trusts, plus $1. Only adding to it means
# that pods with an earlier certificate are not cut off.
extended_bundle() {
  local bundle
  bundle=$(trusted_cas) || return
  [[ $bundle == *"$1"* ]] || bundle=${bundle:+$bundle$'\n'}$1
  echo "$bundle"
}

# Prints, as YAML, the arguments that someone has added to the running server, such as
# --health-categories. They are all one field, so applying the manifests would drop them.
added_arguments() {
  local argument
  kube -n "$namespace" get deployment kube-categories --ignore-not-found -o go-template \
    --template='{{range .spec.template.spec.containers}}{{if eq .name "apiserver"}}{{range .args}}{{printf "%q\n" .}}{{end}}{{end}}{{end}}' |
    while IFS= read -r argument; do
      if [[ ! $argument =~ ^\"(--[a-z-]+=) ]] || ! grep -qF -- "- ${BASH_REMATCH[1]}" "$manifests/deployment.yaml"; then
        printf '        - %s\n' "$argument"
      fi
    done
}

# Prints the manifests with the image $1, the added arguments, and what this cluster has beyond the oldest supported one.
workload() {
  added_arguments >"$work/arguments.yaml"
  local edits=(-e "s|image: registry.invalid/.*|image: \"$1\"|" -e "/^      - args:\$/r $work/arguments.yaml")
  if kube explain poddisruptionbudget.spec.unhealthyPodEvictionPolicy >/dev/null 2>&1; then
    edits+=(-e $'s|^  maxUnavailable: 1$|&\\\n  unhealthyPodEvictionPolicy: AlwaysAllow|')
  fi
  kube kustomize "$manifests" | sed "${edits[@]}"
}

# Discovery trails the APIService's status, and kubectl's cache trails discovery.
wait_for_kubectl() {
  local deadline=$((SECONDS + 120))
  until kube get catm >/dev/null 2>"$work/kubectl.log"; do
    ((SECONDS < deadline)) || fail "the APIService is available, but kubectl get catm fails: $(<"$work/kubectl.log")"
    sleep 1
  done
}

install() {
  local image=${1:-} existing registered ca bundle
  [[ $image =~ ^[A-Za-z0-9][][A-Za-z0-9._:/@-]*$ ]] ||
    fail "IMAGE must name an image, as in: make deploy IMAGE=registry.example.com/kube-categories-apiserver:v0.1.0"
  refuse_helm_release

  apply "$manifests/namespace.yaml"
  existing=$(kube -n "$namespace" get secret "$secret" --ignore-not-found -o name)
  if [[ -z $existing ]]; then
    issue_certificate
    kube -n "$namespace" create secret generic "$secret" --type=kubernetes.io/tls \
      --from-file="$work/ca.crt" --from-file="$work/tls.crt" --from-file="$work/tls.key"
  fi
  ca=$(secret_ca)
  bundle=$(extended_bundle "$ca")
  [[ -n $bundle ]] || fail "the Secret $namespace/$secret has no ca.crt to verify the server with."
  {
    cat "$manifests/apiservice.yaml"
    echo "  caBundle: $(encode <<<"$bundle")"
  } >"$work/apiservice.yaml"

  # A running API must trust a new certificate before any pod serves it.
  registered=$(kube get "$apiservice" --ignore-not-found -o name)
  [[ -z $registered ]] || apply "$work/apiservice.yaml"

  workload "$image" | apply -
  # After the grants, which a running replica needs once it sees the CRD.
  apply "$crds"
  wait_for_rollout || fail "the rollout did not finish; see: kubectl -n $namespace describe pods"

  [[ -n $registered ]] || apply "$work/apiservice.yaml"
  if ! kube wait --for=condition=Available "$apiservice" --timeout="$timeout"; then
    kube get "$apiservice" -o 'jsonpath={.status.conditions[*].message}{"\n"}' >&2
    # Left there, it would stop every namespace from being deleted.
    [[ -n $registered ]] || kube delete "$apiservice"
    fail "the main API server cannot reach kube-categories; see docs/guides/operations.md."
  fi
  kube wait --for=condition=Established -f "$crds" --timeout="$timeout"
  wait_for_kubectl
}

# Without the server, such a policy denies all that it matches once kube-apiserver restarts.
refuse_unpinned_policies() {
  local resources unpinned bound
  resources=$(kube get --raw /apis/admissionregistration.k8s.io/v1)
  [[ $resources == *validatingadmissionpolicies* ]] || return 0
  unpinned=$(kube get validatingadmissionpolicies -l kube-categories.dev/protects \
    -o 'jsonpath={range .items[?(@.spec.paramKind.kind=="CategoryMembership")]}{.metadata.name}{"\n"}{end}')
  [[ -n $unpinned ]] || return 0
  bound=$(kube get validatingadmissionpolicybindings -o 'jsonpath={range .items[*]}{.spec.policyName}{"\n"}{end}')
  ! grep -qFx "$unpinned" <<<"$bound" ||
    fail "some policies need the server; pin them first, as docs/guides/install.md says: kubectl category protect --pinned | kubectl apply -f -"
}

uninstall() {
  refuse_helm_release
  refuse_unpinned_policies
  # First, because the namespace cannot finish deleting while the API is down.
  kube delete "$apiservice" --ignore-not-found
  kube delete -k "$manifests" --ignore-not-found --timeout="$timeout"
}

trust() { kube patch "$apiservice" --type=merge -p "{\"spec\":{\"caBundle\":\"$(encode <<<"$1")\"}}"; }

# The patch goes through a file to keep the key out of the process list.
store() {
  echo "{\"data\":{\"ca.crt\":\"$(encode <<<"$1")\",\"tls.crt\":\"$(encode <"$work/tls.crt")\",\"tls.key\":\"$(encode <"$work/tls.key")\"}}" >"$work/patch.json"
  kube -n "$namespace" patch secret "$secret" --type=merge --patch-file "$work/patch.json"
}

refuse_own_certificate() { fail "the chart did not generate this certificate; docs/guides/operations.md says how to change a CA of your own."; }
helm_release() { kube -n "$namespace" get "$1" -o 'jsonpath={.metadata.annotations.meta\.helm\.sh/release-name}'; }

# Helm would undo a rotation of a Secret that is not its own, or one that overlaps its work.
refuse_to_fight_helm() {
  local pending
  [[ $(helm_release "secret/$secret") == "$1" ]] || refuse_own_certificate
  pending=$(kube -n "$namespace" get secrets -l "owner=helm,name=$1,status in (pending-install,pending-upgrade,pending-rollback)" -o name)
  [[ -z $pending ]] || fail "Helm is still working on the release $1; see: helm status $1 --namespace $namespace"
}

rotate() {
  local mode issuer release ca bundle
  namespace=${NAMESPACE:-$namespace}
  mode=$(kube -n "$namespace" get deployment kube-categories -o 'jsonpath={.metadata.annotations.kube-categories\.dev/tls-mode}')
  [[ $mode != existingSecret ]] || refuse_own_certificate
  issuer=$(kube -n "$namespace" get secret "$secret" -o 'jsonpath={.metadata.annotations.cert-manager\.io/issuer-name}')
  [[ -z $issuer ]] || fail "cert-manager renews this certificate."
  release=$(helm_release deployment/kube-categories)
  [[ -z $release ]] || refuse_to_fight_helm "$release"
  issue_certificate
  ca=$(<"$work/ca.crt")
  bundle=$(extended_bundle "$ca")

  trust "$bundle"
  store "$bundle"
  # Pods reload the certificate by themselves, but only a rollout tells when all have.
  kube -n "$namespace" rollout restart deployment/kube-categories
  wait_for_rollout
  store "$ca"
  trust "$ca"
  [[ -z $release ]] || "$hack/record-rotation.sh" "$namespace" "$release"
}

case ${1:-} in
install | uninstall | rotate) "$@" ;;
*) fail "unknown command '${1:-}'; the top of $0 lists them." ;;
esac

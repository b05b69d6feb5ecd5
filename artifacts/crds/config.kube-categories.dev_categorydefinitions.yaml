---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    controller-gen.kubebuilder.io/version: v0.22.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: categorydefinitions.config.kube-categories.dev
spec:
  group: config.kube-categories.dev
  names:
    kind: CategoryDefinition
    listKind: CategoryDefinitionList
    plural: categorydefinitions
    shortNames:
    - catdef
    singular: categorydefinition
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.description
      name: Description
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          CategoryDefinition defines a category of your own. It is served as the
          CategoryMembership of the same name, and "kubectl category" accepts the name.
          kubectl itself does not expand it. The name has a dot and at most 63
          characters, and does not start with "sha256.".
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: spec chooses the members.
            properties:
              categories:
                description: |-
                  categories are declared categories, such as "managed", whose members all
                  join. Each is the name of its CategoryMembership. A definition cannot
                  include another definition.
                items:
                  maxLength: 63
                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?|sha256\.[0-9a-f]{32})$
                  type: string
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              description:
                description: description says what the category is for.
                maxLength: 1024
                type: string
              exclude:
                description: |-
                  exclude names the resources that stay out, even if categories or include
                  name them. Its entries have the same form as those of include.
                items:
                  maxLength: 253
                  pattern: ^([-a-z0-9.*?]|\[\^?([a-z0-9.](-[a-z0-9])?)+\])+$
                  type: string
                  x-kubernetes-validations:
                  - message: a range must ascend, as in [a-c]
                    rule: '!self.matches(''[[][^]]*([1-9a-z]-0|[2-9a-z]-1|[3-9a-z]-2|[4-9a-z]-3|[5-9a-z]-4|[6-9a-z]-5|[7-9a-z]-6|[8-9a-z]-7|[9a-z]-8|[a-z]-9|[b-z]-a|[c-z]-b|[d-z]-c|[e-z]-d|[f-z]-e|[g-z]-f|[h-z]-g|[i-z]-h|[j-z]-i|[k-z]-j|[l-z]-k|[m-z]-l|[n-z]-m|[o-z]-n|[p-z]-o|[q-z]-p|[r-z]-q|[s-z]-r|[t-z]-s|[u-z]-t|[v-z]-u|[w-z]-v|[x-z]-w|[y-z]-x|z-y)'')'
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
              include:
                description: |-
                  include names the resources that join. An entry is the name of a
                  ResourceMembership, such as "secrets" or "deployments.apps", or a glob on
                  those names, such as "*.cnpg.io". A glob may use *, ? and classes such as
                  [a-c] or [^a-c]. Short names and kinds match nothing.
                items:
                  maxLength: 253
                  pattern: ^([-a-z0-9.*?]|\[\^?([a-z0-9.](-[a-z0-9])?)+\])+$
                  type: string
                  x-kubernetes-validations:
                  - message: a range must ascend, as in [a-c]
                    rule: '!self.matches(''[[][^]]*([1-9a-z]-0|[2-9a-z]-1|[3-9a-z]-2|[4-9a-z]-3|[5-9a-z]-4|[6-9a-z]-5|[7-9a-z]-6|[8-9a-z]-7|[9a-z]-8|[a-z]-9|[b-z]-a|[c-z]-b|[d-z]-c|[e-z]-d|[f-z]-e|[g-z]-f|[h-z]-g|[i-z]-h|[j-z]-i|[k-z]-j|[l-z]-k|[m-z]-l|[n-z]-m|[o-z]-n|[p-z]-o|[q-z]-p|[r-z]-q|[s-z]-r|[t-z]-s|[u-z]-t|[v-z]-u|[w-z]-v|[x-z]-w|[y-z]-x|z-y)'')'
                maxItems: 256
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: the name must have a dot, as in data.acme, so that no CRD can declare
            the same category
          rule: self.metadata.name.contains('.')
        - message: the name must have at most 63 characters, because it becomes a
            label
          rule: size(self.metadata.name) <= 63
        - message: the name must not start with sha256., which is kept for hashed
            names
          rule: '!self.metadata.name.startsWith(''sha256.'')'
    served: true
    storage: true
    subresources: {}

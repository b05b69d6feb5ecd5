# A CRD that invents the category "seafoods".
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: takos.example.com
spec:
  group: example.com
  scope: Namespaced
  names:
    plural: takos
    singular: tako
    kind: Tako
    categories: [seafoods]
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          x-kubernetes-preserve-unknown-fields: true
